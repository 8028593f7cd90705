"""A cluster that was built elsewhere, and that its owner goes on managing."""

from collections.abc import Iterator
from functools import reduce

from constructs_lib.catalog import coredns, kube_proxy, vpc_cni
from constructs_lib.config.base import Feature, Model
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import ExistingKarpenterConfig, KarpenterConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, rule

_OWNERS = "remove this key, and make the change in the tool that created the cluster"
_OWNERS_READ = (
    "remove this key. The cluster's owner can run `aws eks create-access-entry --kubernetes-groups"
    " GROUP` for each operator role, and bind that group to a ClusterRole that may get and list the"
    " objects in docs/on-call.md"
)
_OF_THE_CLUSTER = (
    *(f"cluster.{key}" for key in ("public_access_cidrs", "private_access_cidrs", "service_cidr", "zones")),
    *(f"cluster.{key}" for key in ("logs", "log_retention_days", "kms_key")),
    *(f"auth.{key}" for key in ("admins", "mode", "masters_role", "roles", "users", "creator")),
    *(f"cluster.{key}" for key in ("auto_mode", "role", "security_groups", "zonal_shift", "upgrade_policy")),
    *(f"cluster.{key}" for key in ("scaling_tier", "deletion_protection")),
    "auth.accounts",
    "auth.adopt_config_map",
    "auth.identity_providers",
    "nodes.ingress",
    "access.ssh.from_cidrs",
    "access.ssm.relay",
    "fargate_profiles",
    "cluster_autoscaler",
)
_OF_A_NEW_VPC = tuple(
    f"network.{key}"
    for key in ("cidr", "subnet_cidrs", "endpoints", "flow_logs", "peering", "ipv6", "hostname_type")
)
_OF_NEW_NODES = ("access.ssh.keys", "access.ssh.key_pair", "nodes.disk_kms_key")
_OF_THE_CONTROLLER = tuple(
    f"karpenter.{key}"
    for key in ("chart_repository", "values", "secret_values", "create_spot_service_linked_role")
)


def _given(platform: PlatformConfig, *keys: str) -> Iterator[KeyPath]:
    """The paths of those keys that the file or a program sets. Turning a feature off doesn't count."""
    for path in (tuple(key.split(".")) for key in keys):
        section: Model = reduce(getattr, path[:-1], platform)
        if path[-1] not in section.model_fields_set:
            continue
        field, value = type(section).model_fields[path[-1]], getattr(section, path[-1])
        if isinstance(value, Feature):
            is_given = value.enabled
        elif isinstance(value, bool):
            is_given = value
        else:
            is_given = path in platform._source.places or (bool(value) and value != field.default)
        if is_given:
            yield path


@rule(
    "existing-cluster-option",
    "error",
    (
        "With `cluster.existing`, you can't set a key that has no effect, or that changes the "
        "cluster, its VPC or its access."
    ),
    later="it would be ignored",
)
def options_without_effect(platform: PlatformConfig) -> Iterator[Problem]:
    if not platform.cluster.existing:
        return
    message = "with cluster.existing, eksmith doesn't manage this setting: the cluster's owner does"
    of_the_vpc = ["network.existing.intra_subnets"] if platform.network.existing else _OF_A_NEW_VPC
    for path in _given(platform, *_OF_THE_CLUSTER, *of_the_vpc):
        yield Problem(path, message, _OWNERS)
    for path in _given(platform, "access.operator_kubernetes_read"):
        yield Problem(
            path,
            "with cluster.existing, eksmith gives nobody access to the Kubernetes API: the cluster's"
            " owner does",
            _OWNERS_READ,
        )
    if platform.network.nat == "per_zone" and not platform.network.existing:
        yield Problem(("network", "nat"), message, _OWNERS)
    for name in (each.ENTRY.name for each in (coredns, kube_proxy, vpc_cni)):
        if name in platform.addons:
            yield Problem(("addons", name), message, _OWNERS)

    karpenter, access = platform.karpenter, platform.access
    no_nodes = not (platform.node_groups or karpenter.enabled)
    reasons = [
        (
            no_nodes,
            _OF_NEW_NODES,
            "this key applies only to nodes that eksmith adds, and the file has no node group and no Karpenter",
        ),
        (
            not (platform.node_groups or karpenter.is_installed),
            ["nodes.policies"],
            "this key applies only to node IAM roles that eksmith creates, and it creates none for this file",
        ),
        (
            karpenter.existing,
            _OF_THE_CONTROLLER,
            "this key configures the Karpenter controller, which eksmith doesn't install with karpenter.existing",
        ),
        (
            not access.ssm.enabled,
            ["nodes.existing.roles"],
            "this key is used only by access.ssm, which is off",
        ),
        (
            not access.eice.enabled,
            ["nodes.existing.ssh_security_groups"],
            "this key is used only by access.eice, which is off",
        ),
    ]
    for applies, keys, reason in reasons:
        for path in _given(platform, *keys) if applies else ():
            yield Problem(path, reason, "remove it")


@rule(
    "existing-cluster-only",
    "error",
    "`nodes.existing` and `karpenter.existing` need `cluster.existing`.",
    later="it would be ignored",
)
def options_without_the_cluster(platform: PlatformConfig) -> Iterator[Problem]:
    if not platform.cluster.existing:
        inner = (f"nodes.existing.{key}" for key in type(platform.nodes.existing).model_fields)
        for path in _given(platform, "karpenter.existing", *inner):
            fix = "remove it, or set cluster.existing: true"
            yield Problem(
                path,
                "this key is only for a cluster that another tool created, and cluster.existing isn't set",
                fix,
            )


@rule(
    "existing-cluster-subnets",
    "error",
    "With `cluster.existing`, `network.existing` must list at least one private subnet.",
    later="no node or endpoint could start",
)
def no_subnets(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.cluster.existing and not platform.zones:
        fix = "list the id of each zone's private subnet, or remove network.existing so that eksmith looks them up"
        yield Problem(("network", "existing", "private_subnets"), "no private subnet is listed", fix)


@rule(
    "existing-karpenter-role",
    "error",
    "`karpenter.existing` must have either `node_role` or `instance_profile`.",
    later="the API server would refuse the EC2NodeClass",
)
def role_or_profile(existing: ExistingKarpenterConfig) -> Iterator[Problem]:
    if bool(existing.node_role) == bool(existing.instance_profile):
        fix = "copy spec.role or spec.instanceProfile from `kubectl get ec2nodeclass -o yaml`"
        has = "both" if existing.node_role else "neither"
        yield Problem((), f"this needs either node_role or instance_profile, and has {has}", fix)


@rule(
    "existing-karpenter-classes",
    "error",
    "With `karpenter.existing`, you must name your own `node_classes`.",
    later="Helm would refuse to create the EC2NodeClass `default` if the cluster already has one",
)
def unnamed_classes(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if karpenter.existing and "node_classes" not in karpenter.model_fields_set:
        fix = (
            "add a node class with a name that the cluster doesn't use yet, as in node_classes: {eksmith: {}}"
        )
        yield Problem(
            ("node_classes",),
            "node_classes isn't set, and the default name `default` may already be in use in the cluster",
            fix,
        )
