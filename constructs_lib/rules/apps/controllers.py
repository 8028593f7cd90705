"""The settings under `controllers`."""

from collections.abc import Iterator

from constructs_lib.catalog import controller_of, driver_of, enabled_drivers
from constructs_lib.catalog.app_controllers import app_controllers, target_of
from constructs_lib.catalog.entries import Target
from constructs_lib.config.controllers import (
    AcmeConfig,
    CallsAws,
    ControllerChartConfig,
    ExternalDnsConfig,
    ExternalSecretsConfig,
    LoadBalancerConfig,
    StorageConfig,
)
from constructs_lib.config.findings import Rule, dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import value_at
from constructs_lib.policies.document import document
from constructs_lib.rules.addons.charts import RESERVED_VALUE
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import is_older, placed, repeats

_MOST_POLICY_CHARACTERS = 10240
_FIND_ZONES = "`aws route53 list-hosted-zones` lists the ids"

ZONES = Rule(
    code="controller-zones",
    severity="error",
    summary="An ACME issuer needs either `hosted_zones` or `ingress_class`, but not both.",
    later="no certificate would be issued",
)
STORAGE_CLASS = Rule(
    code="storage-class-conflict",
    severity="error",
    summary="Each StorageClass needs a unique name, and only one can be the default.",
    later="Kubernetes would refuse the second StorageClass, or use the newer of two defaults",
)
IDENTITY = Rule(
    code="controller-identity",
    severity="error",
    summary=(
        "A controller's IAM role must be for the service account that calls AWS. On Fargate it must use IRSA."
    ),
    later="its pods would get no credentials",
)


@rule(
    "external-dns-no-zones",
    "warning",
    "ExternalDNS needs a list of the Route 53 zones that it may change.",
    later="it would run, but write no DNS record",
)
def dns_zones(config: ExternalDnsConfig) -> Iterator[Problem]:
    if config.uses_route53 and not config.hosted_zones:
        fix = f"write `external_dns: {{hosted_zones: [ID]}}`. {_FIND_ZONES}"
        yield Problem(
            (), "hosted_zones is empty, so ExternalDNS isn't allowed to change any Route 53 hosted zone", fix
        )


@checks(ZONES)
def two_solvers(acme: AcmeConfig) -> Iterator[Problem]:
    if acme.hosted_zones and acme.ingress_class:
        yield Problem(
            ("ingress_class",),
            "ingress_class asks for HTTP-01 challenges, but hosted_zones asks for DNS-01",
            "remove one of the two",
        )


def missing_solver(acme: AcmeConfig) -> Iterator[Problem]:
    """For an issuer that can't default to the hosted zones of ExternalDNS."""
    if not (acme.hosted_zones or acme.ingress_class):
        fix = (
            f"set hosted_zones for DNS-01 challenges ({_FIND_ZONES}), or ingress_class for HTTP-01 challenges"
        )
        yield Problem((), "the issuer has no challenge solver, so it can't prove that you own a domain", fix)


@checks(ZONES)
def no_solver(acme: AcmeConfig, platform: PlatformConfig) -> Iterator[Problem]:
    dns = platform.controllers.external_dns
    if not (dns.enabled and dns.hosted_zones):
        yield from missing_solver(acme)


@rule(
    "acme-unreachable",
    # A proxy can make it work.
    "warning",
    "With `nat: none`, an ACME issuer's server should be a private one.",
    later="the issuer would never become ready",
)
def public_acme(acme: AcmeConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if platform.network.nat == "none" and "letsencrypt.org" in acme.server:
        yield Problem(
            ("server",),
            "cert-manager can't reach Let's Encrypt with nat: none",
            "set server to an ACME server inside your network. If pods use a proxy, suppress this warning",
        )


@rule(
    "acme-http-through-alb",
    "warning",
    "An ACME issuer shouldn't answer HTTP-01 challenges through the IngressClass `alb`.",
    later="certificates would stay pending",
)
def http_through_alb(acme: AcmeConfig) -> Iterator[Problem]:
    if acme.ingress_class == "alb":
        message = "each HTTP-01 challenge would get a new load balancer, which your domain doesn't point to"
        yield Problem(
            ("ingress_class",),
            message,
            "use hosted_zones for DNS-01 instead. If all your Ingresses share one IngressGroup,"
            " suppress this warning",
        )


@rule(
    "secrets-unbounded",
    "warning",
    "External Secrets should be allowed to read only the secrets that you name.",
    later="anyone who can create an ExternalSecret could read every secret of the account in this region",
)
def every_secret(config: ExternalSecretsConfig) -> Iterator[Problem]:
    for path, name in [*placed(config.secrets, "secrets"), *placed(config.parameters, "parameters")]:
        if "*" in name and not name.strip("/*"):
            yield Problem(
                path,
                "this pattern lets External Secrets read every secret or parameter",
                "use a pattern with a prefix, such as shop/*",
            )


@rule(
    "controller-policy-size",
    "error",
    "The hosted zones or secrets that a controller may use must fit in one IAM policy.",
    later="IAM would answer LimitExceeded",
)
def policy_size(config: ControllerChartConfig, platform: PlatformConfig) -> Iterator[Problem]:
    target = Target(cluster_name=platform.name, region=platform.region, account_id="0" * 12)
    text = document(controller_of(config).statements(config, target))
    if len(text) > _MOST_POLICY_CHARACTERS and not is_token(text):
        message = (
            f"this controller's IAM policy would have {len(text):,} characters, and IAM allows"
            f" {_MOST_POLICY_CHARACTERS:,}"
        )
        yield Problem(
            (), message, "list fewer hosted zones or secrets, or match secrets with a pattern such as shop/*"
        )


@checks(RESERVED_VALUE)
def replaced_mappings(config: ControllerChartConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for key, ours in controller_of(config).own_values(config, target_of(platform)).items():
        if isinstance(ours, dict) and not isinstance(config.values.get(key, {}), dict):
            message, later = (
                f"this is not a mapping, so it replaces the values that eksmith sets under it: {', '.join(ours)}",
                "the controller would get AccessDenied",
            )
            yield Problem(
                ("values", key),
                message,
                "write it as a mapping, which is merged with eksmith's values",
                later,
            )


@rule(
    "controller-kubernetes-version",
    "warning",
    "A controller's default version should support the cluster's Kubernetes version.",
    later="it might fail to install, or run untested",
)
def old_cluster(config: ControllerChartConfig, platform: PlatformConfig) -> Iterator[Problem]:
    entry, version = controller_of(config), platform.cluster.version
    is_default = config.version == type(config).model_fields["version"].default
    oldest = entry.oldest_kubernetes
    if oldest and is_default and not is_token(version) and is_older(version, oldest, parts=2):
        message = (
            f"{entry.name} {config.version} needs Kubernetes {oldest} or later, and the cluster has {version}"
        )
        yield Problem(("version",), message, "set an older version of the chart, or upgrade the cluster")


@rule(
    "load-balancer-subnet-tags",
    "warning",
    "In an existing VPC, the subnets for load balancers should be tagged, or be listed in the"
    " controller's values.",
    later="an Ingress could get no address, or a load balancer in subnets that you didn't choose",
)
def subnet_tags(config: LoadBalancerConfig, platform: PlatformConfig) -> Iterator[Problem]:
    has_existing_vpc = platform.network.existing or platform.cluster.existing
    if has_existing_vpc and not value_at(config.values, ("ingressClassParams", "spec", "subnets")):
        fix = (
            "tag the public subnets kubernetes.io/role/elb=1 and the private subnets"
            " kubernetes.io/role/internal-elb=1. Then suppress this warning"
        )
        yield Problem(
            (),
            "the controller finds subnets by their tags, and eksmith doesn't tag the subnets of an"
            " existing VPC",
            fix,
        )


@checks(STORAGE_CLASS)
def storage_classes(platform: PlatformConfig) -> Iterator[Problem]:
    sections = [(driver.path, driver.config_in(platform)) for _, driver in enabled_drivers(platform)]
    for path, first, name in repeats(((*at, "storage_class"), each.storage_class) for at, each in sections):
        yield Problem(
            path, f"{dotted(first)} already creates a StorageClass named {name}", "rename one of the two"
        )
    for path, first, _ in repeats(
        ((*at, "default_class"), "") for at, each in sections if each.default_class
    ):
        yield Problem(
            path, "the cluster would have two default StorageClasses", f"set {dotted(first)} to false"
        )


@checks(STORAGE_CLASS)
def name_taken_by_eks(config: StorageConfig) -> Iterator[Problem]:
    if config.storage_class == "gp2":
        yield Problem(
            ("storage_class",), "EKS already creates a StorageClass named gp2", "choose another name"
        )


@rule(
    "storage-without-nodes",
    "warning",
    "A platform with `ebs` or `efs` needs EC2 nodes.",
    later="PersistentVolumeClaims of its StorageClass would stay Pending",
)
def only_fargate(config: StorageConfig, platform: PlatformConfig) -> Iterator[Problem]:
    others = platform.cluster.existing or platform.cluster.has_auto_mode
    if not (platform.node_groups or platform.karpenter.pools or others):
        message = f"every pod runs on Fargate, which can't use the StorageClass {config.storage_class}"
        yield Problem((), message, "add a node group or a Karpenter node pool for the pods that need volumes")


@checks(IDENTITY)
def driver_account(config: StorageConfig) -> Iterator[Problem]:
    needed = driver_of(config)[0].permissions
    if config.role and needed and config.role.service_account != needed.service_account:
        message = (
            f"the driver calls AWS with the service account {needed.service_account}, but this IAM role is"
            " for another one"
        )
        yield Problem(("role", "service_account"), message, f"set service_account: {needed.service_account}")


@checks(IDENTITY)
def pod_identity_on_fargate(platform: PlatformConfig) -> Iterator[Problem]:
    for each in app_controllers(platform):
        asks = (
            each.service_account and isinstance(each.config, CallsAws) and each.config.via == "pod_identity"
        )
        if asks and (profile := each.fargate_profile(platform, each.deployments[0])):
            message = (
                f"Pod Identity doesn't work on Fargate, and fargate_profiles.{profile} selects this"
                " controller's pods"
            )
            yield Problem((*each.path, "via"), message, "remove `via`, so that eksmith uses IRSA")
