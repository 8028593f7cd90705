"""What a configuration pins, and which versions work with a Kubernetes version. `outdated` and `upgrade` share it.

    versions = Versions(aws)                     # None: only the shipped tables answer
    for each in components(config):              # control plane, AMIs, add-ons, charts
        each.kind, each.name, each.path, each.version, each.rolls_nodes, each.can_be_written
        versions.newest(each, "1.36")            # Answer(value="v20260923", source="aws")
        versions.suits(each, each.version, "1.36")   # Answer(value=False, reason="...")
    versions.support("1.34")                     # Support(standard_ends=date(...), ...), or None
    versions.newest_addon("vpc-cni", "1.36")     # for a cluster that has no file; `addon_suits` too
    Live(reader, config.name).of(each)           # Answer(value=["v20260714"]): what the cluster runs

An answer's `value` is None when it isn't known, and `reason` then says why. Only `Live.read` raises when a read fails.
`newest` may be older than a pin that is ahead of the tables, so compare with `is_newer` before you write it.
"""

from eksmith.versions.answer import Answer
from eksmith.versions.components import Choice, Component, Kind, components
from eksmith.versions.live import Live
from eksmith.versions.offers import Support, Versions
from eksmith.versions.order import is_newer

__all__ = ["Answer", "Choice", "Component", "Kind", "Live", "Support", "Versions", "components", "is_newer"]
