"""The control plane: replaced, changed irreversibly, or changed in a way that EKS refuses."""

from collections.abc import Iterator
from dataclasses import replace

from eksmith.plan.model import Plan, Resource, Risk, listed
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.causes import cluster_replacement_causes
from eksmith.plan.risks.wording import changed, joined, risk

_IN_THE_CLUSTER = ("aws_eks_addon", "aws_eks_pod_identity_association", "aws_iam_openid_connect_provider")
_MODES = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"]


def risks(plan: Plan) -> Iterator[Risk]:
    for cluster in plan.of_type("aws_eks_cluster"):
        if cluster.is_lost:
            effect = f"cluster {cluster.old('name')} is deleted, with everything in it"
            found = risk(
                RiskKind.CLUSTER_REPLACEMENT, cluster, changed(cluster_replacement_causes(cluster)), effect
            )
            parts = [
                each for each in plan.of_type(*_IN_THE_CLUSTER) if each.is_lost and _is_of(each, cluster)
            ]
            yield replace(found, also=tuple(parts))
        elif cluster.action == "change":
            yield from _version(cluster)
            yield from _mode(cluster)
            yield from _zones(plan, cluster)
            if cluster.old("encryption_config") and cluster.differs("encryption_config.provider.key_arn"):
                yield risk(
                    RiskKind.WILL_FAIL,
                    cluster,
                    "`cluster.kms_key` changed",
                    "EKS can't change a cluster's KMS key",
                )


def _is_of(resource: Resource, cluster: Resource) -> bool:
    is_built_on_it = resource.stack == cluster.stack and cluster.block in resource.depends_on
    return is_built_on_it or resource.old("cluster_name") == cluster.old("name")


def _version(cluster: Resource) -> Iterator[Risk]:
    old, new = cluster.old("version"), cluster.new("version")
    if not (isinstance(old, str) and isinstance(new, str)) or old == new:
        return
    step, cause = int(new.split(".")[1]) - int(old.split(".")[1]), "`cluster.version` changed"
    if step == 1:
        effect = f"the control plane goes from {old} to {new}, and can be rolled back for only seven days"
        yield risk(RiskKind.IRREVERSIBLE, cluster, cause, effect)
    elif step == -1:
        # Neither the state nor the provider has the date of the upgrade.
        effect = (
            f"the control plane rolls back to {new}, and pods lose the APIs of {old}. EKS allows that only"
            " within seven days of the upgrade; move nodes and add-ons back first"
        )
        yield risk(RiskKind.OUTAGE, cluster, cause, effect)
    else:
        rule = (
            "upgrades only one minor version at a time" if step > 0 else "rolls back only one minor version"
        )
        yield risk(RiskKind.WILL_FAIL, cluster, cause, f"EKS {rule}, but this goes from {old} to {new}")


def _mode(cluster: Resource) -> Iterator[Risk]:
    old, new = (side("access_config.authentication_mode") for side in (cluster.old, cluster.new))
    if old == new or old not in _MODES or new not in _MODES:
        return
    move, cause = f"{old.lower()} to {new.lower()}", "`auth.mode` changed"
    if _MODES.index(new) == _MODES.index(old) + 1:
        yield risk(RiskKind.IRREVERSIBLE, cluster, cause, f"the change from {move} can't be undone")
    else:
        yield risk(
            RiskKind.WILL_FAIL,
            cluster,
            cause,
            f"EKS allows only config_map to api_and_config_map, and then that to api, but this is {move}",
        )


def _zones(plan: Plan, cluster: Resource) -> Iterator[Risk]:
    zone_of = {
        subnet: zone
        for name in plan.stack(cluster.stack).follows
        for outputs in (plan.stack(name).outputs_before, plan.stack(name).outputs_after)
        if isinstance(subnets := outputs.get("intra_subnet_ids"), dict)
        for zone, subnet in subnets.items()
    }
    old, new = (listed(side("vpc_config.subnet_ids")) for side in (cluster.old, cluster.new))
    if all(subnet in zone_of for subnet in (*old, *new)):
        old_zones, new_zones = (sorted({zone_of[subnet] for subnet in side}) for side in (old, new))
        if new_zones and old_zones != new_zones:
            effect = f"EKS can't move the control plane from {joined(old_zones)}; list those zones in `cluster.zones`"
            yield risk(RiskKind.WILL_FAIL, cluster, "`network.zones` or `cluster.zones` changed", effect)
