"""The Kubernetes usernames, groups and access policies that IAM roles and users get."""

from collections.abc import Iterator

from constructs_lib.config.auth import (
    ACCESS_POLICY_NAMES,
    MASTERS_GROUP,
    AccessPolicyConfig,
    AuthConfig,
    PrincipalMapping,
)
from constructs_lib.config.findings import KeyPath, dotted, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.arns import Principal
from constructs_lib.facts.managed_policies import managed_policies
from constructs_lib.facts.table_files import table_lines
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.values import placed, repeats

_RESERVED_USERNAMES = ("system:", "eks:", "aws:", "amazon:", "iam:")
_REFUSAL = "EKS would refuse to create the access entry, with InvalidParameterException"


def _mappings(auth: AuthConfig) -> Iterator[tuple[KeyPath, PrincipalMapping]]:
    return (((key, i), mapping) for key in ("roles", "users") for i, mapping in enumerate(getattr(auth, key)))


def _entries(auth: AuthConfig) -> Iterator[tuple[KeyPath, PrincipalMapping]]:
    if auth.mode != "config_map":
        yield from _mappings(auth)


@rule(
    "entry-group",
    "error",
    f"An access entry's Kubernetes groups can't be empty or start with `system:`, except for `{MASTERS_GROUP}`.",
    later=_REFUSAL,
)
def reserved_groups(auth: AuthConfig) -> Iterator[Problem]:
    for at, mapping in _entries(auth):
        for path, group in placed(mapping.groups, *at, "groups"):
            if not group.strip():
                yield Problem(path, "this Kubernetes group's name is empty", "remove it")
            elif group.startswith("system:") and group != MASTERS_GROUP:
                fix = "use access_policies such as view, edit or admin, or a group that doesn't start with system:"
                if group in ("system:nodes", "system:bootstrappers", "system:node-proxier"):
                    fix = (
                        "remove it: eksmith gives its own nodes access; for nodes that you launch, set "
                        "node_type on their role"
                    )
                yield Problem(
                    path, f"an access entry can't have the reserved Kubernetes group {quoted(group)}", fix
                )


@rule(
    "entry-username",
    "error",
    (
        "An access entry's username can't have a reserved prefix, and needs a colon before any "
        "`{{SessionName}}`."
    ),
    later=_REFUSAL,
)
def reserved_usernames(auth: AuthConfig) -> Iterator[Problem]:
    for at, mapping in _entries(auth):
        username, path = mapping.username or "", (*at, "username")
        before, placeholder, _ = username.partition("{{SessionName")
        if username.startswith(_RESERVED_USERNAMES):
            fix = f"choose a username that doesn't start with any of {', '.join(_RESERVED_USERNAMES)}"
            yield Problem(path, f"EKS reserves usernames that start with {username.partition(':')[0]}:", fix)
        elif placeholder and ":" not in before:
            fix = "put a prefix and a colon first, as in team:{{SessionName}}"
            yield Problem(
                path,
                "EKS requires a colon before {{SessionName}}, because callers choose it and could pose as any user",
                fix,
            )


@rule(
    "access-policy-mode",
    "error",
    "Access policies need access entries, so `auth.mode` can't be `config_map`.",
    later="the access policies would grant nothing",
)
def policies_without_entries(auth: AuthConfig) -> Iterator[Problem]:
    for at, mapping in _mappings(auth):
        if auth.mode == "config_map" and mapping.access_policies:
            fix = "set auth.mode: api_and_config_map, or use `groups` with Kubernetes RBAC instead"
            yield Problem(
                (*at, "access_policies"), "access policies don't work with auth.mode: config_map", fix
            )


@rule(
    "access-policy-duplicate",
    "error",
    "A role or user can list each access policy only once.",
    later="the namespaces of the last one would silently replace those of the others",
)
def duplicate_policies(mapping: PrincipalMapping) -> Iterator[Problem]:
    names = placed([policy.policy_name for policy in mapping.access_policies], "access_policies")
    for path, first, name in repeats(names):
        yield Problem(
            path, f"{name} is already listed, at {dotted(first)}", "list it once, with all its namespaces"
        )


@rule(
    "access-policy-unlisted",
    "warning",
    "An access policy that is given by its full name should be one that eksmith knows.",
    later="if EKS has no such policy, the deploy would fail after the cluster had been built",
)
def unlisted_policies(policy: AccessPolicyConfig) -> Iterator[Problem]:
    name, known = policy.policy_name, table_lines("access_policies.txt")
    if name in known:
        return
    fix = "list the names with `aws eks list-access-policies`; if this one is there, suppress this warning"
    if name in managed_policies():
        yield Problem(("policy",), f"{name} is an IAM policy, and not an EKS access policy", fix)
    else:
        meant = nearest(name, known, cutoff=0.9)
        message = f"eksmith knows no EKS access policy named {name}"
        yield Problem(("policy",), message, f"did you mean {meant}?" if meant else fix)


@rule(
    "access-policy-scope",
    "warning",
    "`cluster_admin` shouldn't be limited to namespaces.",
    later="the role or user would have no access outside those namespaces, not even to list nodes",
)
def scoped_cluster_admin(policy: AccessPolicyConfig) -> Iterator[Problem]:
    if policy.namespaces and policy.policy_name == ACCESS_POLICY_NAMES["cluster_admin"]:
        fix = "use policy: admin for these namespaces, or remove `namespaces` to cover the whole cluster"
        yield Problem(
            ("namespaces",),
            "cluster_admin is limited to namespaces here, so this is not a cluster administrator",
            fix,
        )


@rule(
    "principal-without-rights",
    "warning",
    "A role or user in `auth` should have a group, an access policy or a username.",
    later="it could authenticate, but every request would fail with Forbidden",
)
def without_rights(auth: AuthConfig, platform: PlatformConfig) -> Iterator[Problem]:
    admins = {Principal.parse(arn) for _, arn in placed(platform.admins)}
    for at, mapping in _mappings(auth):
        has_rights = mapping.groups or mapping.access_policies or mapping.username
        if getattr(mapping, "node_type", None):  # EKS gives a node's role its permissions
            continue
        if not (has_rights or is_token(mapping.arn)) and Principal.parse(mapping.arn) not in admins:
            yield Problem(
                at,
                "this role or user has no permissions in the cluster",
                "give it `groups` or `access_policies`",
            )
