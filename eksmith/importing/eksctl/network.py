"""The VPC, and the API's endpoints."""

import re
from dataclasses import dataclass, field

from constructs_lib.config.findings import quoted
from constructs_lib.config.values import table_at, value_at
from constructs_lib.facts.zones import default_zones
from eksmith.importing.eksctl.source import Source, is_enabled, only, refuse_all, unless
from eksmith.importing.fields import PLACEHOLDER, Field

DEFAULT_CIDR = "192.168.0.0/16"
_ZONE = re.compile(r"[a-z]{2,4}(-[a-z]+)+-\d+[a-z]|[a-z]+\d-az\d+")
# eksctl takes three zones, but two in us-east-1. These regions have no zones a, b and c for every account.
_ZONE_LETTERS = {"us-east-1": "ab", "ap-northeast-1": "acd", "ca-central-1": "abd", "cn-north-1": "abd"}
_OWN_SECURITY_GROUP = (
    "eksmith always creates the node security group and its rules; add your own to each node group's "
    "`security_groups`"
)
_UNSUPPORTED = {
    "extraIPv6CIDRs": "eksmith opens the private API endpoint to IPv4 ranges only",
    "ipv6Cidr": "AWS chooses the VPC's IPv6 range",
    "ipv6Pool": "the VPC's IPv6 range comes from Amazon's pool",
    "sharedNodeSecurityGroup": _OWN_SECURITY_GROUP,
}


@dataclass
class Subnets:
    """The subnets of an existing VPC."""

    ids: dict[str, str] = field(default_factory=dict)
    """By the name that the file gives each."""
    zones: dict[str, str] = field(default_factory=dict)
    """By id."""

    def ids_of(self, references: Field) -> list[str]:
        found = []
        for item in references.items():
            if (name := item.text()) and (
                name in (*self.ids, *self.ids.values()) or name.startswith("subnet-") or item.has_placeholder
            ):
                found.append(self.ids.get(name, name))
            elif name:
                item.refuse(f"the file has no id for the subnet {quoted(name)}")
        return found


def vpc(source: Source) -> Subnets:
    section, subnets = source.at("vpc"), Subnets()
    refuse_all(section, _UNSUPPORTED)
    if section["manageSharedNodeSecurityGroupRules"]:
        only(section["manageSharedNodeSecurityGroupRules"], True, _OWN_SECURITY_GROUP)
    source.put(
        "network",
        cidr=section["cidr"].text(),
        ipv6=section["autoAllocateIPv6"].boolean() or None,
        hostname_type=unless(section["hostnameType"].text(), "ip-name"),
    )
    nat = section["nat"]["gateway"].choice(
        {"Single": "single", "HighlyAvailable": "per_zone", "Disable": "none"}
    )
    zones = source.at("availabilityZones")
    if section["id"] or section["subnets"].peek():
        _existing(source, section, subnets)
        zones.refuse("in an existing VPC, the subnets decide the Availability Zones")
        if nat in ("single", "per_zone"):
            section["nat"].refuse("neither eksmith nor eksctl creates a NAT gateway in an existing VPC")
    else:
        source.put("network", zones=zones.texts(), nat=unless(nat, "single"))
        if nat == "none":
            source.result.comments["network", "nat"] = "eksmith adds VPC endpoints, which AWS charges for"
    _control_plane(source, section, subnets)
    _endpoints(source, section)
    _private_cluster(source)
    return subnets


def _existing(source: Source, section: Field, subnets: Subnets) -> None:
    result = source.result
    private, public = (_by_zone(section["subnets"][tier], subnets) for tier in ("private", "public"))
    vpc_id, theirs = section["id"].text(), table_at(result.into, ("network", "existing"))
    is_same_vpc = bool(theirs) and vpc_id in (None, theirs.get("vpc_id"))
    if not is_same_vpc:
        result.replaced.append(("network", "existing"))
    if public and not private and not is_same_vpc:
        private = dict(public)
        result.comments["network", "existing", "private_subnets"] = (
            "the imported file has only public subnets"
        )
    source.put("network", "existing", vpc_id=vpc_id, private_subnets=private, public_subnets=public)
    wanted = {
        ("network", "cidr"): "the VPC's CIDR range",
        ("network", "existing", "vpc_id"): "the VPC's id",
        ("network", "existing", "private_subnets"): "the private subnet's id for each zone",
    }
    for path, what in wanted.items():
        if value_at(result.settings, path) is None and not (is_same_vpc and value_at(result.into, path)):
            result.section(*path[:-1])[path[-1]] = None
            result.comments[path] = f"TODO: {what}"
            result.to_do.append(
                f"{'.'.join(path)}: add {what}. eksctl looks this up in AWS, and the import doesn't."
            )


def _by_zone(tier: Field, subnets: Subnets) -> dict[str, str]:
    by_zone: dict[str, str] = {}
    for name, subnet in tier.entries().items():
        is_zone = _ZONE.fullmatch(name) or PLACEHOLDER.search(name)
        id, zone = subnet["id"].text(), subnet["az"].text() or (name if is_zone else None)
        # Beside an id, eksctl only compares the range with the subnet's.
        subnet["cidr"].accept()
        if not id:
            subnet.refuse(
                "eksmith needs the subnet's id, and doesn't look it up in AWS; add `id` and import again"
            )
            continue
        subnets.ids[name] = id
        if not zone:
            subnet.refuse(
                "eksmith needs the subnet's zone, and doesn't look it up in AWS; add `az` and import again"
            )
            continue
        subnets.zones[id] = zone
        if by_zone.setdefault(zone, id) != id:
            subnet.refuse(
                f"`network.existing` has one private and one public subnet in {zone}; put the ids of others "
                "in a node group's `subnets`"
            )
    return by_zone


def _control_plane(source: Source, section: Field, subnets: Subnets) -> None:
    groups = [section["securityGroup"].text(), *section["controlPlaneSecurityGroupIDs"].texts()]
    source.put("cluster", security_groups=list(dict.fromkeys(filter(None, groups))))
    if section["securityGroup"]:
        refuse_all(section, {"extraCIDRs": "eksctl ignores this when the file sets vpc.securityGroup"})
    else:
        source.put("cluster", private_access_cidrs=section["extraCIDRs"].texts())
    chosen = section["controlPlaneSubnetIDs"]
    by_zone = {subnets.zones.get(id): id for id in chosen.texts()}
    if None in by_zone or len(by_zone) < len(chosen.items()):
        chosen.refuse(
            "eksmith needs the zone of each of these subnets, and one subnet in each zone; write them in "
            "`network.existing.intra_subnets`"
        )
    else:
        source.put("network", "existing", intra_subnets=by_zone)
    if section["controlPlaneOnPrivateSubnets"].boolean() is False:
        source.result.note(
            "vpc.controlPlaneOnPrivateSubnets: eksmith always puts the control plane in private subnets."
        )


def _endpoints(source: Source, section: Field) -> None:
    endpoints, ranges = section["clusterEndpoints"], section["publicAccessCIDRs"]
    if endpoints["privateAccess"]:
        only(
            endpoints["privateAccess"],
            True,
            "the private endpoint is always on, because nodes join through it",
        )
    if endpoints["publicAccess"].boolean() is False:
        source.result.section("cluster")["public_access_cidrs"] = []
        refuse_all(
            section,
            {"publicAccessCIDRs": "this has no effect, because the file turns the public endpoint off"},
        )
    else:
        # eksctl's default is the whole internet. That is left for the user to write.
        source.put("cluster", public_access_cidrs=ranges.texts())


def _private_cluster(source: Source) -> None:
    section = source.at("privateCluster")
    if not is_enabled(section):
        return
    source.result.section("cluster")["public_access_cidrs"] = []
    source.put("network", nat="none")
    skips = section["skipEndpointCreation"].boolean()
    if not any(
        value_at(each, ("network", "existing")) for each in (source.result.settings, source.result.into)
    ):
        source.put("network", endpoints=section["additionalEndpointServices"].texts())
        if skips:
            section["skipEndpointCreation"].refuse(
                "eksmith always creates the VPC endpoints in a new VPC that has no NAT gateway"
            )
        return
    if not skips:
        section.refuse("eksmith doesn't create VPC endpoints in an existing VPC; create them yourself")
    source.result.to_do.append(
        "network.existing.endpoints: list the services for which the VPC already has VPC endpoints."
    )


def defaults(source: Source) -> None:
    network, cluster = source.result.section("network"), source.result.section("cluster")
    cidr = network.setdefault("cidr", DEFAULT_CIDR)
    # EKS's own choice, which it makes so as to stay clear of the VPC.
    if cidr and not cidr.startswith("10.") and "ip_family" not in cluster:
        cluster.setdefault("service_cidr", "10.100.0.0/16")
    if "existing" not in network and "zones" not in network and _ZONE.fullmatch(f"{source.region}a"):
        source.put("network", zones=_zones(source))
        source.result.comments["network", "zones"] = "chosen by eksmith; eksctl picks zones at random"


def _zones(source: Source) -> list[str]:
    region = source.region
    used = [zone for group in source.written("node_groups").values() for zone in group.get("zones", [])]
    if region == "us-west-1":  # it has two zones, whose letters differ between accounts
        return sorted(set(used)) or default_zones(region)
    usual = [region + letter for letter in _ZONE_LETTERS.get(region, "abc")]
    return sorted(list(dict.fromkeys([*used, *usual]))[: max(len(usual), len(set(used)))])
