"""The one AWS identity that providers, backends, remote state and commands all use."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from constructs_lib.config.aws import AwsConfig


@dataclass(frozen=True, kw_only=True)
class Identity:
    profile: str | None = None
    assume_role: str | None = None

    @classmethod
    def resolve(cls, aws: AwsConfig, environment: Mapping[str, str] = os.environ) -> Self:
        """The file's identity, unless a variable overrides it. An empty variable means none."""
        return cls(
            profile=environment.get("EKSMITH_AWS_PROFILE", aws.profile) or None,
            assume_role=environment.get("EKSMITH_ASSUME_ROLE", aws.assume_role) or None,
        )

    @property
    def profile_arguments(self) -> list[str]:
        return ["--profile", self.profile] if self.profile else []

    def token_arguments(self, *, cluster: str, region: str) -> list[str]:
        """Arguments for `aws` that print this identity's Kubernetes token."""
        role = ["--role-arn", self.assume_role] if self.assume_role else []
        command = ["eks", "get-token", "--cluster-name", cluster, "--region", region, "--output", "json"]
        return [*command, *self.profile_arguments, *role]
