"""Whether user data fits in EC2's limit, with all that eksmith, EKS and Karpenter add to it."""

from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.node_os.inputs import LIMIT_BYTES
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.user_data.rendering import HERE, refusal_of, render

# Estimates: the certificate, the endpoint, and the settings and labels that each one adds.
_MERGED_BY_EKS = 2300
_MERGED_BY_KARPENTER = 2800

TOO_LARGE = Rule(
    code="user-data-size",
    severity="error",
    summary="User data must fit in 16 KB together with the SSH keys and the cluster's details.",
    later="EC2 would fail with InvalidUserData.Malformed: User data is limited to 16384 bytes",
)


def _flag_bytes(section: NodeGroupConfig | NodePoolConfig) -> int:
    taints = [*section.taints, *(section.startup_taints if isinstance(section, NodePoolConfig) else [])]
    texts = [f"{key}={value}," for key, value in section.labels.items()]
    return sum(map(len, [*texts, *(f"{taint.key}={taint.value}:{taint.effect}," for taint in taints)]))


def _size(machine: MachineConfig, platform: PlatformConfig | None) -> int:
    """The bytes of user data that EC2 would get, or 0 if it can't be rendered."""
    if refusal_of(machine, platform):
        return 0
    size = len(render(machine, platform).encode())
    if isinstance(machine, NodeGroupConfig):
        return size if machine.joins_by_itself else size + _MERGED_BY_EKS + _flag_bytes(machine)
    pools = platform.karpenter.pools.values() if platform else []
    own_pools = [p for p in pools if platform and platform.karpenter.classes.get(p.node_class) is machine]
    return size + _MERGED_BY_KARPENTER + max(map(_flag_bytes, own_pools), default=0)


def _too_large(size: int, counted: str) -> Problem:
    message = (
        f"with {counted}, user data is about {size} bytes, which is {size - LIMIT_BYTES} over EC2's limit"
    )
    return Problem(
        HERE,
        message,
        "download long scripts at boot, or build them into an AMI; Ed25519 SSH keys are also shorter than RSA keys",
    )


@checks(TOO_LARGE)
def too_large_alone(machine: MachineConfig) -> Iterator[Problem]:
    if (size := _size(machine, None)) > LIMIT_BYTES:
        yield _too_large(size, "the settings that the node needs to join")


@checks(TOO_LARGE)
def too_large_with_keys(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if _size(machine, None) <= LIMIT_BYTES < (size := _size(machine, platform)):
        yield _too_large(size, "the SSH keys and the cluster's details")
