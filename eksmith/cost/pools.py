"""A Karpenter pool, from the specs of its NodePool and its EC2NodeClass."""

import math
from typing import Any

from pydantic import ValidationError

from constructs_lib.config.karpenter import NodePoolConfig, RequirementConfig
from constructs_lib.config.requirements import CAPACITY_TYPE, OPERATING_SYSTEM
from constructs_lib.facts.instance_types import known_instance_types
from constructs_lib.facts.quantities import amount_of
from constructs_lib.rules.karpenter.requirement_conflicts import may_have_label, usable_types
from eksmith.cost.billable import Machine, NotPriced, Pool, Volume
from eksmith.plan.model import listed, value_at

_TENANCY = "karpenter.k8s.aws/instance-tenancy"


def pool_of(stack: str, name: str, spec: Any, class_spec: Any) -> Pool | NotPriced:
    title, inputs = f"Karpenter pool {name}", repr(spec)
    try:
        requirements = [
            RequirementConfig(key=each["key"], operator=each["operator"], values=each.get("values") or [])
            for each in listed(value_at(spec, "template.spec.requirements"))
        ]
    except (ValidationError, KeyError, TypeError):
        return NotPriced(title, "eksmith can't read its requirements", inputs)
    pool = NodePoolConfig.model_construct(
        requirements=requirements, default_requirements=False, capacity_types=[]
    )
    if not may_have_label(pool, _TENANCY, "default"):
        return NotPriced(title, "it uses dedicated instances, and eksmith doesn't have their prices", inputs)
    disks = [value_at(each, "ebs") for each in listed(value_at(class_spec, "blockDeviceMappings"))]
    replicas = amount_of(value_at(spec, "replicas"))
    return Pool(
        stack=stack,
        name=title,
        instance_types=tuple(usable_types(pool, known_instance_types())),
        machine=Machine(
            tuple(map(_volume, disks or [None])),
            is_public=value_at(class_spec, "associatePublicIPAddress") is True,
            is_windows=not may_have_label(pool, OPERATING_SYSTEM, "linux"),
            has_detailed_monitoring=value_at(class_spec, "detailedMonitoring") is True,
        ),
        cpu_limit=amount_of(value_at(spec, "limits.cpu")),
        memory_limit=amount_of(value_at(spec, "limits.memory")),
        node_limit=amount_of(value_at(spec, "limits.nodes")),
        replicas=None if replicas is None else int(replicas),
        allows_on_demand=any(may_have_label(pool, CAPACITY_TYPE, kind) for kind in ("on-demand", "reserved")),
    )


def _volume(ebs: Any) -> Volume:
    size = amount_of(value_at(ebs, "volumeSize"))
    return Volume(
        str(value_at(ebs, "volumeType") or "gp2"),
        size and math.ceil(size / 2**30),
        amount_of(value_at(ebs, "iops")),
        amount_of(value_at(ebs, "throughput")),
    )
