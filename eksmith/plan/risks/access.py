"""Lost access: to the Kubernetes API, and to a shell on the nodes."""

from collections.abc import Iterator
from dataclasses import replace

from constructs_lib.names import SSM_POLICY
from eksmith.plan.model import Plan, Resource, Risk
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.wording import joined, risk, rule_changed
from eksmith.plan.values.grants import Loss, losses
from eksmith.plan.values.policies import trust_of, withdrawn
from eksmith.plan.values.ranges import beyond, public_api_ranges
from eksmith.plan.values.security_rules import Rule, SecurityRules

_OPERATOR_POLICIES = {"ssm_operator": "`access.ssm` changed", "eice_operator": "`access.eice` changed"}


def risks(plan: Plan) -> Iterator[Risk]:
    for topic in (_principals, _masters_role, _api_paths, _node_routes):
        yield from topic(plan)


def is_access_rule(rule: Rule) -> bool:
    """SSH, or one of eksmith's rules for the Kubernetes API."""
    is_of_api = rule.resource.logical_id.startswith(("cluster_api_", "relay_to_api"))
    return rule.direction == "ingress" and (rule.traffic.holds("tcp", 22) or is_of_api)


def _loss(resource: Resource, cause: str, effect: str) -> Risk:
    return risk(RiskKind.ACCESS_LOSS, resource, cause, effect)


def _follows_its_nodes(plan: Plan, loss: Loss) -> bool:
    """A group's own role has an access entry, which outlasts both its row in aws-auth and its nodes."""
    if all(each.logical_id.startswith("role_") for each in loss.resources):
        return True
    modes = {each.new("access_config.authentication_mode") for each in plan.of_type("aws_eks_cluster")}
    name = str(loss.principal).rpartition("/")[2]
    return "CONFIG_MAP" not in modes and any(
        each.is_lost
        and each.logical_id.startswith("role_")
        and (each.old("name") == name or each.logical_id.startswith(f"role_existing_{name}_"))
        for each in plan.resources
    )


def _principals(plan: Plan) -> Iterator[Risk]:
    for stack in plan.stacks:
        for loss in losses(stack.resources):
            if _follows_its_nodes(plan, loss):
                continue
            first, *others = [each for each in loss.resources if each.action != "none"] or loss.resources
            what = f"loses {joined(loss.rights)}" if loss.rights else "can no longer use the cluster"
            found = _loss(first, "`auth` changed", f"{loss.principal} {what}")
            yield replace(found, also=tuple(each for each in others if each.is_lost))
    for provider in plan.of_type("aws_eks_identity_provider_config"):
        if provider.is_lost:
            effect = f"users of {provider.old('oidc.issuer_url')} can't sign in"
            yield _loss(provider, "`auth.identity_providers` changed", effect)


def _masters_role(plan: Plan) -> Iterator[Risk]:
    for role in plan.of_type("aws_iam_role"):
        if role.action == "change" and str(role.old("name")).endswith("-masters"):
            lost = [each.target for each in withdrawn(trust_of(role.before), trust_of(role.after))]
            if lost:
                yield _loss(
                    role, "`auth.masters_role` changed", f"the masters role no longer trusts {joined(lost)}"
                )


def _api_paths(plan: Plan) -> Iterator[Risk]:
    for cluster in plan.of_type("aws_eks_cluster"):
        closed = beyond(public_api_ranges(cluster.before), public_api_ranges(cluster.after))
        if closed and cluster.after:
            effect = f"some or all of {joined(closed)} can no longer reach the Kubernetes API"
            yield _loss(cluster, "`cluster.public_access_cidrs` changed", effect)


def _node_routes(plan: Plan) -> Iterator[Risk]:
    lost_roles = {each.old("name") for each in plan.of_type("aws_iam_role") if each.is_lost}
    for attachment in plan.of_type("aws_iam_role_policy_attachment"):
        role = attachment.old("role")
        if attachment.logical_id.startswith("role_") and role in lost_roles:
            continue  # A group's own role goes after its nodes.
        if attachment.action == "destroy" and str(attachment.old("policy_arn")).endswith(f"/{SSM_POLICY}"):
            yield _loss(
                attachment,
                "`access.ssm` changed",
                f"Session Manager can no longer reach the instances with the role {role}",
            )
        elif attachment.action == "destroy" and "_operator_" in attachment.logical_id:
            yield _loss(attachment, "`access` changed", f"{role} loses an operator policy")
    for policy in plan.of_type("aws_iam_policy"):
        if policy.is_lost and (cause := _OPERATOR_POLICIES.get(policy.logical_id)):
            yield _loss(policy, cause, f"whoever has the policy {policy.old('name')} loses it")
    for endpoint in plan.of_type("aws_ec2_instance_connect_endpoint"):
        if endpoint.action == "destroy":
            yield _loss(endpoint, "`access.eice` changed", "the Instance Connect Endpoint is deleted")
    for rule in filter(is_access_rule, SecurityRules(plan).closed):
        effect = f"{rule.traffic} is no longer allowed from {rule.peer}"
        yield _loss(rule.resource, rule_changed(rule.resource), effect)
