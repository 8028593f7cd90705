"""Auto Scaling: instance refreshes, which moto lacks. They succeed at once and replace no instance."""

import uuid
from typing import Any
from weakref import WeakKeyDictionary

from moto.autoscaling.models import autoscaling_backends
from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers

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
}
