"""The operating system and AMI of a node group or node class."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.instance_types import Hardware, hardware_of
from constructs_lib.facts.versions import minor, numbers
from constructs_lib.node_kinds import kind_of
from constructs_lib.node_os import LINUX_SYSTEMS, NodeOs, os_of
from constructs_lib.node_os.machines import ami_hardware_of, ami_release_of
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import supported_from

_LONGEST_ALIAS = 30  # a limit of the EC2NodeClass CRD

NO_IMAGE = Rule(
    code="ami-unavailable",
    severity="error",
    summary="AWS must publish an AMI for the operating system, the hardware and the Kubernetes version.",
    later="the AMI's SSM parameter would not be found, or Karpenter would launch no node",
)


def kubernetes_of(machine: MachineConfig, platform: PlatformConfig) -> str:
    own = machine.version if isinstance(machine, NodeGroupConfig) else None
    return own or platform.cluster.version


def _has_ended(system: NodeOs, kubernetes: str) -> bool:
    last = system.amis.last_kubernetes
    return last is not None and not is_token(kubernetes) and minor(kubernetes) > minor(last)


def _is_release_of(system: NodeOs, release: str) -> bool:
    fits_alias = len(f"{system.name}@{release}") <= _LONGEST_ALIAS
    return fits_alias and re.fullmatch(system.amis.release_pattern, release) is not None


def _supported(hardware: Hardware | None = None) -> str:
    """The operating systems to suggest in a fix."""
    return " or ".join(
        system.name
        for system in LINUX_SYSTEMS
        if not system.amis.last_kubernetes and (hardware is None or system.has_ami(hardware))
    )


@rule(
    "os-al2-retired",
    "warning",
    "Amazon Linux 2 no longer gets updates, so nodes should run another operating system.",
    later="the nodes would get no security fixes, and would keep you from upgrading past Kubernetes 1.32",
)
def retired(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    system = os_of(machine)
    if system.amis.last_kubernetes and (
        machine.has_custom_ami or not _has_ended(system, kubernetes_of(machine, platform))
    ):
        yield Problem(("os",), f"AWS no longer supports {system.title}", f"set os to {_supported()}")


@checks(NO_IMAGE)
def ended(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    system = os_of(machine)
    last = system.amis.last_kubernetes
    if (
        last
        and not machine.has_custom_ami
        and _has_ended(system, version := kubernetes_of(machine, platform))
    ):
        message = f"{system.title} has no AMI for Kubernetes {version}, only for {last} and older"
        yield Problem(("os",), message, f"set os to {_supported()}")


def _described(hardware: Hardware) -> str:
    architecture = "Arm" if hardware.architecture == "arm64" else hardware.architecture
    return (
        architecture + {"none": "", "nvidia": " with a GPU", "neuron": " with Neuron"}[hardware.accelerator]
    )


@checks(NO_IMAGE)
def group_drivers(group: NodeGroupConfig) -> Iterator[Problem]:
    if group.has_custom_ami or not (group.architecture or any(map(hardware_of, group.instance_types))):
        return
    hardware = ami_hardware_of(group)
    if hardware == Hardware("arm64", "neuron"):
        yield Problem(("accelerator",), "no Arm AMI has Neuron drivers", "remove accelerator")
    elif not os_of(group).has_ami(hardware):
        message = f"{os_of(group).title} has no AMI for {_described(hardware)}"
        yield Problem(("os",), message, f"set os to {_supported(hardware)}")


@checks(NO_IMAGE)
def pool_drivers(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    node_class = platform.karpenter.classes.get(pool.node_class)
    if node_class is None or node_class.has_custom_ami:
        return
    system = os_of(node_class)
    for index, name in enumerate(pool.instance_types):
        if (hardware := hardware_of(name)) and not system.has_ami(hardware):
            message = (
                f"{name} is {_described(hardware)}, and the node class runs {system.title}, which has no AMI "
                "for that"
            )
            yield Problem(
                ("instance_types", index), message, f"use a node class whose os is {_supported(hardware)}"
            )


@checks(NO_IMAGE)
def release_for_version(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    eks_chooses = kind_of(machine).managed_by_eks and not machine.ami_version
    system, release = os_of(machine), ami_release_of(machine)
    if machine.has_custom_ami or eks_chooses or not _is_release_of(system, release):
        return
    if is_token(kubernetes := kubernetes_of(machine, platform)):
        return
    floor = system.amis.first_release_for(kubernetes)
    oldest = system.amis.oldest_kubernetes.get(release)
    default = "" if machine.ami_version else ", the default,"
    message = f"{machine.os} {release}{default} has no AMI for Kubernetes {kubernetes}"
    if floor and numbers(release) < numbers(floor):
        yield Problem(
            ("ami_version",),
            message,
            f"set ami_version to a newer release; no release before {floor} has one",
        )
    elif oldest and minor(kubernetes) < minor(oldest):
        fix = f"move to Kubernetes {supported_from(oldest)} or later, or set ami_version to an older release"
        yield Problem(("ami_version",), message, fix)


@rule(
    "ami-version-form",
    "error",
    "`ami_version` must have the form of its operating system's releases, such as a date or three numbers.",
    later="no AMI would be found for that release",
)
def version_form(machine: MachineConfig) -> Iterator[Problem]:
    system = os_of(machine)
    if machine.ami_version not in (None, "latest") and not _is_release_of(system, ami_release_of(machine)):
        fix = f"write it in the form {system.amis.example_release}, or change os"
        if not system.amis.can_be_pinned:
            fix = "remove ami_version; to keep these nodes on one AMI, set ami_id"
        yield Problem(("ami_version",), f"{machine.ami_version} is not a release of {system.title}", fix)


@rule(
    "ami-version-latest",
    "warning",
    "`ami_version` should name a release instead of `latest`.",
    later="each new release would replace the nodes, with no change to your configuration and no chance to test it",
)
def version_latest(machine: MachineConfig) -> Iterator[Problem]:
    amis = os_of(machine).amis
    if machine.has_custom_ami or not amis.is_published:
        return
    if not amis.can_be_pinned:
        if not kind_of(machine).managed_by_eks:
            message = (
                f"these nodes follow the newest AMI of {os_of(machine).title}, which changes every month"
            )
            yield Problem(("os",), message, "set ami_id to keep them on one AMI, or suppress this warning")
    elif machine.ami_version == "latest" and not amis.last_kubernetes:
        fix = f"name a release, such as {amis.example_release}"
        yield Problem(
            ("ami_version",), "with latest, the nodes' AMI changes whenever AWS publishes a new one", fix
        )


@rule(
    "ami-id-conflict",
    "error",
    "A custom AMI (`ami_id` or `ami`) can't be combined with `ami_version` or a node group's `version`.",
    later="the key would be ignored",
)
def custom_ami_conflicts(machine: MachineConfig) -> Iterator[Problem]:
    choosers = ("ami_version", "version") if isinstance(machine, NodeGroupConfig) else ("ami_version",)
    for key in choosers:
        if machine.has_custom_ami and getattr(machine, key):
            custom = "ami_id" if machine.ami_id else "ami"
            yield Problem(
                (key,),
                f"{key} can't be used with {custom}, which already chooses the AMI",
                f"remove {key} or {custom}",
            )
