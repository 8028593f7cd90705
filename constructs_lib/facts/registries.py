"""The addresses of private ECR registries."""

import re
from dataclasses import dataclass
from typing import Self

from constructs_lib.facts.arns import partition_of

# The second form of each is the dual-stack one.
_PRIVATE_ECR = re.compile(
    r"oci://(?P<host>(?P<account>\d{12})\.dkr[.-]ecr(?:-fips)?\.(?P<region>[a-z0-9-]+)"
    r"\.(?:amazonaws\.com(?:\.cn)?|amazonaws\.eu|on\.aws|on\.amazonwebservices\.com\.cn))"
    r"(?P<path>(?:/[a-z0-9._-]+)*)/*",
    re.ASCII,
)


@dataclass(frozen=True, kw_only=True)
class EcrNamespace:
    """Where a chart repository is in private ECR. Each chart is an ECR repository below it."""

    host: str
    account: str
    region: str
    path: str
    """Empty, or with a slash before each part."""

    @classmethod
    def parse(cls, repository: str) -> Self | None:
        """None for any other chart repository."""
        match = _PRIVATE_ECR.fullmatch(repository)
        return cls(**match.groupdict()) if match else None

    @property
    def repository_arns(self) -> str:
        return f"arn:{partition_of(self.region)}:ecr:{self.region}:{self.account}:repository{self.path}/*"
