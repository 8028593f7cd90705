"""Has jsii unpack and index the provider bindings during `make setup`, so that the first synth is quick too."""

import importlib

from constructs_lib import bindings

bindings.load_lazily()
for provider in ("aws", "helm", "kubernetes"):
    importlib.import_module(f"cdktf_cdktf_provider_{provider}")
