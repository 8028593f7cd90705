"""The configuration that `eksmith init --cluster` writes."""

import io
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from constructs_lib.catalog import pod_identity_agent
from constructs_lib.config import Identity, KarpenterConfig, MachineConfig
from constructs_lib.node_os.machines import ami_release_of
from eksmith.aws import ApiUnavailableError
from eksmith.live_cluster import InstalledKarpenter, LiveCluster, WayOut
from eksmith.terminal import Report

_HEAD = """\
# Adds to a cluster that was built elsewhere, and only what is written here. Delete what you don't want.
# `eksmith check` finds mistakes, and `eksmith plan` shows what a deploy would add.
"""
_COMMENTS = {
    "cluster": "eksmith never changes the cluster. When its owner upgrades it, change the version here.",
    "network": "The subnets for the Instance Connect Endpoint and for new nodes.",
    "nodes": "The cluster's own nodes. Their roles get the SSM policy, and their security groups allow SSH.",
    "access": "How you log in to nodes. SSH keys go only on the nodes that this file adds.",
    "addons": "Karpenter gets its IAM role through Pod Identity, and the cluster doesn't have that agent yet.",
    "karpenter": "The NodePool launches nodes for any pending pod, up to its CPU limit.",
}


class _NoPoolError(Exception):
    """Why the file gets no Karpenter."""


def existing_configuration(
    cluster: LiveCluster, *, identity: Identity, ssh_keys: Sequence[str], karpenter: bool, report: Report
) -> str:
    subnets, way_out = cluster.subnets()
    additions: dict[str, Any] = {}
    try:
        additions = _karpenter_sections(cluster, way_out, len(subnets)) if karpenter else {}
    except _NoPoolError as reason:
        report(f"warning: The file has no Karpenter pool, since {reason}.")
    access: dict[str, Any] = {"ssm": True, "eice": True}
    if found := cluster.endpoint:
        ids = {"id": found["InstanceConnectEndpointId"], "security_group_id": found["SecurityGroupIds"][0]}
        access["eice"] = {"existing": ids}
    if additions:
        access["ssh"] = {"keys": list(ssh_keys)}
    elif ssh_keys:
        report("warning: The SSH key is left out, since the file adds no nodes. `eksmith ssh` needs none.")
    if way_out == "none":
        report(
            "warning: The subnets have no NAT gateway. Session Manager works only if the VPC has "
            "endpoints for ssm and ssmmessages."
        )
    account = cluster.description["arn"].split(":")[4]
    # A kubeconfig context's role is often the only identity that the cluster knows.
    who = {"profile": identity.profile, "assume_role": identity.assume_role}
    return _as_yaml(
        {
            "name": cluster.name,
            "region": cluster.region,
            "aws": {"allowed_accounts": [account], **{key: value for key, value in who.items() if value}},
            "cluster": {"existing": True, "version": cluster.description["version"], **_family(cluster)},
            "network": {
                "cidr": cluster.vpc_cidr,
                "existing": {"vpc_id": cluster.vpc_id, "private_subnets": subnets},
            },
            "nodes": {
                "existing": _existing_nodes(cluster, additions.get("karpenter", {}).get("existing", {}))
            },
            "access": access,
            **additions,
        }
    )


def _family(cluster: LiveCluster) -> dict[str, str]:
    is_ipv6 = cluster.description.get("kubernetesNetworkConfig", {}).get("ipFamily") == "ipv6"
    return {"ip_family": "ipv6"} if is_ipv6 else {}


def _existing_nodes(cluster: LiveCluster, of_karpenter: dict[str, str]) -> dict[str, Any]:
    roles = cluster.node_roles()
    if role := of_karpenter.get("node_role"):
        roles.add(role)
    if profile := of_karpenter.get("instance_profile"):
        roles.update(cluster.roles_of_profile(profile))
    if not cluster.nodes:  # Then a plan knows the groups better.
        return {"roles": sorted(roles)}
    return {
        "roles": sorted(roles),
        "security_group": cluster.shared_security_group(),
        "ssh_security_groups": cluster.ssh_security_groups(),
    }


def _karpenter_sections(cluster: LiveCluster, way_out: WayOut, zones: int) -> dict[str, Any]:
    if cluster.description.get("computeConfig", {}).get("enabled"):
        raise _NoPoolError("EKS Auto Mode already launches this cluster's nodes")
    if way_out != "nat":
        raise _NoPoolError("the cluster has no private subnet with a route to the internet")
    try:
        if installed := cluster.karpenter():
            return {"karpenter": _for_installed(installed)}
        has_agent = cluster.has_agent_addon() or cluster.has_agent_daemons()
    except ApiUnavailableError as error:
        raise _NoPoolError(f"{error}. A deploy of Karpenter needs a cluster admin who can reach it") from None
    others = max(len(cluster.nodes), sum(g["scalingConfig"]["desiredSize"] for g in cluster.managed_groups))
    if not others:
        raise _NoPoolError("the cluster has no EC2 node for Karpenter's controller to run on")
    # Its two replicas need a zone each.
    values = {"values": {"replicas": 1}} if min(others, zones) < 2 else {}
    return {
        **({} if has_agent else {"addons": {pod_identity_agent.ENTRY.name: True}}),
        "karpenter": {"version": KarpenterConfig().version, **values, **_pool("eksmith")},
    }


def _for_installed(karpenter: InstalledKarpenter) -> dict[str, Any]:
    if not karpenter.serves_v1:
        raise _NoPoolError("the cluster's Karpenter is older than 1.0")
    if not karpenter.classes:
        raise _NoPoolError(
            "the cluster's Karpenter has no EC2NodeClass to copy the nodes' IAM role from. "
            "To add a pool, name that role in karpenter.existing"
        )
    spec = karpenter.classes[0]["spec"]
    role = {"node_role": spec["role"]} if spec.get("role") else {"instance_profile": spec["instanceProfile"]}
    names = (f"eksmith-{number}" if number > 1 else "eksmith" for number in count(1))
    version = {"version": karpenter.version} if re.fullmatch(r"\d+\.\d+\.\d+", karpenter.version) else {}
    return {"existing": role, **version, **_pool(next(n for n in names if n not in karpenter.taken_names))}


def _pool(name: str) -> dict[str, Any]:
    return {
        "node_classes": {name: {"ami_version": ami_release_of(MachineConfig())}},
        "node_pools": {name: {"node_class": name, "limits": {"cpu": 100}}},
    }


def _as_yaml(settings: dict[str, Any]) -> str:
    document = CommentedMap(settings)
    for key in _COMMENTS.keys() & settings.keys():
        document.yaml_set_comment_before_after_key(key, before=f"\n{_COMMENTS[key]}")
    writer, text = YAML(), io.StringIO()
    writer.width = 1 << 20
    writer.indent(sequence=4, offset=2)
    writer.dump(document, text)
    return _HEAD + text.getvalue()
