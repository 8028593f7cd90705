"""The control plane's options: Auto Mode, security groups, upgrade policy, capacity and protections."""

from collections.abc import Iterator

from eksmith.plan.model import UNKNOWN, Plan, Resource, Risk, listed
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.wording import joined, risk
from eksmith.plan.values.documents import parse_document
from eksmith.plan.values.grants import is_aws_auth

_TIERS = ["standard", "tier-xl", "tier-2xl", "tier-4xl", "tier-8xl"]


def risks(plan: Plan) -> Iterator[Risk]:
    for cluster in plan.of_type("aws_eks_cluster"):
        if cluster.action == "change":
            yield from _auto_mode(cluster)
            yield from _options(plan, cluster)
        elif cluster.is_lost and cluster.old("deletion_protection") is True:
            effect = "EKS refuses to delete the cluster. Turn the protection off in a separate deploy first"
            yield risk(RiskKind.WILL_FAIL, cluster, "the cluster has deletion protection", effect)
    for each in plan.resources:
        if each.action == "change" and is_aws_auth(each):
            yield from _accounts(each)
    for association in plan.of_type("aws_eks_pod_identity_association"):
        if association.action == "change" and association.differs("target_role_arn"):
            account = f"{association.old('namespace')}/{association.old('service_account')}"
            effect = f"pods of service account {account} get another role's permissions"
            yield risk(RiskKind.OUTAGE, association, "a workload role's `target_role` changed", effect)


def _auto_mode(cluster: Resource) -> Iterator[Risk]:
    was_on, is_on = (side("compute_config.enabled") for side in (cluster.old, cluster.new))
    old, new = (set(listed(side("compute_config.node_pools"))) for side in (cluster.old, cluster.new))
    old_role, new_role = (side("compute_config.node_role_arn") for side in (cluster.old, cluster.new))
    if old_role and new_role and old_role != new_role:
        # Only an offline plan calls this a change: the provider replaces the cluster, unless one side has no role.
        effect = "the cluster is replaced, with everything in it"
        yield risk(RiskKind.CLUSTER_REPLACEMENT, cluster, "`cluster.auto_mode.node_role` changed", effect)
    elif was_on is True and is_on is None:
        effect = (
            "a deploy is refused while Auto Mode is on. Write `auto_mode: false`, deploy, and then remove it"
        )
        yield risk(RiskKind.WILL_FAIL, cluster, "`cluster.auto_mode` is removed", effect)
    elif was_on is True and is_on is False:
        effect = "EKS terminates Auto Mode's nodes and deletes its load balancers, and its volumes can't be mounted"
        yield risk(RiskKind.OUTAGE, cluster, "`cluster.auto_mode` is turned off", effect)
    elif is_on is True and old - new:
        effect = f"EKS drains and terminates the nodes of the NodePool {joined(sorted(old - new))}"
        yield risk(RiskKind.CAPACITY_LOSS, cluster, "`cluster.auto_mode.node_pools` changed", effect)
    elif new and not old and cluster.differs("vpc_config.subnet_ids"):
        effect = (
            "the built-in node pools would launch nodes in the cluster's old subnets."
            " Deploy once with `auto_mode: {node_pools: []}`, and then with the pools"
        )
        yield risk(RiskKind.WILL_FAIL, cluster, "`cluster.auto_mode` is turned on", effect)


def _options(plan: Plan, cluster: Resource) -> Iterator[Risk]:
    old, new = (listed(side("vpc_config.security_group_ids")) for side in (cluster.old, cluster.new))
    # Offline, a replaced security group's new id is known. It still allows the same clients.
    kept = [
        *new,
        *(each.old("id") for each in plan.of_type("aws_security_group") if each.action == "replace"),
    ]
    if new and UNKNOWN not in new and (lost := [each for each in old if each not in kept]):
        effect = f"clients that were allowed in by {joined(lost)} can no longer reach the private endpoint"
        yield risk(RiskKind.ACCESS_LOSS, cluster, "`cluster.security_groups` changed", effect)
    if (
        cluster.differs("upgrade_policy.support_type")
        and cluster.new("upgrade_policy.support_type") == "STANDARD"
    ):
        effect = "AWS upgrades the cluster itself when standard support ends"
        yield risk(RiskKind.IRREVERSIBLE, cluster, "`cluster.upgrade_policy` changed", effect)
    before, after = (side("control_plane_scaling_config.tier") for side in (cluster.old, cluster.new))
    if before in _TIERS and after in _TIERS[: _TIERS.index(before)]:
        effect = f"the control plane goes down from {before} to {after}"
        yield risk(RiskKind.CAPACITY_LOSS, cluster, "`cluster.scaling_tier` changed", effect)
    if cluster.old("zonal_shift_config.enabled") is True and not cluster.new("zonal_shift_config.enabled"):
        effect = "traffic can no longer be shifted out of an impaired zone"
        yield risk(RiskKind.REMOVAL, cluster, "`cluster.zonal_shift` is turned off", effect)


def _accounts(aws_auth: Resource) -> Iterator[Risk]:
    documents = [parse_document(side("data.mapAccounts")) for side in (aws_auth.old, aws_auth.new)]
    if UNKNOWN not in documents:
        old, new = ({str(each) for each in listed(document)} for document in documents)
        for kind, accounts, verb in (
            (RiskKind.ACCESS_LOSS, old - new, "can no longer"),
            (RiskKind.EXPOSURE, new - old, "can now"),
        ):
            if accounts:
                effect = f"any IAM role or user of the account {joined(sorted(accounts))} {verb} sign in to the API"
                yield risk(kind, aws_auth, "`auth.accounts` changed", effect)
