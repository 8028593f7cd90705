"""What the load balancer controller deletes during a destroy of the `apps` stack, which therefore blocks nothing."""

from typing import Any

from constructs_lib.config import PlatformConfig
from eksmith.aws import ApiUnavailableError
from eksmith.doctor.controllers import LOAD_BALANCER
from eksmith.doctor.facts import Facts
from eksmith.doctor.workloads import INGRESSES, SERVICES, name_of

_GATEWAYS = "/apis/gateway.networking.k8s.io/v1/gateways"
_GROUP_FINALIZER = "group.ingress.k8s.aws/"
STACK_TAGS = {
    "ingress.k8s.aws/resources": "ingress.k8s.aws/stack",
    "service.k8s.aws/resources": "service.k8s.aws/stack",
    "gateway.k8s.aws/alb": "gateway.k8s.aws.alb/stack",
    "gateway.k8s.aws/nlb": "gateway.k8s.aws.nlb/stack",
}
"""By the controller's finalizer on an object, the tag that names that object on its load balancer."""


def served_stacks(facts: Facts) -> set[tuple[str, str]]:
    """The tags by which the controller marks what it made for objects that still exist.

    Empty unless eksmith's controller can be seen to run: nothing else would delete those things.
    """
    try:
        if not (
            facts.config
            and facts.config.controllers.load_balancer.enabled
            and LOAD_BALANCER.is_running(facts)
        ):
            return set()
        found = [each for path in (INGRESSES, SERVICES, _GATEWAYS) for each in facts.read.resources(path)]
    except ApiUnavailableError:
        return set()
    return {tag for each in found for tag in _stack_tags(each)}


def _stack_tags(found: Any) -> list[tuple[str, str]]:
    finalizers = found["metadata"].get("finalizers", [])
    groups = [each.removeprefix(_GROUP_FINALIZER) for each in finalizers if each.startswith(_GROUP_FINALIZER)]
    own = [(STACK_TAGS[each], name_of(found)) for each in finalizers if each in STACK_TAGS]
    return [*own, *(("ingress.k8s.aws/stack", group) for group in groups)]


def is_torn_down(tags: dict[str, str], config: PlatformConfig, served: set[tuple[str, str]]) -> bool:
    if not served or tags.get("elbv2.k8s.aws/cluster") != config.name:
        return False
    # The load balancers share one security group, which goes with the last of them.
    return tags.get("elbv2.k8s.aws/resource") == "backend-sg" or not served.isdisjoint(tags.items())
