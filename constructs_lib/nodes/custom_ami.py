"""A plan's checks of an `ami_id`. Only a certain mismatch stops the plan. A deregistered AMI never does."""

import json

from cdktf import Postcondition
from cdktf_cdktf_provider_aws.data_aws_ami import DataAwsAmi, DataAwsAmiFilter
from cdktf_cdktf_provider_aws.data_aws_ami_ids import DataAwsAmiIds, DataAwsAmiIdsFilter
from constructs import Construct

from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.node_os import LINUX_SYSTEMS, NodeOs, os_of
from constructs_lib.node_os.machines import root_device_of
from constructs_lib.terraform.conditions import logical_id, must_hold, refuse_unless, warn_unless

# The lookup that may come back empty needs owners, so an AMI shared by another account gets only warnings.
_OWNERS = ["self", "amazon", "aws-marketplace"]


def check_custom_ami(scope: Construct, machine: MachineConfig, architecture: str | None = None) -> None:
    """Call it last, since the names of a scope's locals count the children before them."""
    if machine.ami_id is None:
        return
    warn_of_ami(scope, machine, machine.ami_id, architecture)
    if not is_token(machine.ami_id):  # a count must be known when Terraform plans
        _refuse(scope, machine, machine.ami_id, architecture)


def _told_apart(machine: MachineConfig) -> list[NodeOs]:
    """The systems to look for in the AMI's name. With `os: custom`, it may be any of them."""
    return LINUX_SYSTEMS if os_of(machine).amis.is_published else []


def warn_of_ami(scope: Construct, machine: MachineConfig, ami_id: str, architecture: str | None) -> None:
    name = f"{logical_id(scope)}_ami"
    ami = f"data.aws_ami.{name}"
    assertions = {
        f'{ami}.root_device_name == "{root_device_of(machine)}"': f"{ami_id} boots from"
        f" ${{{ami}.root_device_name}}, so disk_gib would size an unused disk. Set root_device to that.",
    }
    for system in _told_apart(machine):
        if keyword := system.amis.name_keyword:
            is_declared = str(machine.os == system.name).lower()
            assertions[f'{is_declared} || !strcontains(lower({ami}.name), "{keyword}")'] = (
                f"{ami_id} looks like {system.title}, and its nodes would never join with user data"
                f" for {machine.os}. Set os: {system.name}."
            )
    if architecture:
        assertions[f'{ami}.architecture == "{architecture}"'] = _other_architecture(ami_id, ami, architecture)
    declared = os_of(machine)
    if device := declared.disks.data_device:
        assertions[f"{_is_named_as(ami, declared)} || {_has_disk(ami, device)}"] = (
            f"{ami_id} doesn't look like {declared.title}, by its name or its disks. If it is another"
            " system, its nodes would never join. Set os to what it was built from."
        )
    lookup = {"filter": [{"name": "image-id", "values": [ami_id]}], "include_deprecated": True}
    warn_unless(scope, "ami", assertions, data={"aws_ami": {name: lookup}})


def ami_conditions(machine: MachineConfig, ami_id: str, architecture: str | None) -> list[Postcondition]:
    """For an `aws_ami` data source."""
    declared = os_of(machine)
    conditions = [
        must_hold(
            f"{_is_named_as('self', declared)} || !({_is_surely(other, declared)})",
            f"Nodes can't join: {ami_id} (${{self.name}}) is {other.title}, and os is {declared.name}."
            f" Set os: {other.name}, or use an AMI of {declared.title}.",
        )
        for other in _told_apart(machine)
        if other is not declared
    ]
    if architecture:
        message = _other_architecture(ami_id, "self", architecture)
        other_architecture = "x86_64" if architecture == "arm64" else "arm64"
        conditions.append(must_hold(f'self.architecture != "{other_architecture}"', message))
    return conditions


def _refuse(scope: Construct, machine: MachineConfig, ami_id: str, architecture: str | None) -> None:
    conditions = ami_conditions(machine, ami_id, architecture)
    if not conditions:
        return
    found = DataAwsAmiIds(
        scope,
        "custom_ami_ids",
        owners=_OWNERS,
        filter=[DataAwsAmiIdsFilter(name="image-id", values=[ami_id])],
        include_deprecated=True,
    )
    ami = DataAwsAmi(
        scope,
        "custom_ami",
        owners=_OWNERS,
        filter=[DataAwsAmiFilter(name="image-id", values=[ami_id])],
        include_deprecated=True,
        lifecycle=refuse_unless(*conditions),
    )
    ami.add_override("count", f"${{length(data.aws_ami_ids.{found.friendly_unique_id}.ids)}}")


def _other_architecture(ami_id: str, ami: str, architecture: str) -> str:
    return f"{ami_id} is for ${{{ami}.architecture}}, and the instance types are {architecture}."


def _is_surely(other: NodeOs, declared: NodeOs) -> str:
    """Anyone can name an AMI, so it takes one of AWS's own names, or else disks that agree with the name."""
    published = _matches("self.name", f"^({other.amis.published_name_pattern})")
    if device := other.disks.data_device:
        return f"{published} || ({_is_named_as('self', other)} && {_has_disk('self', device)})"
    if device := declared.disks.data_device:
        return f"{published} || ({_is_named_as('self', other)} && !{_has_disk('self', device)})"
    return published


def _is_named_as(ami: str, system: NodeOs) -> str:
    return _matches(f'join(" ", compact([{ami}.name, {ami}.description]))', system.amis.name_pattern)


def _matches(text: str, pattern: str) -> str:
    return f"can(regex({json.dumps(pattern)}, lower({text})))"


def _has_disk(ami: str, device: str) -> str:
    return f'contains({ami}.block_device_mappings[*].device_name, "{device}")'
