"""The `user_data` of a node group or node class, checked by rendering it."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.node_os import os_of
from constructs_lib.node_os.base import Mistake
from constructs_lib.node_os.inputs import LIMIT_BYTES
from constructs_lib.node_os.machines import ami_release_of, own_user_data
from constructs_lib.node_os.mime import NODE_CONFIG, readable_parts
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.user_data.files import is_a_path
from constructs_lib.rules.user_data.rendering import HERE, refusal_of

# Where a command can start: a line, a cloud-config list item, or after a separator.
_COMMAND = r"(?:^[ \t]*(?:- +)?|[;&|][ \t]*)(?:(?:sudo|exec|(?:/bin/)?(?:ba)?sh)[ \t]+)*"
_JOINS = re.compile(_COMMAND + r"(/etc/eks/bootstrap\.sh|(?:/usr/bin/)?nodeadm[ \t]+init)\b", re.MULTILINE)
_INSTALLS_AGENT = re.compile(
    _COMMAND + r"(?:(?:yum|dnf) (?:-\S+ +)*(?:local)?install|rpm +(?:-[iU]|--install)).*amazon-ssm-agent",
    re.MULTILINE,
)
INVALID = Rule(
    code="user-data-invalid",
    severity="error",
    summary=(
        "User data must be well formed, must suit its operating system, and can't change settings that "
        "eksmith sets."
    ),
    later="the node would ignore the user data, or would never join the cluster",
)
OVERRULED = Rule(
    code="user-data-overruled",
    severity="warning",
    summary="User data shouldn't set something that Karpenter or eksmith overwrites later.",
    later="the setting would have no effect",
)


def _mistakes(machine: MachineConfig) -> Iterator[Mistake]:
    system, own = os_of(machine), own_user_data(machine)
    release = None if machine.has_custom_ami else ami_release_of(machine)
    if isinstance(machine, NodeGroupConfig) and not machine.joins_by_itself:
        release = "latest"  # EKS chooses the AMI
    by_karpenter = isinstance(machine, NodeClassConfig)
    yield from system.setting_mistakes(own, release, by_karpenter=by_karpenter)
    if len(machine.user_data) <= LIMIT_BYTES:  # otherwise user-data-size refuses it
        yield from system.mistakes(own, by_karpenter=by_karpenter)


@checks(INVALID)
def wrong_format(machine: MachineConfig) -> Iterator[Problem]:
    if not is_a_path(machine) and (refusal := refusal_of(machine, None)):
        yield Problem(HERE, refusal, f"rewrite user_data for os: {machine.os}, or change os")


@checks(INVALID)
def conflicts_with_ours(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.user_data and not refusal_of(machine, None) and (refusal := refusal_of(machine, platform)):
        yield Problem(HERE, refusal, "remove that setting from user_data")


@checks(INVALID)
def malformed(machine: MachineConfig) -> Iterator[Problem]:
    yield from (Problem(HERE, each.message, each.fix) for each in _mistakes(machine) if each.stops_node)


@checks(INVALID)
def format_without_node_config(machine: MachineConfig) -> Iterator[Problem]:
    if machine.user_data_format == "node_config":
        parts = readable_parts(own_user_data(machine))
        if not any(part.content_type == NODE_CONFIG for part in parts):
            yield Problem(
                ("user_data_format",),
                "the format is node_config, but user_data has no NodeConfig",
                "remove user_data_format",
            )


@rule(
    "user-data-ignored",
    "warning",
    "Every part and setting of user data should be one that the node reads.",
    later="that part would have no effect, or Bottlerocket would refuse all of the user data",
)
def ignored(machine: MachineConfig) -> Iterator[Problem]:
    yield from (Problem(HERE, each.message, each.fix) for each in _mistakes(machine) if not each.stops_node)


@rule(
    "user-data-other-os",
    "warning",
    "A script should use only the files and commands of its own version of Amazon Linux.",
    later="the command would fail or do nothing, and the node would join without the setting",
)
def leftovers(machine: MachineConfig) -> Iterator[Problem]:
    if not any(joins_by_hand(machine)):
        for mistake in os_of(machine).leftovers(machine.user_data):
            yield Problem(HERE, mistake.message, mistake.fix)


@rule(
    "user-data-unmergeable",
    "error",
    "A managed Bottlerocket node group's user data can use only the TOML syntax that EKS can merge.",
    later=(
        "EKS would fail with Ec2LaunchTemplateInvalidConfiguration: User data was not a TOML format that "
        "could be processed"
    ),
)
def unmergeable(group: NodeGroupConfig) -> Iterator[Problem]:
    if not group.joins_by_itself and not refusal_of(group, None):
        for fault in os_of(group).unmergeable(group.user_data):
            fix = "remove that setting, or replace the node group with one that pins ami_version or is self-managed"
            yield Problem(HERE, f"EKS can't merge this TOML with its own: {fault}", fix)


@checks(OVERRULED)
def overruled(machine: MachineConfig) -> Iterator[Problem]:
    if isinstance(machine, NodeGroupConfig) and not machine.joins_by_itself:
        return
    kubelet = machine.kubelet if isinstance(machine, NodeClassConfig) else None
    for mistake in os_of(machine).overruled(own_user_data(machine), kubelet):
        yield Problem(HERE, mistake.message, mistake.fix)


@rule(
    "user-data-joins",
    "error",
    (
        "User data can't run `nodeadm init` or `bootstrap.sh`, because EKS, Karpenter or eksmith "
        "joins the node."
    ),
    later=(
        "the deploy would fail with NodeCreationFailure: Instances failed to join the kubernetes cluster, "
        "or nodes would lack their labels"
    ),
)
def joins_by_hand(machine: MachineConfig) -> Iterator[Problem]:
    if match := _JOINS.search(os_of(machine).commands(machine.user_data)):
        others = os_of(machine).kubelet_settings_place
        keys = "labels, taints and kubelet"
        if isinstance(machine, NodeClassConfig):
            keys = "kubelet here, and labels and taints on the node pool"
        fix = f"remove that command, and set {keys}; put any other kubelet setting in {others}"
        yield Problem(
            HERE, f"user_data runs {match[1]}, but the node already joins the cluster without it", fix
        )


@rule(
    "user-data-ssm-agent",
    "warning",
    "User data shouldn't install the SSM agent, which AWS's AMIs already have.",
    later="the install could fail, and stop the rest of the script",
)
def installs_agent(machine: MachineConfig) -> Iterator[Problem]:
    if not machine.has_custom_ami and _INSTALLS_AGENT.search(os_of(machine).commands(machine.user_data)):
        yield Problem(
            HERE,
            "user_data installs amazon-ssm-agent, which the EKS-optimized AMI already has",
            "remove that command",
        )
