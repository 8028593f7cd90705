"""The control plane, the permissions boundary and Karpenter."""

from constructs_lib.facts.versions import TABLE_DATE, eks_releases, numbers
from eksmith.importing.eksctl.source import Source, is_enabled, only, refuse_all, unless
from eksmith.importing.merging import has_karpenter
from eksmith.importing.result import given

_LOGS = ["api", "audit", "authenticator", "controllerManager", "scheduler"]
_LONGEST_RETENTION = 3653
_UNSUPPORTED = {
    "outpost": "eksmith doesn't support Outposts",
    "localZones": "eksmith doesn't create subnets in Local Zones",
    "remoteNetworkConfig": "eksmith doesn't support hybrid nodes",
    "capabilities": "eksmith doesn't support EKS capabilities; install the controller with `charts`",
    "gitops": "eksmith doesn't bootstrap Flux; run `flux bootstrap` after the deploy",
    "git": "eksmith doesn't bootstrap Flux; run `flux bootstrap` after the deploy",
    "status": "this describes the live cluster, and the import describes a new one",
    **dict.fromkeys(
        ("kubeAPIServerConfig", "kubeSchedulerConfig", "kubeControllerManagerConfig"),
        "eksmith has no settings for the control plane's components",
    ),
}


def control_plane(source: Source) -> None:
    at = source.at
    for document in source.documents:
        refuse_all(document, _UNSUPPORTED)
        refuse_all(
            document["metadata"], {"annotations": "eksmith has no key for these; keep them as comments"}
        )
    source.put(
        name=at("metadata", "name").text(),
        region=at("metadata", "region").text(),
        tags=at("metadata", "tags").text_map(),
    )
    version = at("metadata", "version").text()
    family = at("kubernetesNetworkConfig", "ipFamily").text()
    policy = at("upgradePolicy", "supportType").text()
    source.put(
        "cluster",
        version=None if version in ("", "auto", "default", "latest") else version,
        ip_family=unless(family and family.lower(), "ipv4"),
        service_cidr=at("kubernetesNetworkConfig", "serviceIPv4CIDR").text(),
        kms_key=at("secretsEncryption", "keyARN").text(),
        role=at("iam", "serviceRoleARN").text(),
        zonal_shift=at("zonalShiftConfig", "enabled").boolean(),
        upgrade_policy=policy and policy.lower(),
        scaling_tier=at("controlPlaneScalingConfig", "tier").text(),
    )
    if version and version[0].isdigit() and numbers(version) < numbers(_oldest_supported()):
        source.result.comments["cluster", "version"] = (
            f"TODO: EKS supports only {_oldest_supported()} and later"
        )
    if at("iam", "withOIDC").boolean() is False:
        source.result.note(
            "iam.withOIDC: eksmith always creates the OIDC provider, which grants nothing by itself."
        )
    if at("iam", "vpcResourceControllerPolicy").boolean() is not None:
        source.result.note(
            "iam.vpcResourceControllerPolicy: eksmith attaches that policy when Windows nodes or "
            "`network.pod_security_groups` need it."
        )
    _logs(source)
    _auto_mode(source)


def _oldest_supported() -> str:
    return next(version for version, release in eks_releases().items() if release.extended_ends > TABLE_DATE)


def _logs(source: Source) -> None:
    types = source.at("cloudWatch", "clusterLogging", "enableTypes").texts()
    days = source.at("cloudWatch", "clusterLogging", "logRetentionInDays").integer()
    if types and not days:
        days = _LONGEST_RETENTION
        source.result.comments["cluster", "log_retention_days"] = (
            "the longest retention; with eksctl, logs never expire"
        )
    source.put("cluster", logs=_LOGS if {"*", "all"} & set(types) else types, log_retention_days=days or None)


def _auto_mode(source: Source) -> None:
    section = source.at("autoModeConfig")
    if not is_enabled(section):
        return
    settings = given({"node_role": section["nodeRoleARN"].text()})
    if section["nodePools"] and sorted(pools := section["nodePools"].texts()) != [
        "general-purpose",
        "system",
    ]:
        settings["node_pools"] = pools
    source.result.section("cluster")["auto_mode"] = settings or True


def boundary(source: Source) -> None:
    """Imports the control plane's permissions boundary. eksmith puts the same one on every role, so others are
    reported.
    """
    own = source.at("iam", "serviceRolePermissionsBoundary").text()
    others = [
        source.at("iam", "fargatePodExecutionRolePermissionsBoundary"),
        source.at("autoModeConfig", "permissionsBoundaryARN"),
        *(group["iam"]["instanceRolePermissionsBoundary"] for group in source.groups),
        *(addon["permissionsBoundary"] for addon in source.items("addons")),
    ]
    for other in others:
        # A role's boundary is in the role's account, so the path and name tell two of them apart.
        if (arn := other.text()) and arn.partition(":policy/")[2] != (own or "").partition(":policy/")[2]:
            other.refuse(
                "eksmith can't give this role its own permissions boundary; `aws.permissions_boundary` "
                "sets one for all roles"
            )
    if own:
        source.put("aws", permissions_boundary=own)
        source.result.comments["aws", "permissions_boundary"] = "on every role that eksmith creates"


def karpenter(source: Source) -> None:
    section, result = source.at("karpenter"), source.result
    if not section:
        return
    version = (section["version"].text() or "").removeprefix("v")
    source.put("karpenter", version=version or None)
    if version[:1] == "0":
        result.comments["karpenter", "version"] = "TODO: too old; remove this line to get the current version"
    if not result.into:
        # eksctl installs the controller alone.
        result.section("karpenter").update(node_classes={}, node_pools={})
        result.note(
            "Karpenter launches no nodes without a NodePool, and eksctl creates none. Import your "
            "NodePools and EC2NodeClasses in the same command, if you haven't."
        )
        if _initial_nodes(source) == 1:
            source.put("karpenter", values={"replicas": 1})
            result.comments["karpenter", "values", "replicas"] = "a second replica needs a second node"
    elif not has_karpenter(result.into):
        source.put("karpenter", enabled=True)
    # eksctl or the chart creates it, so there is one either way.
    section["createServiceAccount"].boolean()
    if section["withSpotInterruptionQueue"]:
        only(section["withSpotInterruptionQueue"], True, "eksmith always creates the interruption queue")
    reason = "eksmith creates the instance profiles; to keep this one's IAM role, name it in each node class's `role`"
    refuse_all(section, {"defaultInstanceProfile": reason})


def _initial_nodes(source: Source) -> int:
    groups = source.written("node_groups").values()
    return sum(group.get("desired_size", group.get("min_size", 2)) for group in groups)


def defaults(source: Source) -> None:
    result, cluster = source.result, source.result.section("cluster")
    if "version" not in cluster:
        cluster["version"] = source.kubernetes
        result.comments["cluster", "version"] = "chosen by eksmith, because the imported file has no version"
    cluster.setdefault("logs", [])
    if "auto_mode" not in cluster:
        result.settings.setdefault("node_groups", {})
        result.settings.setdefault("karpenter", False)
    result.note(
        "Unlike eksctl, eksmith always turns on the private API endpoint, and encrypts disks and Secrets. "
        "Whoever creates the cluster is an admin only if they are in `auth.admins`."
    )
