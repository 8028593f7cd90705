"""Rewrites docs/api.md from the signatures and docstrings of what the library exports.

A class describes its arguments under `Args:`, and its attributes under `Attributes:` or in a docstring
after each one. A public name without a description is an error.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

import constructs_lib
import constructs_lib.rules
import stacks
from constructs_lib.config.base import Model
from constructs_lib.config.key_help import attribute_docstrings
from constructs_lib.stack_registry import STACKS
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.role import Role
from stacks.order import class_of

PAGE = Path(__file__).parents[1] / "docs/api.md"

_INTRODUCTION = """\
# Python API

<!-- Written by scripts/api_page.py from the docstrings. -->

This page lists everything that `stacks` and `constructs_lib` export.
For examples, read [Use the Python library](library.md).

A token is CDKTF's placeholder for a value that is known only during the deploy, such as a VPC's id. A name such as
`aws_eks_cluster` stands for CDKTF's object for that Terraform resource, which you can change until synth.
"""

# For arguments that mean the same everywhere. A docstring's own description comes first.
_COMMON_ARGUMENTS = {
    "scope": "The stack or construct to add it to.",
    "id": "A name that is unique in `scope`. It is part of the Terraform addresses.",
    "cluster": "The cluster, from `Cluster.ref` or `ClusterRef.look_up`.",
    "cluster_name": "The cluster's name.",
    "region": "The AWS region.",
    "vpc_id": "The id of the cluster's VPC.",
    "permissions_boundary": "The ARN of the permissions boundary for the IAM roles that it creates.",
    "depends_on": "Resources and constructs that must be created before it.",
    "references": "More values for `${eksmith.NAME}`, by name. The cluster's own, such as `region`, are built in.",
    "operator_role_arns": "IAM roles to attach the operator policy to.",
    "login_users": "The Linux users for whom operators may push a short-lived SSH key.",
    "instance_tags": "The tags of the instances that operators may reach. By default, eksmith's tag for this cluster.",
    "auto_mode": "Whether operators may also read the console output of the cluster's EKS Auto Mode nodes.",
    "path": "A file or a folder. By default, the one that `EKSMITH_CONFIG` names, or else `platform.yaml`.",
}
_SECTION = re.compile(r"^(Args|Attributes):\n", re.M)


class UndescribedError(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is public and has no description. Add one to its docstring.")


@cache
def _definition(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _prose(thing: Any) -> str:
    if text := _SECTION.split(ast.get_docstring(_definition(thing)) or "")[0].strip():
        return text
    raise UndescribedError(thing.__name__)


def _section(thing: Any, title: str) -> dict[str, str]:
    """The entries under `Args:` or `Attributes:`. An entry may describe several names, as in `a, b: text`."""
    parts = _SECTION.split(ast.get_docstring(_definition(thing)) or "")
    body = dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, "")
    entries = re.findall(r"^ {4}(\w[\w, ]*): (.*(?:\n {8}.*)*)", body, re.M)
    return {name: text for names, text in entries for name in names.split(", ")}


def _lineage(thing: Any) -> list[Any]:
    """A class and those of its bases that are ours, nearest first."""
    ours = ("constructs_lib", "stacks")
    return [each for each in getattr(thing, "__mro__", [thing]) if each.__module__.split(".")[0] in ours]


def _table(headings: list[str], rows: list[list[str]]) -> list[str]:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()) for cell in line] for line in lines)
    return [*(f"| {' | '.join(line)} |" for line in cells), ""] if rows else []


@cache
def _models_in_files() -> set[type]:
    """Those that docs/configuration.md has a section for: all but the base classes."""
    models = [each for each in _exported(constructs_lib) if _is_model(each)]
    bases = {base for each in models for base in each.__mro__[1:]}
    used = "".join(str(field.annotation) for each in models for field in each.model_fields.values())
    return {each for each in models if each not in bases or re.search(rf"\.{each.__name__}\b", used)}


def _link(model: type) -> str:
    return f"[`{model.__name__}`](configuration.md#{model.__name__.lower()})"


def _source(node: ast.expr) -> str:
    return ast.unparse(node).replace("'", '"')


def _type(annotation: ast.expr) -> str:
    """A `|` would end a table's cell, so a union is written with "or"."""
    links = {model.__name__: _link(model) for model in _models_in_files()}
    choices = _source(annotation).replace('"', "").split(" | ")
    return " or ".join(links.get(choice, f"`{choice}`") for choice in choices)


def _parameters(thing: Any) -> Iterator[tuple[str, Any, ast.expr | None]]:
    """The name, annotation and default of each parameter of a function, a constructor or a dataclass."""
    definition = _definition(thing)
    if hasattr(thing, "__dataclass_fields__"):
        for each in definition.body:
            if isinstance(each, ast.AnnAssign):
                yield _source(each.target), each.annotation, each.value
        return
    given = _definition(thing.__init__).args if inspect.isclass(thing) else definition.args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults + given.kw_defaults
    for each, default in zip(given.args + given.kwonlyargs, defaults, strict=True):
        if each.arg != "self":
            yield each.arg, each.annotation, default
    if given.kwarg:
        yield f"**{given.kwarg.arg}", given.kwarg.annotation, ast.Dict(keys=[], values=[])


def _arguments(thing: Any) -> list[str]:
    is_dataclass = hasattr(thing, "__dataclass_fields__")
    described = dict(_COMMON_ARGUMENTS)
    for each in reversed(_lineage(thing)):
        described |= attribute_docstrings(each) if is_dataclass else _section(each, "Args")
    rows = []
    for name, annotation, default in _parameters(thing):
        if not (meaning := described.get(name.lstrip("*"))):
            raise UndescribedError(f"The argument {name} of {thing.__name__}")
        rows.append(
            [f"`{name}`", _type(annotation), f"`{_source(default)}`" if default else "required", meaning]
        )
    return _table(["Field" if is_dataclass else "Argument", "Type", "Default", "Meaning"], rows)


def _signature(method: ast.FunctionDef) -> str:
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(method.args)).replace("=", " = ")
    returns = _source(method.returns).strip('"') if method.returns else "None"
    return f"{method.name}({arguments}) -> {returns}".replace("'", '"')


def _members(owner: type, listed: list[Any]) -> list[str]:
    """Attributes and methods, but for those of a base class that has its own section."""
    inherited = {base for each in _lineage(owner)[1:] if each in listed for base in _lineage(each)}
    attributes: dict[str, str] = {}
    methods: dict[str, str] = {}
    for each in (each for each in _lineage(owner) if each not in inherited):
        attributes = _section(each, "Attributes") | attributes
        for node in _definition(each).body:
            if not isinstance(node, ast.FunctionDef) or node.name.startswith("_"):
                continue
            if any(node.name in vars(base) for base in inherited):
                continue
            if not (text := ast.get_docstring(node)):
                raise UndescribedError(f"{each.__name__}.{node.name}")
            if any(_source(mark).endswith("property") for mark in node.decorator_list):
                attributes[node.name] = text
            else:
                methods[_signature(node)] = text
    _require_attributes(owner, set(attributes))
    alike = groupby(attributes, key=attributes.__getitem__)
    rows = [[", ".join(f"`{name}`" for name in names), text] for text, names in alike]
    items = [f"- `{signature}`\n\n    {' '.join(text.split())}\n" for signature, text in methods.items()]
    return [*_table(["Attribute", "Meaning"], rows), *(["Methods:\n", *items] if items else [])]


def _require_attributes(owner: type, described: set[str]) -> None:
    for each in _lineage(owner):
        described |= {*_section(each, "Attributes"), *attribute_docstrings(each), *vars(each).keys()}
    for each in _lineage(owner):
        for node in ast.walk(_definition(each)):
            match node:
                case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                    if not name.startswith("_") and name not in described:
                        raise UndescribedError(f"{owner.__name__}.{name}")


def entry(thing: Any, listed: list[Any], *, with_arguments: bool = True) -> list[str]:
    lines = [f"### {thing.__name__}\n", f"{_prose(thing)}\n"]
    if inspect.isfunction(thing):
        return [*lines, f"Returns {_type(_definition(thing).returns)}.\n", *_arguments(thing)]
    if base := next((each.__name__ for each in _lineage(thing)[1:] if each in listed), None):
        lines.append(f"It also has the attributes and methods of [`{base}`](#{base.lower()}).\n")
    return [*lines, *(_arguments(thing) if with_arguments else ()), *_members(thing, listed)]


def _exported(package: Any) -> list[Any]:
    return [getattr(package, name) for name in sorted(package.__all__)]


def _is_model(thing: Any) -> bool:
    return inspect.isclass(thing) and issubclass(thing, Model)


def _models(models: list[Any]) -> list[str]:
    lines = [
        "## Configuration models\n",
        "Import these from `constructs_lib`. Each field is a key of the configuration file.\n",
        ", ".join(_link(model) for model in models if model in _models_in_files()) + ".\n",
    ]
    for base in (model for model in models if model not in _models_in_files()):
        children = " and ".join(_link(each) for each in models if base in each.__bases__)
        lines.append(f"`{base.__name__}` is the base class of {children}.\n")
    return lines


def page() -> str:
    library = _exported(constructs_lib)
    models = [each for each in library if _is_model(each)]
    rest = [each for each in library if each not in models and each is not constructs_lib.Severity]
    reading = [each for each in rest if each.__module__.split(".")[1] in ("config", "reader")]
    built_in = [class_of(stack) for stack in STACKS]
    bases = [BaseConstruct, Role]
    severities = " or ".join(f'`"{each}"`' for each in get_args(constructs_lib.Severity))
    groups = [
        ("The platform", "Import these from `stacks`.", _exported(stacks)),
        (
            "The built-in stacks",
            "`Platform` creates these, and has each as an attribute. [Outputs](outputs.md) lists what they export.",
            built_in,
        ),
        (
            "Constructs",
            "Import these from `constructs_lib`. Give a construct `scope` and `id` first, and the rest by keyword.",
            [each for each in rest if each not in reading],
        ),
        ("Base classes", "You don't create these yourself.", bases),
        (
            "Reading a configuration",
            f"Import these from `constructs_lib`. It also exports the type `Severity`, which is {severities}.",
            reading,
        ),
        (
            "Checking a configuration",
            "Import these from `constructs_lib.rules`.",
            _exported(constructs_lib.rules),
        ),
    ]
    listed = [each for _, _, things in groups for each in things]
    lines = [_INTRODUCTION]
    for title, note, things in groups:
        lines += [f"## {title}\n", f"{note}\n"]
        for each in things:
            lines += entry(each, listed, with_arguments=each not in [*built_in, *bases])
    return "\n".join([*lines, *_models(models)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
