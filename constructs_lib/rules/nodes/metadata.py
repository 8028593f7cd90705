"""The instance metadata service, which gives out the credentials of the node's IAM role."""

from collections.abc import Iterator

from constructs_lib.config.machines import MetadataConfig
from constructs_lib.rules.engine import Problem, rule


@rule(
    "metadata-weakened",
    "warning",
    "Nodes should require IMDSv2 with a hop limit of 1, so that pods can't use the node's IAM role.",
    later="any pod, or an attacker who can make one send requests, could steal the node's AWS credentials",
)
def weakened(metadata: MetadataConfig) -> Iterator[Problem]:
    fix = "remove it, and give pods their own IAM roles with workload_roles"
    if metadata.hop_limit > 1:
        yield Problem(("hop_limit",), "with a hop limit above 1, every pod can use the node's IAM role", fix)
    if metadata.tokens == "optional":
        yield Problem(
            ("tokens",),
            "this allows IMDSv1, through which every pod can use the node's IAM role, whatever the hop limit",
            fix,
        )
