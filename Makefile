PYTHON ?= python3
BIN := .venv/bin
PIPENV_VERSION := 2026.14.2

export EKSMITH_TOOLCHAIN ?= $(CURDIR)/.toolchain
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# Some images set this. Each of the tests' thousands of processes, the AWS CLI among them, would then compile its code again.
unexport PYTHONDONTWRITEBYTECODE
WITH_TOOLS := . "$$EKSMITH_TOOLCHAIN/activate" &&
# tests/conftest.py makes the groups and puts them in order.
PYTEST := pytest --dist loadgroup --no-loadscope-reorder
WORKERS ?= 4
# The longer tests are mostly deploys, which often wait, so more of them overlap.
LONG_WORKERS ?= 5

.PHONY: help setup demo lint test judges test-all pages docs benchmark lock

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

setup: .venv/.installed ## Install the Python environment and every pinned tool
	@$(BIN)/eksmith setup --pinned
	@$(WITH_TOOLS) python scripts/warm_bindings.py
	@# Tests and the sandbox stay out of the home folder, so they have a cache of their own.
	@$(WITH_TOOLS) JSII_RUNTIME_PACKAGE_CACHE_ROOT="$$EKSMITH_TOOLCHAIN/jsii-cache" python scripts/warm_bindings.py

demo: setup ## Deploy the whole platform to a local sandbox
	@$(BIN)/eksmith sandbox demo

lint: setup ## Check style, types and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test: lint ## Lint, then test, with one sandbox deployment from upgrade to destroy
	$(WITH_TOOLS) $(PYTEST) --numprocesses $(WORKERS) -m "not long"

judges: setup ## Install the outside tools that only the longer tests use
	@$(BIN)/python scripts/judges.py checkov wheels cdktn cloud-init newer-provider actionlint zensical shells

test-all: test judges ## The same, then the longer scenarios
	$(WITH_TOOLS) $(PYTEST) --numprocesses $(LONG_WORKERS) -m long

pages: setup ## Rewrite the pages of the manual that are generated from the code
	$(WITH_TOOLS) for script in scripts/*_page.py scripts/configuration_docs.py; do python $$script || exit 1; done

docs: setup ## Build the manual as a searchable site, in site/
	@$(BIN)/python scripts/judges.py zensical
	rm -rf site && $(BIN)/python scripts/manual_site.py site
	@echo "To read and search it, run: python3 -m http.server --bind 127.0.0.1 --directory site"

benchmark: setup ## Measure synth, check and plan against their targets
	@$(BIN)/python scripts/judges.py aws-cdk
	@# A missed target fails the command, but only once both have run.
	@$(WITH_TOOLS) { python -m benchmarks; status=$$?; python -m benchmarks.plan && exit $$status; }

lock: ## Write the Python locks again, after a change to Pipfile or pyproject.toml
	$(PYTHON) scripts/lock.py $(PIPENV_VERSION)

.venv/.installed: Pipfile.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("eksmith needs Python 3.11 or later: try make PYTHON=python3.11")'
	@echo "Installing the Python environment into .venv" >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python scripts/requirements.py > .venv/requirements.txt
	@$(BIN)/python -m pip install --quiet --no-deps --no-compile --require-hashes -r .venv/requirements.txt
	@$(BIN)/python -m pip install --quiet --no-deps --editable .
	@# On every core, where pip would use one. Like pip, go on past a file that doesn't compile.
	@$(BIN)/python -m compileall -qq -j 0 .venv/lib || true
	@touch $@
