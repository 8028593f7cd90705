"""`os: custom`, where the AMI and all of the user data are the user's."""

from collections.abc import Iterator

from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.node_os import os_of
from constructs_lib.rules.engine import Problem, rule


@rule(
    "os-custom",
    "error",
    "`os: custom` works only on a Karpenter node class that names its AMI.",
    later="there would be no AMI to launch, or no user data to join the nodes to the cluster",
)
def incomplete(machine: MachineConfig) -> Iterator[Problem]:
    if os_of(machine).amis.is_published:
        return
    if not isinstance(machine, NodeClassConfig):
        fix = "set os to the operating system that the AMI was built from, and name the AMI in ami_id"
        yield Problem(("os",), "only a Karpenter node class can have os: custom", fix)
    elif not (machine.has_custom_ami or "amiSelectorTerms" in machine.spec):
        yield Problem(
            ("os",), "os: custom needs your own AMI, because AWS publishes none for it", "set ami_id or ami"
        )
    elif machine.ami_version:
        yield Problem(("ami_version",), "ami_version doesn't apply to os: custom", "remove ami_version")
