"""Partitions, and the parts of IAM ARNs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from constructs_lib.facts.managed_policies import with_path

_PARTITION_BY_REGION_PREFIX = {
    "cn-": "aws-cn",
    "us-gov-": "aws-us-gov",
    "us-iso-": "aws-iso",
    "us-isob-": "aws-iso-b",
    "eu-isoe-": "aws-iso-e",
    "us-isof-": "aws-iso-f",
    "eusc-": "aws-eusc",
}


def partition_of(region: str) -> str:
    """Known at synth, so that no policy ARN waits on a data source and gets replaced with it."""
    for prefix, partition in _PARTITION_BY_REGION_PREFIX.items():
        if region.startswith(prefix):
            return partition
    return "aws"


def hosted_zone_arns(zone_ids: Iterable[str], partition: str) -> list[str]:
    return [f"arn:{partition}:route53:::hostedzone/{zone}" for zone in sorted(set(zone_ids))]


def policy_arn(policy: str, partition: str) -> str:
    """The ARN of a policy given by ARN, by token, or by an AWS-managed policy's name."""
    if policy.startswith(("arn:", "${")):
        return policy
    return f"arn:{partition}:iam::aws:policy/{with_path(policy)}"


@dataclass(frozen=True, kw_only=True)
class Principal:
    """An IAM role, user or account root. Its path is left out: names are unique without it."""

    partition: str
    account: str
    kind: str
    name: str

    @classmethod
    def parse(cls, arn: str) -> Self:
        _, partition, _, _, account, resource = arn.split(":", 5)
        kind, _, rest = resource.partition("/")
        return cls(partition=partition, account=account, kind=kind, name=rest.rpartition("/")[2])

    @property
    def arn_without_path(self) -> str:
        """The form that aws-auth matches on."""
        resource = f"{self.kind}/{self.name}" if self.name else self.kind
        return f"arn:{self.partition}:iam::{self.account}:{resource}"


def principal_key(arn: str) -> str:
    """Equal for any two spellings of one principal."""
    return Principal.parse(arn).arn_without_path.lower()


def parameter_arn(partition: str, region: str, name: str) -> str:
    """The ARN of an SSM parameter in any account, or of a public one. `name` may be an ARN already."""
    return name if name.startswith("arn:") else f"arn:{partition}:ssm:{region}:*:parameter/{name.lstrip('/')}"
