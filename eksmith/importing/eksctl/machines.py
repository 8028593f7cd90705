"""A node group's AMI, disks, metadata service, SSH access and capacity reservation."""

import re

from constructs_lib.node_os import SYSTEMS
from eksmith.importing.eksctl.network import DEFAULT_CIDR
from eksmith.importing.eksctl.source import Settings, Source, only, refuse_all, unless
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_SYSTEMS = {
    "AmazonLinux2023": "al2023",
    "AmazonLinux2": "al2",
    "Bottlerocket": "bottlerocket",
    "BottlerocketFips": "bottlerocket",
    **{f"WindowsServer{year}CoreContainer": f"windows{year}" for year in (2019, 2022, 2025)},
    **{f"WindowsServer{year}FullContainer": f"windows{year}_full" for year in (2019, 2022, 2025)},
}
_DEFAULT_GIB = 80
_DEFAULT_IOPS = {"io1": 100, "io2": 100}


def image(group: Field) -> Settings:
    family = group["amiFamily"].text() or "AmazonLinux2023"
    system = {name.lower(): each for name, each in _SYSTEMS.items()}.get(family.lower())
    if not system:
        group["amiFamily"].refuse(
            "eksmith supports only Amazon Linux, Bottlerocket and Windows, so the node group gets Amazon "
            "Linux 2023"
        )
        for key in ("ami", "releaseVersion"):
            group[key].refuse("this is for an operating system that eksmith doesn't support")
        return {}
    ami, version = group["ami"].text(), None
    ami = None if ami in ("", "auto", "auto-ssm", "static") else ami
    if family.lower().endswith("fips") and not ami:
        group["amiFamily"].refuse(
            "the node group gets Bottlerocket without FIPS; name the FIPS AMI in its `ami` or `ami_id`"
        )
    if release := group["releaseVersion"].text():
        # EKS writes the Kubernetes version and a date, or a version and a commit.
        halves = re.fullmatch(r"([\d.]+)-([0-9a-f]{8})", release)
        versions = [f"v{half}" for half in halves.groups()] if halves else []
        version = next(
            (each for each in versions if re.fullmatch(SYSTEMS[system].amis.release_pattern, each)), None
        )
        if not version:
            group["releaseVersion"].refuse(
                "eksmith can't work out the AMI release from this; set the node group's `ami_version`"
            )
    return {"os": unless(system, "al2023"), "ami_id": ami, "ami_version": version}


def disks(source: Source, group: Field, system: str) -> Settings:
    own = _volume(source, group)
    volumes = {}
    for extra in group["additionalVolumes"].items():
        if (device := extra["volumeName"].text()) and device not in volumes:
            volumes[device] = given(_volume(source, extra) | {"snapshot_id": extra["snapshotID"].text()})
        else:
            extra.refuse("this volume needs a unique volumeName")
    if group["volumeName"]:
        device = SYSTEMS[system].disks.data_device or SYSTEMS[system].disks.root_device
        only(
            group["volumeName"],
            device,
            f"`disk_gib` sets the size of {device}; if your custom AMI boots from another device, set "
            "`root_device`",
        )
    return {
        "disk_gib": own.pop("size_gib"),
        **{f"disk_{key}": each for key, each in own.items()},
        "volumes": volumes,
    }


def _volume(source: Source, volume: Field) -> Settings:
    if volume["volumeEncrypted"]:
        only(volume["volumeEncrypted"], True, "eksmith encrypts every disk")
    kind = volume["volumeType"].text() or "gp3"
    iops, throughput = volume["volumeIOPS"].integer(), volume["volumeThroughput"].integer()
    return {
        "size_gib": volume["volumeSize"].integer() or _DEFAULT_GIB,
        "type": unless(kind, "gp3"),
        "iops": unless(iops, 3000) if kind == "gp3" else iops or _DEFAULT_IOPS.get(kind),
        "throughput_mibps": unless(throughput, 125),
        "kms_key": _key(source, volume["volumeKmsKeyID"]),
    }


def _key(source: Source, field: Field) -> str | None:
    if not (key := field.text()) or ":key/" in key or field.has_placeholder:
        return key or None
    if "alias/" in key:
        field.refuse("eksmith needs the KMS key's ARN, not an alias")
        return None
    # A bare id names a key of the caller's own account and region.
    account = source.result.account
    if not account:
        source.result.to_do.append(
            f"The KMS key {key}: replace ACCOUNT in its ARN with your AWS account id, or pass --admin."
        )
    return f"arn:{source.partition}:kms:{source.region}:{account or 'ACCOUNT'}:key/{key}"


def metadata(source: Source, group: Field) -> Settings:
    allows_v1 = group["disableIMDSv1"].boolean() is False
    if group["disablePodIMDS"].boolean():
        return {}
    source.result.note(
        "`hop_limit: 2` is eksctl's default, and lets every pod use its node's IAM role. Remove it unless "
        "your pods need that."
    )
    return given({"hop_limit": 2, "tokens": "optional" if allows_v1 else None})


def ssh(source: Source, section: Field, *, is_private: bool) -> Settings:
    if section["enableSsm"]:
        only(
            section["enableSsm"],
            True,
            "Session Manager is on for all nodes or for none; to turn it off, set `access.ssm: false`",
        )
    keys = list(filter(None, [section["publicKey"].text(), section["publicKeyPath"].text()]))
    key_pair, allow = section["publicKeyName"].text(), section["allow"].boolean()
    if allow is False or not (allow or keys or key_pair):
        # eksctl then imports no key, and opens no port. It still gives the instances a key pair.
        unused = ("publicKey", "publicKeyPath", "sourceSecurityGroupIds")
        refuse_all(section, dict.fromkeys(unused, "eksctl ignores this while SSH isn't allowed"))
        return given({"key_pair": key_pair})
    groups = section["sourceSecurityGroupIds"].texts()
    network = source.written("network")
    inside = network.get("cidr", None if source.result.into else DEFAULT_CIDR)
    ranges = [] if groups else [inside] if is_private else ["0.0.0.0/0"]
    if None in ranges:
        source.result.to_do.append(
            "ssh.from_cidrs: add the VPC's CIDR range to each private node group that allows SSH, as eksctl does."
        )
    elif ranges:
        source.result.note(
            "`ssh.from_cidrs` opens port 22 as eksctl does. You can remove it, because `eksmith ssh` works "
            "without it."
        )
    return given(
        {
            "keys": keys or ([] if key_pair else ["~/.ssh/id_rsa.pub"]),
            "key_pair": key_pair,
            "from_cidrs": list(filter(None, ranges)),
            "from_security_groups": groups,
        }
    )


def reservation(group: Field) -> Settings:
    section = group["capacityReservation"]
    target = section["capacityReservationTarget"]
    return given(
        {
            "ids": list(filter(None, [target["capacityReservationID"].text()])),
            "resource_group": target["capacityReservationResourceGroupARN"].text(),
            "preference": section["capacityReservationPreference"].text(),
            "capacity_block": group["instanceMarketOptions"]["marketType"].choice({"capacity-block": True}),
        }
    )
