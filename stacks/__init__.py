"""The eight stacks, and `Platform`, which wires them."""

from constructs_lib.bindings.garbage import collector_paused

with collector_paused():
    # First, since it calls Node, and would have to wait for the work below.
    from stacks import readable_stack  # noqa: F401

    # isort: split
    from constructs_lib.bindings.head_start import node_working_ahead

    with node_working_ahead():
        from stacks.loading import load_or_exit
    from stacks.platform import Platform

__all__ = ["Platform", "load_or_exit"]
