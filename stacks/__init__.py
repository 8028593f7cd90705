"""The eight stacks, and `Platform`, which wires them."""

from constructs_lib.bindings.garbage import collector_paused
from constructs_lib.bindings.repeats import versions_remembered

# In this order Python and Node work side by side.
with collector_paused(), versions_remembered():
    from constructs_lib.bindings.head_start import load_common_types, node_loading_providers

    with node_loading_providers():
        from stacks.loading import load_or_exit, prepare_checks

        prepare_checks()
    from stacks import readable_stack  # noqa: F401

    load_common_types()
    from stacks.platform import Platform

__all__ = ["Platform", "load_or_exit"]
