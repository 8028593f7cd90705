"""What moto's Auto Scaling lacks: instance refreshes, and the tags of the groups that EKS creates.

A refresh succeeds at once and replaces no instance.
"""

import uuid
from typing import Any
from weakref import WeakKeyDictionary

from moto.autoscaling.models import autoscaling_backends
from moto.core.utils import utcnow
from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers
from eksmith.sandbox.aws.eks.store import clusters_in_region

_REFRESHES: WeakKeyDictionary[Any, list[Document]] = WeakKeyDictionary()


def start_instance_refresh(call: Call) -> Document:
    refresh = call.pick("AutoScalingGroupName", "Preferences", "DesiredConfiguration", "Strategy") | {
        "InstanceRefreshId": str(uuid.uuid4()),
        "Status": "Successful",
        "StartTime": utcnow(),
        "EndTime": utcnow(),
        "PercentageComplete": 100,
        "InstancesToUpdate": 0,
    }
    _REFRESHES.setdefault(_group(call), []).insert(0, refresh)
    return refresh


def describe_instance_refreshes(call: Call) -> Document:
    wanted = call.params.get("InstanceRefreshIds")
    refreshes = _REFRESHES.get(_group(call), [])
    return {"InstanceRefreshes": [r for r in refreshes if not wanted or r["InstanceRefreshId"] in wanted]}


def cancel_instance_refresh(call: Call) -> Document:
    raise AwsError("ActiveInstanceRefreshNotFound", f"{_group(call).name} has no refresh in progress.")


def create_or_update_tags(call: Call) -> Document | Response:
    of_eks, tags = _tags_of_node_groups(call), call.params["Tags"]
    if not all(tag.get("ResourceId") in of_eks for tag in tags):
        return call.forward()
    for tag in tags:
        of_eks[tag["ResourceId"]][tag["Key"]] = tag
    return {}


def delete_tags(call: Call) -> Document | Response:
    of_eks, tags = _tags_of_node_groups(call), call.params["Tags"]
    if not all(tag.get("ResourceId") in of_eks for tag in tags):
        return call.forward()
    for tag in tags:
        of_eks[tag["ResourceId"]].pop(tag["Key"], None)
    return {}


def describe_tags(call: Call) -> Document | Response:
    """A node group's tags are found only by a filter on its Auto Scaling group, and optionally on the key."""
    of_eks = _tags_of_node_groups(call)
    filters = {each["Name"]: each["Values"] for each in call.params.get("Filters", [])}
    names = filters.get("auto-scaling-group", [])
    if not (names and set(names) <= of_eks.keys()):
        return call.forward()
    tags = (tag for name in names for tag in of_eks[name].values())
    return {"Tags": [tag for tag in tags if "key" not in filters or tag["Key"] in filters["key"]]}


def _tags_of_node_groups(call: Call) -> dict[str, dict[str, Document]]:
    return {name: tags for each in clusters_in_region(call) for name, tags in each.scaling_group_tags.items()}


def _group(call: Call) -> Any:
    name = call.params["AutoScalingGroupName"]
    group = autoscaling_backends[call.account][call.region].autoscaling_groups.get(name)
    if group is None:
        raise AwsError("ValidationError", f"Auto Scaling group {name} not found.")
    return group


HANDLERS: Handlers = {
    "StartInstanceRefresh": start_instance_refresh,
    "DescribeInstanceRefreshes": describe_instance_refreshes,
    "CancelInstanceRefresh": cancel_instance_refresh,
    "CreateOrUpdateTags": create_or_update_tags,
    "DeleteTags": delete_tags,
    "DescribeTags": describe_tags,
}
