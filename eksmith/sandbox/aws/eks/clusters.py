"""Creating, describing and deleting clusters."""

import secrets

from moto.core.utils import utcnow

from eksmith.sandbox.aws import versions
from eksmith.sandbox.aws.call import Call, Document, Handlers, other_requests_running
from eksmith.sandbox.aws.eks import auto_mode, automatic_access, cluster_rules, references
from eksmith.sandbox.aws.eks.errors import in_use, invalid_parameter, invalid_request
from eksmith.sandbox.aws.eks.store import CLUSTERS, Cluster, clusters_in_region, find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags
from eksmith.sandbox.aws.identity import principal_arn

# Settings that the sandbox only stores.
PLAIN_SETTINGS = (
    "computeConfig",
    "controlPlaneScalingConfig",
    "deletionProtection",
    "remoteNetworkConfig",
    "storageConfig",
    "zonalShiftConfig",
)
_LOG_TYPES = ("api", "audit", "authenticator", "controllerManager", "scheduler")


def create_cluster(call: Call) -> Document:
    cluster = _new_cluster(call)
    auto_mode.check(call, cluster.description)
    if cluster.arn in CLUSTERS:
        raise in_use(f"A cluster named {cluster.name} already exists.")
    cluster.vpc_config["clusterSecurityGroupId"] = _create_security_group(call, cluster)
    if cluster.mode != "CONFIG_MAP":
        automatic_access.create_entries(cluster)
    auto_mode.admit_nodes(call, cluster)
    CLUSTERS[cluster.arn] = cluster
    try:
        with other_requests_running():
            control_plane = call.control_planes.start(cluster.arn)
    except Exception:
        _remove(call, cluster)
        raise
    cluster.description.update(
        status="ACTIVE",
        endpoint=control_plane.endpoint,
        certificateAuthority={"data": control_plane.certificate_authority_base64},
    )
    return {"cluster": cluster.description}


def describe_cluster(call: Call) -> Document:
    return {"cluster": find_cluster(call).description}


def list_clusters(call: Call) -> Document:
    return {"clusters": sorted(cluster.name for cluster in clusters_in_region(call))}


def delete_cluster(call: Call) -> Document:
    cluster = find_cluster(call)
    if cluster.description["status"] != "ACTIVE":
        raise in_use(f"Cluster {cluster.name} has a change in progress.")
    if cluster.description["deletionProtection"]:
        raise invalid_request(f"Cluster {cluster.name} has deletion protection on.")
    if attached := [*cluster.node_groups, *cluster.fargate_profiles]:
        raise in_use(f"Cluster {cluster.name} still has node groups or profiles: {', '.join(attached)}.")
    cluster.description["status"] = "DELETING"
    try:
        with other_requests_running():
            call.control_planes.stop(cluster.arn)
    finally:
        _remove(call, cluster)
    return {"cluster": cluster.description}


def merge_logging(current: Document, change: Document) -> Document:
    """A log type that the change doesn't mention keeps its setting."""
    enabled = dict.fromkeys(_LOG_TYPES, False)
    for setup in [*current.get("clusterLogging", []), *change.get("clusterLogging", [])]:
        enabled.update(dict.fromkeys(setup.get("types", []), setup.get("enabled", False)))
    setups = [{"types": [t for t in enabled if enabled[t] == on], "enabled": on} for on in (True, False)]
    return {"clusterLogging": [setup for setup in setups if setup["types"]]}


def _new_cluster(call: Call) -> Cluster:
    params = call.params
    version = params.get("version") or versions.DEFAULT
    upgrade_policy = {"supportType": "EXTENDED"} | params.get("upgradePolicy", {})
    cluster_rules.check_version(version, upgrade_policy["supportType"])
    references.check_role(call, params["roleArn"], "eks")
    cluster_rules.check_encryption(call, params.get("encryptionConfig", []))
    vpc_config = _vpc_config(call)
    access = params.get("accessConfig", {})
    mode = access.get("authenticationMode") or "CONFIG_MAP"
    creator_is_admin = access.get("bootstrapClusterCreatorAdminPermissions", True)
    if mode == "CONFIG_MAP" and not creator_is_admin:
        raise invalid_parameter("bootstrapClusterCreatorAdminPermissions must be true in CONFIG_MAP mode.")
    issuer = f"https://oidc.eks.{call.region}.{call.dns_suffix}/id/{secrets.token_hex(16).upper()}"
    description = {
        "name": params["name"],
        "arn": call.arn("eks", f"cluster/{params['name']}"),
        "createdAt": utcnow(),
        "status": "CREATING",
        "version": version,
        "platformVersion": "eks.1",
        "roleArn": params["roleArn"],
        "resourcesVpcConfig": vpc_config,
        "kubernetesNetworkConfig": _network_config(call, vpc_config["vpcId"]),
        "logging": merge_logging({}, params.get("logging", {})),
        "identity": {"oidc": {"issuer": issuer}},
        # EKS never reports the creator-admin flag.
        "accessConfig": {"authenticationMode": mode},
        "upgradePolicy": upgrade_policy,
        "deletionProtection": False,
        "health": {"issues": []},
        "tags": requested_tags(call),
    } | call.pick("encryptionConfig", *PLAIN_SETTINGS)
    # moto treats a key that it never issued as a user of this name.
    creator = principal_arn(call.access_key_id) or f"arn:{call.partition}:iam::{call.account}:user/moto"
    return Cluster(description, creator if creator_is_admin else None)


def _vpc_config(call: Call) -> Document:
    config: Document = {
        "subnetIds": [],
        "securityGroupIds": [],
        "endpointPublicAccess": True,
        "endpointPrivateAccess": False,
    } | call.params["resourcesVpcConfig"]
    if not config.get("publicAccessCidrs"):
        config["publicAccessCidrs"] = ["0.0.0.0/0"] if config["endpointPublicAccess"] else []
    config["vpcId"] = cluster_rules.check_vpc_config(call, config)[0].vpc_id
    return config


def _network_config(call: Call, vpc_id: str) -> Document:
    config: Document = {"ipFamily": "ipv4"} | call.params.get("kubernetesNetworkConfig", {})
    if config["ipFamily"] == "ipv6":
        return config | {"serviceIpv6Cidr": "fd00:ec2::/108"}
    return config | {
        "serviceIpv4Cidr": cluster_rules.service_cidr(call, config.get("serviceIpv4Cidr"), vpc_id)
    }


def _create_security_group(call: Call, cluster: Cluster) -> str:
    name = f"eks-cluster-sg-{cluster.name}-{secrets.randbelow(10**9)}"
    tags = {
        "Name": name,
        f"kubernetes.io/cluster/{cluster.name}": "owned",
        "aws:eks:cluster-name": cluster.name,
    }
    group = call.ec2.create_security_group(
        name, "Made by EKS for the control plane and managed nodes", cluster.vpc_config["vpcId"], tags
    )
    call.ec2.authorize_security_group_ingress(
        group.id, "-1", None, None, [], source_groups=[{"GroupId": group.id}], vpc_id=group.vpc_id
    )
    return str(group.id)


def _remove(call: Call, cluster: Cluster) -> None:
    del CLUSTERS[cluster.arn]
    group_id = cluster.vpc_config["clusterSecurityGroupId"]
    call.ec2.delete_security_group(group_id=group_id)
    call.ec2.tags.pop(group_id, None)


HANDLERS: Handlers = {
    "CreateCluster": create_cluster,
    "DescribeCluster": describe_cluster,
    "ListClusters": list_clusters,
    "DeleteCluster": delete_cluster,
}
