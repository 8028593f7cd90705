"""Whether the cluster has the versions that its file asks for. Until it has, the next step must wait.

For nodes, this reads what new ones would be launched from. `Live` reads what the running ones were launched from.
"""

from collections.abc import Iterator

from constructs_lib.config import PlatformConfig
from constructs_lib.facts.versions import minor
from constructs_lib.names import fit
from constructs_lib.node_kinds import MANAGED, SELF_MANAGED
from eksmith.doctor import launch_settings
from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.results import Result, Status
from eksmith.doctor.run_checks import run_checks
from eksmith.upgrade.checks.karpenter import running_versions
from eksmith.versions import Choice, Component, Kind, Live, components, is_newer
from eksmith.versions.ami_names import image_names, kubernetes_version_in

CODE = "last-step"


def compare(facts: Facts, config: PlatformConfig) -> tuple[list[str], list[Result]]:
    """What isn't deployed yet, and the check's results. A deploy that is due is normal, so it is never a problem."""
    parts = {f"{each.kind} {each.name}": each for each in components(config)}
    undeployed: list[str] = []

    def judge(facts: Facts, key: str) -> list[Fault]:
        part = parts[key]
        is_group = part.kind is Kind.NODE_GROUP
        undeployed.extend(_group_differences(facts, config, part) if is_group else _differences(facts, part))
        return []

    results = run_checks(facts, [Check(CODE, "the file's versions are deployed", lambda _: parts, judge)])
    return undeployed, [each for each in results if not (undeployed and each.status is Status.OK)]


def _differences(facts: Facts, part: Component) -> Iterator[str]:
    if not part.version or (deployed := _deployed_versions(facts, part)) is None:
        return
    if not deployed:
        yield f"{part.key} is {part.version}, and {part.name} isn't in the cluster."
    for version in deployed:
        if version == "latest" or is_newer(part.version, version):
            yield f"{part.key} is {part.version}, and the cluster has {version}."


def _deployed_versions(facts: Facts, part: Component) -> list[str] | None:
    """None for a component that no step changes."""
    if part.kind in (Kind.CONTROL_PLANE, Kind.ADDON):
        return Live(facts.read, facts.name).read(part)
    if part.kind is Kind.KARPENTER:
        return running_versions(facts)
    if part.kind is Kind.NODE_CLASS:
        if (node_class := facts.node_classes.get(part.name)) is None:
            return []
        terms = node_class["spec"].get("amiSelectorTerms", [])
        return [each["alias"].partition("@")[2] for each in terms if "alias" in each] or None
    return None


def _group_differences(facts: Facts, config: PlatformConfig, group: Component) -> Iterator[str]:
    wanted = group.held_at or config.cluster.version
    managed = [
        each for each in facts.node_groups if facts.configured_group(each["nodegroupName"]) == group.name
    ]
    if any(each["status"] in ("CREATING", "UPDATING") for each in managed):
        yield f"EKS is still creating or replacing the nodes of the node group {group.name}."
    elif group.choice is not Choice.CUSTOM:
        # EKS doesn't know the Kubernetes version of an AMI that a launch template names.
        deployed = {each["version"] for each in managed if each.get("amiType") != "CUSTOM"}
        deployed |= {_kubernetes_version(facts, each) for each in _template_images(facts, config, group.name)}
        if not deployed:
            yield f"The node group {group.name} isn't in the cluster."
        for version in sorted(each for each in deployed if minor(each) < minor(wanted)):
            yield f"The node group {group.name} should be at {wanted}, and is at {version}."


def _template_images(facts: Facts, config: PlatformConfig, name: str) -> set[str]:
    """The ids of the AMIs that a node group's launch template names."""
    if config.node_groups[name].type == "managed":
        return {
            each.image_id
            for each in launch_settings.of_managed_groups(facts)
            if each.image_id
            and facts.configured_group(each.origin.removeprefix(f"{MANAGED.launcher} ")) == name
        }
    # One node group's name may start with another's, so the longest prefix decides.
    names_by_prefix = {
        f"{SELF_MANAGED.launcher} {fit(f'{facts.name}-{each}', 200)}-": each for each in config.node_groups
    }
    return {
        each.image_id
        for each in launch_settings.of_auto_scaling_groups(facts)
        if names_by_prefix.get(max(filter(each.origin.startswith, names_by_prefix), key=len, default=""))
        == name
    }


def _kubernetes_version(facts: Facts, image_id: str) -> str:
    if version := kubernetes_version_in(image_names(facts.read, [image_id]).get(image_id, "")):
        return version
    reason = f"the AMI {image_id} is gone, or its name has no Kubernetes version"
    raise CannotTellError(reason, "Run `cdktf deploy '*'`, and then run this again.")
