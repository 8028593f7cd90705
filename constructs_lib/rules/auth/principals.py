"""The IAM principals that have access to the cluster."""

from collections.abc import Iterable, Iterator

from constructs_lib.config.auth import AuthConfig, MastersRoleConfig
from constructs_lib.config.findings import KeyPath, Rule, dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.arns import Principal, principal_key
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import placed

_Placed = tuple[KeyPath, str]

DUPLICATE = Rule(
    code="principal-duplicate",
    severity="error",
    summary=(
        "An IAM role or user must be spelled the same way everywhere, and be in `auth.roles` or "
        "`auth.users` only once."
    ),
    later="one would silently replace the other, or EKS would fail with ResourceInUseException",
)
SERVICE_LINKED = Rule(
    code="principal-service-linked",
    severity="error",
    summary="No service-linked role can have an access entry.",
    later="EKS would refuse to create the access entry, with InvalidParameterException",
)
PATH_MISSING = Rule(
    code="principal-path-missing",
    severity="error",
    summary="The ARN of an IAM Identity Center (SSO) role must include its path, unless only aws-auth uses it.",
    later="EKS or IAM would refuse the ARN as an invalid principal",
)


def mapped(auth: AuthConfig) -> list[_Placed]:
    """Each ARN in `roles`, `users` and then `admins`."""
    mappings = [
        ((key, i, "arn"), each.arn) for key in ("roles", "users") for i, each in enumerate(getattr(auth, key))
    ]
    return [*((path, arn) for path, arn in mappings if not is_token(arn)), *placed(auth.admins, "admins")]


def is_service_linked(arn: str) -> bool:
    return ":role/aws-service-role/" in arn or ":role/AWSServiceRoleFor" in arn


def _assumed(platform: PlatformConfig) -> list[_Placed]:
    """`aws.assume_role`, where it becomes one more admin."""
    arn = platform.aws.assume_role
    is_extra = arn and not is_token(arn) and arn in platform.admins and arn not in platform.auth.admins
    return [(("aws", "assume_role"), arn)] if arn and is_extra else []


def _plan_role(platform: PlatformConfig) -> list[_Placed]:
    arn = platform.ci.plan_role
    return [(("ci", "plan_role"), arn)] if arn and not is_token(arn) else []


def _duplicates(auth: AuthConfig, earlier: list[_Placed], later: list[_Placed]) -> Iterator[Problem]:
    firsts = {principal_key(arn): (path, arn) for path, arn in reversed(earlier)}
    for path, arn in later:
        first_path, first = firsts.setdefault(principal_key(arn), (path, arn))
        if first_path == path:
            continue
        where, bare = f"auth.{dotted(first_path)}", Principal.parse(first).arn_without_path
        # An admin is merged into the earlier mapping, so AWS sees the earlier spelling of the ARN.
        path_is_ignored = auth.mode == "config_map" and Principal.parse(arn) == Principal.parse(first)
        if path[0] in ("roles", "users"):
            yield Problem(path, f"this is the same principal as {where}", "merge the two entries into one")
        elif not (arn == first or path_is_ignored or (arn == bare and first_path[0] != "admins")):
            fix = "in both places, write the ARN as `aws iam get-role` or `aws iam get-user` prints it"
            yield Problem(
                path, f"this is the same principal as {where}, but its ARN is spelled differently", fix
            )


@checks(DUPLICATE)
def duplicates(auth: AuthConfig) -> Iterator[Problem]:
    return _duplicates(auth, [], mapped(auth))


@checks(DUPLICATE)
def duplicate_deployer(platform: PlatformConfig) -> Iterator[Problem]:
    return _duplicates(platform.auth, mapped(platform.auth), _assumed(platform))


def _service_linked(auth: AuthConfig, arns: Iterable[_Placed]) -> Iterator[Problem]:
    for path, arn in arns:
        if auth.mode != "config_map" and is_service_linked(arn):
            fix = "use another role; a service-linked role can be mapped only with auth.mode: config_map"
            yield Problem(path, "this is a service-linked role, which can't have an access entry", fix)


@checks(SERVICE_LINKED)
def service_linked_entries(auth: AuthConfig) -> Iterator[Problem]:
    return _service_linked(auth, mapped(auth))


@checks(SERVICE_LINKED)
def service_linked_deployer(platform: PlatformConfig) -> Iterator[Problem]:
    return _service_linked(platform.auth, [*_assumed(platform), *_plan_role(platform)])


def _without_path(arns: Iterable[_Placed]) -> Iterator[Problem]:
    for path, arn in arns:
        if ":role/AWSReservedSSO_" in arn:
            fix = f"copy the ARN from `aws iam get-role --role-name {Principal.parse(arn).name}`"
            yield Problem(
                path,
                "this SSO role's ARN is missing its path, which starts with aws-reserved/sso.amazonaws.com/",
                fix,
            )


@checks(PATH_MISSING)
def entries_without_path(auth: AuthConfig) -> Iterator[Problem]:
    firsts = {principal_key(arn): (path, arn) for path, arn in reversed(mapped(auth))}
    return _without_path([] if auth.mode == "config_map" else firsts.values())


@checks(PATH_MISSING)
def trusted_without_path(role: MastersRoleConfig) -> Iterator[Problem]:
    return _without_path(placed(role.trusted_principals, "trusted_principals"))


@checks(PATH_MISSING)
def deployer_without_path(platform: PlatformConfig) -> Iterator[Problem]:
    return _without_path([*_assumed(platform), *_plan_role(platform)])


@rule(
    "admin-missing",
    "error",
    "The cluster must have an admin. With `aws.allowed_accounts`, one must be in those accounts.",
    later="nobody could deploy, because the plan stops any caller who is not an admin",
)
def no_admin(auth: AuthConfig, platform: PlatformConfig) -> Iterator[Problem]:
    fix = "add the IAM role or user that you deploy as to auth.admins; `aws sts get-caller-identity` shows it"
    admins, allowed = platform.admins, platform.aws.allowed_accounts
    if not admins:
        yield Problem(("admins",), "the cluster would have no administrator", fix)
    elif (
        allowed
        and not any(map(is_token, [*admins, *allowed]))
        and all(Principal.parse(arn).account not in allowed for arn in admins)
    ):
        yield Problem(("admins",), f"no admin is in aws.allowed_accounts ({', '.join(allowed)})", fix)


@rule(
    "admin-is-root",
    "warning",
    "An admin should be a role or a user, and not an account's root.",
    later="kubectl would fail with Unauthorized for the account's roles and users",
)
def root_admins(auth: AuthConfig) -> Iterator[Problem]:
    for path, arn in placed(auth.admins, "admins"):
        if Principal.parse(arn).kind == "root":
            fix = "list IAM roles or users instead, or move this ARN to auth.masters_role.trusted_principals"
            yield Problem(
                path, "this ARN gives access to the root user only, and not to everyone in the account", fix
            )


@rule(
    "creator-undeclared",
    "warning",
    "The principal in `auth.creator` should also be in `auth.admins`, `auth.roles` or `auth.users`.",
    later="the access entry that EKS creates for it would stay a cluster admin, and no plan would show it",
)
def undeclared_creator(auth: AuthConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if auth.creator and auth.mode != "config_map":
        declared = [*platform.admins, *(mapping.arn for mapping in (*auth.roles, *auth.users))]
        if any(map(is_token, [auth.creator, *declared])):
            return
        if Principal.parse(auth.creator) not in map(Principal.parse, declared):
            fix = (
                "add it to auth.admins, auth.roles or auth.users; to take its access away, deploy that and "
                "then remove it"
            )
            yield Problem(
                ("creator",),
                "the creator isn't among the admins, roles or users, so Terraform won't manage its access entry",
                fix,
            )


@rule(
    "masters-trust-empty",
    "error",
    "`auth.masters_role.trusted_principals` can't be empty.",
    later="IAM would refuse to create the role, with MalformedPolicyDocument",
)
def empty_trust(role: MastersRoleConfig) -> Iterator[Problem]:
    if not role.trusted_principals:
        fix = "list the IAM principals that may assume it, or remove auth.masters_role"
        yield Problem(
            ("trusted_principals",), "the list is empty, so nobody could assume the masters role", fix
        )


@rule(
    "principal-wildcard",
    "error",
    "A principal's ARN can't contain a wildcard.",
    later="EKS or IAM would refuse the ARN as an invalid principal",
)
def wildcards(auth: AuthConfig) -> Iterator[Problem]:
    trusted = auth.masters_role.trusted_principals if auth.masters_role else []
    for path, arn in [*mapped(auth), *placed(trusted, "masters_role", "trusted_principals")]:
        if "*" in arn:
            yield Problem(
                path, "* is not a wildcard in a principal's ARN", "list the full ARN of each role or user"
            )
