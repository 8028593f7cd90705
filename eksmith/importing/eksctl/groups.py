"""Node groups, managed and self-managed."""

from constructs_lib.facts.instance_types import hardware_of
from constructs_lib.node_os import SYSTEMS
from eksmith.importing.eksctl import boot, bundles, machines, overrides, scaling, selector
from eksmith.importing.eksctl.network import Subnets
from eksmith.importing.eksctl.source import Settings, Source, only, refuse_all, unless
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_UNSUPPORTED = {
    "launchTemplate": (
        "eksmith always creates its own launch template; copy the settings of this launch template to the "
        "node group's keys"
    ),
    "localZones": "eksmith doesn't create subnets in Local Zones",
    "outpostARN": "eksmith doesn't support Outposts",
    "efaEnabled": "eksmith doesn't support the Elastic Fabric Adapter (EFA)",
}


def node_groups(source: Source, subnets: Subnets) -> None:
    for key, is_managed in (("managedNodeGroups", True), ("nodeGroups", False)):
        for group in source.items(key):
            if source.is_new("node_groups", group):
                source.add(
                    "node_groups", group["name"], _group(source, group, subnets, is_managed=is_managed)
                )
    groups = source.written("node_groups").values()
    if groups:
        source.result.note(
            "Nodes don't get eksctl's labels, such as alpha.eksctl.io/nodegroup-name. If your pods select "
            "on one, add it to the node group's `labels`."
        )
    if any(map(_needs_device_plugin, groups)):
        source.put("controllers", nvidia_device_plugin=True)
    for group in source.items("nodeGroups"):
        _autoscaler_tags(source, group)


def _group(source: Source, group: Field, subnets: Subnets, *, is_managed: bool) -> Settings:
    refuse_all(group, _UNSUPPORTED)
    image = machines.image(group)
    system = image.get("os") or "al2023"
    is_private = bool(group["privateNetworking"].boolean())
    types = _instance_types(source, group, is_managed=is_managed)
    overrides.add(source, group, types, is_managed=is_managed)
    for key in ("withShared", "withLocal"):
        if group["securityGroups"][key]:
            only(
                group["securityGroups"][key],
                True,
                "eksmith always puts nodes in the cluster's security groups",
            )
    limits = group["updateConfig"]
    return given(
        {
            "type": None if is_managed else "self_managed",
            **image,
            "instance_types": types,
            **scaling.sizes(group),
            "max_unavailable": limits["maxUnavailable"].integer(),
            "max_unavailable_percentage": limits["maxUnavailablePercentage"].integer(),
            **(scaling.managed(group) if is_managed else scaling.self_managed(group)),
            "subnets": subnets.ids_of(group["subnets"]) or (None if is_private else "public"),
            "zones": group["availabilityZones"].texts(),
            **machines.disks(source, group, system),
            "metadata": machines.metadata(source, group),
            "labels": group["labels"].text_map(),
            "taints": _taints(group["taints"]),
            "tags": group["tags"].text_map() | _name_tag(source, group),
            **bundles.role(source, group["iam"]),
            "security_groups": group["securityGroups"]["attachIDs"].texts(),
            "ssh": machines.ssh(source, group["ssh"], is_private=is_private),
            "placement": given({"group": group["placement"]["groupName"].text()}),
            "capacity_reservation": machines.reservation(group),
            "detailed_monitoring": group["enableDetailedMonitoring"].boolean() or None,
            "kubelet": boot.kubelet(group),
            **boot.user_data(group, system),
        }
    )


def _instance_types(source: Source, group: Field, *, is_managed: bool) -> list[str]:
    many = group["instanceTypes"] if is_managed else group["instancesDistribution"]["instanceTypes"]
    listed, one = many.texts(), unless(group["instanceType"].text(), "mixed")
    if listed and one and [one] != listed:
        group["instanceType"].refuse(
            "the node group also lists its instance types, and those are imported instead"
        )
    types = listed or ([one] if one else [])
    if types:
        refuse_all(
            group,
            {
                "instanceSelector": "the node group also names its instance types, and those are imported instead"
            },
        )
    elif group["instanceSelector"].entries():
        types = selector.instance_types(source, group["instanceSelector"])
    return types or ["m5.large"]


def _taints(section: Field) -> list[Settings]:
    taints: list[tuple[str, ...]]
    if isinstance(section.peek(), dict):  # the older form, `key: value:effect`
        taints = [(key, *text.rpartition(":")[::2]) for key, text in section.text_map().items()]
    else:
        taints = [
            tuple(each[key].text() or "" for key in ("key", "value", "effect")) for each in section.items()
        ]
    return [given({"key": key, "value": value or None, "effect": effect}) for key, value, effect in taints]


def _name_tag(source: Source, group: Field) -> dict[str, str]:
    prefix, name = group["instancePrefix"].text(), group["instanceName"].text()
    usual = f"{source.name}-{group['name'].text()}-Node"
    return {"Name": "-".join(filter(None, [prefix, name or usual]))} if prefix or name else {}


def _autoscaler_tags(source: Source, group: Field) -> None:
    """Adds the tags that your own Cluster Autoscaler needs to find a self-managed node group and scale it from zero."""
    settings = source.written("node_groups", str(group["name"].peek()))
    if not group["propagateASGTags"].boolean() and not group["iam"]["withAddonPolicies"]["autoScaler"].peek():
        return
    if "cluster_autoscaler" in source.result.settings:
        return
    tags: dict[str, str] = {}
    if group["iam"]["withAddonPolicies"]["autoScaler"].peek():
        tags |= {
            "k8s.io/cluster-autoscaler/enabled": "true",
            f"k8s.io/cluster-autoscaler/{source.name}": "owned",
        }
    if group["propagateASGTags"].peek():
        tags |= {
            f"{scaling.NODE_TEMPLATE}/label/{key}": value for key, value in settings.get("labels", {}).items()
        }
        for taint in settings.get("taints", []):
            tags[f"{scaling.NODE_TEMPLATE}/taint/{taint['key']}"] = (
                f"{taint.get('value', '')}:{taint['effect']}"
            )
    settings |= given({"tags": tags | settings.get("tags", {})})


def _needs_device_plugin(group: Settings) -> bool:
    """eksctl installs NVIDIA's for Amazon Linux. Bottlerocket has it built in."""
    found = filter(None, map(hardware_of, group["instance_types"]))
    os = SYSTEMS[group.get("os") or "al2023"]
    lacks_it = os.kubernetes_os == "linux" and "nvidia" not in os.device_plugins
    return lacks_it and any(each.accelerator == "nvidia" for each in found)
