"""Plans of pull requests."""

from constructs_lib.config.base import Model
from constructs_lib.config.scalars import RoleArn


class CiConfig(Model):
    plan_role: RoleArn | None = None
    """A read-only role that may plan without being an admin. It can read kube-system, Secrets included."""
