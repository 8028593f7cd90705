"""Who deploys, and where Terraform keeps its state."""

from typing import Annotated

from constructs_lib.config.base import Many, Model
from constructs_lib.config.scalars import AccountId, KmsKeyArn, PolicyArn, Region, RoleArn, shaped


class AwsConfig(Model):
    allowed_accounts: Many[AccountId] = []
    """Terraform refuses credentials for any other account. Empty: any account."""
    profile: Annotated[str, shaped(r"[^\s-].*", "the name of a profile in ~/.aws/config")] | None = None
    """The AWS profile for every provider, backend and command."""
    assume_role: RoleArn | None = None
    """A role to assume for every provider, backend and command. It counts as one of `auth.admins`."""
    permissions_boundary: PolicyArn | None = None
    """The boundary of every role that eksmith creates."""
    provider_version: Annotated[str, shaped(r"6\.\d+\.\d+", "an exact 6.x version such as 6.46.0")] | None = (
        None
    )
    """A newer AWS provider than the one the bindings pin."""


class StateConfig(Model):
    bucket: Annotated[str, shaped(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", "an S3 bucket's name")]
    """An existing S3 bucket. State is encrypted, and locked by a lock file beside it."""
    prefix: Annotated[str, shaped(r"([\w.=-]+(/[\w.=-]+)*/?)?", "a key prefix such as teams/eks")] = ""
    """The folder in the bucket. Each stack's key is `<prefix>/<stack name>.tfstate`."""
    region: Region | None = None
    """The bucket's region, if it isn't the platform's."""
    kms_key: KmsKeyArn | None = None
    """A key to encrypt state with, in place of S3's own."""
