"""Who a node is to Kubernetes: by its role's access entry, or else by aws-auth."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from constructs_lib.facts.arns import Principal
from constructs_lib.node_kinds import MANAGED, NODE_KINDS
from eksmith.doctor.check import Check, Fault
from eksmith.doctor.checks.roles import RoleUse, is_our_role, node_role_uses
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command, restore

_AWS_AUTH = "/api/v1/namespaces/kube-system/configmaps/aws-auth"
_USERNAMES = list(dict.fromkeys(kind.username for kind in NODE_KINDS.values()))


def authentication_mode(facts: Facts) -> str:
    return str(facts.cluster.get("accessConfig", {}).get("authenticationMode", "CONFIG_MAP"))


def access_entry(facts: Facts, arn: str) -> Any:
    cluster = facts.name
    if authentication_mode(facts) == "CONFIG_MAP":
        return None
    if arn not in facts.read.every("eks", "list_access_entries", "accessEntries", clusterName=cluster):
        return None
    return facts.read.optional(
        "eks", "describe_access_entry", "accessEntry", clusterName=cluster, principalArn=arn
    )


def _other_job(facts: Facts, use: RoleUse) -> str | None:
    """EKS never says who created a cluster, so this goes by the marks that the creator bears."""
    config, role = facts.built, Principal.parse(use.arn)
    if config and config.auth.creator and Principal.parse(config.auth.creator) == role:
        return "is set as auth.creator, the cluster's creator"
    # A role can serve both, so this is a fault only where eksmith gave each its own.
    if config and Principal.parse(facts.cluster["roleArn"]) == role:
        return "is also the control plane's role"
    entry = access_entry(facts, use.arn)
    if entry and entry["type"] == "STANDARD":
        policies = facts.read.every(
            "eks",
            "list_associated_access_policies",
            "associatedAccessPolicies",
            clusterName=facts.name,
            principalArn=use.arn,
        )
        if any(policy["policyArn"].endswith("/AmazonEKSClusterAdminPolicy") for policy in policies):
            return "has a cluster administrator's access entry, as the cluster's creator would"
    return None


def _judge_sharing(facts: Facts, use: RoleUse) -> Iterator[Fault]:
    if job := _other_job(facts, use):
        fix = "Give the nodes an IAM role that nothing else uses."
        if access_entry(facts, use.arn):
            fix += f" If only its access entry is wrong, replace that with: {_new_entry(facts, use)}."
        summary = (
            f"Nodes can't join: the role {use.name} is also used by an administrator or the control plane."
        )
        yield Fault(summary, [f"{use.name} {job}"], fix, use.launch.scope)


def _entry_type(use: RoleUse) -> str:
    return "EC2" if use.launch.is_auto_mode else "EC2_WINDOWS" if use.launch.is_windows else "EC2_LINUX"


def _new_entry(facts: Facts, use: RoleUse) -> str:
    """An entry's type can't change, so one that is there goes first."""
    entry = {"cluster_name": facts.name, "principal_arn": use.arn}
    commands = (
        [aws_command(facts, "eks delete-access-entry", **entry)] if access_entry(facts, use.arn) else []
    )
    commands.append(aws_command(facts, "eks create-access-entry", **entry, type=_entry_type(use)))
    if use.launch.is_auto_mode:
        policy = f"arn:{facts.partition}:eks::aws:cluster-access-policy/AmazonEKSAutoNodePolicy"
        commands.append(
            aws_command(
                facts, "eks associate-access-policy", **entry, policy_arn=policy, access_scope="type=cluster"
            )
        )
    return ", then ".join(commands)


def new_row(arn: str, username: str, groups: Sequence[str]) -> str:
    row = {"rolearn": Principal.parse(arn).arn_without_path, "username": username, "groups": groups}
    edit = "`kubectl edit configmap aws-auth --namespace kube-system`"
    return f"Run {edit}, and put this in mapRoles: - {json.dumps(row)}"


def live_objection(facts: Facts, arn: str) -> str | None:
    data = (facts.read.resource(_AWS_AUTH) or {}).get("data") or {}
    return aws_auth_objection(data.get("mapRoles", ""), arn)


def aws_auth_objection(map_roles: str, arn: str) -> str | None:
    try:
        mappings = YAML(typ="safe", pure=True).load(map_roles) or []
    except (YAMLError, ValueError):
        mappings = None
    if not isinstance(mappings, list) or not all(isinstance(each, dict) for each in mappings):
        return "mapRoles in aws-auth isn't a YAML list of mappings"
    role = Principal.parse(arn)
    by_arn = {str(mapping.get("rolearn")).lower(): mapping for mapping in mappings}
    mapping = by_arn.get(role.arn_without_path.lower())
    if mapping is None:
        if arn.lower() in by_arn:
            return f"aws-auth lists {role.name} with its path, which never matches"
        return f"aws-auth doesn't list {role.name}"
    if mapping.get("username") not in _USERNAMES:
        return f"aws-auth gives {role.name} the username {mapping.get('username')}, and not {_USERNAMES[0]}"
    if "system:nodes" not in (mapping.get("groups") or []):
        return f"aws-auth leaves {role.name} out of the group system:nodes"
    return None


def _judge_mapping(facts: Facts, use: RoleUse) -> Iterator[Fault]:
    mode, entry = authentication_mode(facts), access_entry(facts, use.arn)
    # EKS makes a managed group's entry only when it creates the group, so no deploy brings that back.
    is_ours = is_our_role(facts, use.name) and (use.launch.kind != MANAGED.name or mode == "CONFIG_MAP")
    if entry:
        if entry["type"] in ("EC2_LINUX", "EC2_WINDOWS", "EC2"):
            return
        cause, is_ours = "has the wrong type of access entry", False
        evidence = [
            f"the access entry of {use.name} has the type {entry['type']}, and not {_entry_type(use)}"
        ]
        fix = f"Replace it with: {_new_entry(facts, use)}."
    else:
        cause, evidence = "has no access entry", [f"{use.launch} uses {use.name}"]
        if mode != "API":
            if (objection := live_objection(facts, use.arn)) is None:
                return
            evidence.append(objection)
        fix = f"Add one with: {_new_entry(facts, use)}."
        if mode == "CONFIG_MAP":
            groups = [*MANAGED.groups, *(["eks:kube-proxy-windows"] if use.launch.is_windows else [])]
            cause, fix = "isn't mapped as a node in aws-auth", new_row(use.arn, MANAGED.username, groups)
    summary = f"Nodes can't join: the role {use.name} {cause}."
    yield Fault(
        summary, evidence, restore(facts, "auth", fix, is_ours=is_ours), use.launch.scope, ["shared-role"]
    )


CHECKS = [
    Check("shared-role", "node roles are used only by nodes", node_role_uses, _judge_sharing),
    Check(
        "role-mapping",
        "each node role has an access entry or an aws-auth row",
        node_role_uses,
        _judge_mapping,
    ),
]
