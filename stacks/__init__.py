"""The eight stacks, and `Platform`, which wires them."""

# constructs_lib comes first, so that the bindings load lazily.
from constructs_lib.garbage import collector_paused

with collector_paused():
    from stacks.loading import load_or_exit
    from stacks.platform import Platform

__all__ = ["Platform", "load_or_exit"]
