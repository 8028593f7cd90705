"""The role that plans pull requests, which must be able to change nothing."""

from collections.abc import Iterator

from constructs_lib.config.findings import dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.arns import principal_key
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.iam.roles import principal_arns

_AT = ("ci", "plan_role")


@rule(
    "plan-role-privileged",
    "error",
    (
        "`ci.plan_role` can't also be an admin, the creator, a mapped role, an operator or "
        "trusted by the masters role."
    ),
    later="any pull request could use that access, or EKS would refuse a second access entry for the role",
)
def named_elsewhere(platform: PlatformConfig) -> Iterator[Problem]:
    role = platform.ci.plan_role
    if not role or is_token(role):
        return
    for path, arn in principal_arns(platform):
        if path != _AT and principal_key(arn) == principal_key(role):
            fix = "use a separate IAM role for plans; the PlanRole construct creates one"
            yield Problem(
                _AT, f"the plan role must be read-only, but it is the same principal as {dotted(path)}", fix
            )
