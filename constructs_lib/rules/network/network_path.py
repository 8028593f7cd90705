"""Whether nodes reach AWS and their images, and whether people reach the nodes."""

from collections.abc import Iterator

from constructs_lib.catalog import enabled_controllers
from constructs_lib.catalog.endpoints import required_endpoints
from constructs_lib.config.access import AccessConfig
from constructs_lib.config.all_nodes import IngressRuleConfig
from constructs_lib.config.findings import KeyPath, dotted
from constructs_lib.config.network import ExistingVpcConfig, NetworkConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import value_at
from constructs_lib.rules.addons.accelerators import with_device_plugin
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.iam.roles import machines_of
from constructs_lib.rules.values import placed

_PUBLIC_REGISTRIES = (
    "public.ecr.aws/",
    "registry.k8s.io/",
    "docker.io/",
    "ghcr.io/",
    "quay.io/",
    "gcr.io/",
    "nvcr.io/",
)


@rule(
    "endpoint-missing",
    "error",
    "An existing VPC with `nat: none` needs a VPC endpoint for each AWS service that the platform calls.",
    later="calls to those services would time out, and nodes would fail to join or to be reached",
)
def missing_endpoints(existing: ExistingVpcConfig, platform: PlatformConfig) -> Iterator[Problem]:
    needs = required_endpoints(platform)
    if missing := [f"{name} ({why})" for name, why in needs.items() if name not in existing.endpoints]:
        fix = (
            "create those VPC endpoints and list them here. If the subnets can reach the internet, remove"
            " nat: none"
        )
        yield Problem(
            ("endpoints",), f"with nat: none, the VPC also needs endpoints for {', '.join(missing)}", fix
        )


@rule(
    "endpoint-obsolete",
    "warning",
    "The `ec2messages` VPC endpoint is obsolete, and shouldn't be listed.",
    later="in a region opened since 2024, the plan would find no such service",
)
def obsolete_endpoints(network: NetworkConfig) -> Iterator[Problem]:
    for path, service in placed(network.endpoints, "endpoints"):
        if service == "ec2messages":
            yield Problem(
                path,
                "ec2messages is obsolete: since version 3.3.40, the SSM Agent uses ssmmessages instead",
                "remove it",
            )


def _public_images(platform: PlatformConfig) -> Iterator[KeyPath]:
    for entry in enabled_controllers(with_device_plugin(platform)):
        repository = value_at(entry.config_in(platform).values, entry.image_path)
        if not repository or f"{repository}/".startswith(_PUBLIC_REGISTRIES):
            yield (*entry.path, "values", *entry.image_path)


@rule(
    "image-unreachable",
    # A proxy, or a containerd mirror set in user data, can make the public name work.
    "warning",
    "With `nat: none`, controllers' images should come from a private registry.",
    later="the pods would stay in ImagePullBackOff until Helm gave up, ten minutes later",
)
def images_without_nat(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.network.nat == "none":
        for path in _public_images(platform):
            fix = f"copy the image to a private ECR repository, and set {dotted(path)} to it"
            yield Problem(
                path, "this image is in a public registry, which nodes can't reach with nat: none", fix
            )


@rule(
    "registry-outside-partition",
    "warning",
    "In China, GovCloud and other partitions, charts and images should come from mirrors.",
    later=(
        "a pull from the public registry may be blocked, or take longer than Helm's timeout of ten minutes"
    ),
)
def public_registries(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.partition == "aws":
        return
    paths = [] if platform.network.nat == "none" else list(_public_images(platform))
    for entry in enabled_controllers(platform):
        section = entry.config_in(platform)
        if section.chart_repository == type(section).model_fields["chart_repository"].default:
            paths.append((*entry.path, "chart_repository"))
    for path in paths:
        fix = f"copy it to ECR in {platform.region}, and set {dotted(path)} to the copy"
        yield Problem(
            path,
            f"this comes from a public registry or repository, outside the AWS partition {platform.partition}",
            fix,
        )


def _may_open_ssh(ingress: IngressRuleConfig) -> bool:
    if ingress.protocol != "tcp":
        return False
    return is_token(ingress.ports) or ingress.port_range[0] <= 22 <= ingress.port_range[1]


@rule(
    "nodes-unreachable",
    "warning",
    "You should be able to open a shell on a node: by Session Manager, or by SSH with a key.",
    later="you couldn't open a shell on a node that failed to join",
)
def no_shell(access: AccessConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if access.ssm.enabled:
        return
    ssh, own = access.ssh, [machine.ssh for _, machine in machines_of(platform)]
    if not (
        access.eice.enabled
        or ssh.from_cidrs
        or any(map(_may_open_ssh, platform.nodes.ingress.values()))
        or all(each and each.opens_port for each in own)
    ):
        fix = "turn on access.ssm or access.eice, or set access.ssh.from_cidrs"
        yield Problem(
            (),
            "you can't open a shell on the nodes: Session Manager is off, and no security group rule opens"
            " port 22",
            fix,
        )
    elif not (
        ssh.keys
        or ssh.key_pair
        or ssh.instance_connect
        or all(each and (each.keys or each.key_pair) for each in own)
    ):
        fix = "turn on access.ssm or access.ssh.instance_connect, or add access.ssh.keys"
        yield Problem(
            ("ssh",),
            "you can't open a shell on the nodes: Session Manager is off, and they have no SSH key",
            fix,
        )
