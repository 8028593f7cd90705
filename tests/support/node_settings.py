"""Short ways to write the settings of one group, class or pool."""

AMI = "ami-0123456789abcdef0"


def group(**settings):
    return {"node_groups": {"system": settings}}


def self_managed(**settings):
    return group(type="self_managed", **settings)


def node_class(**settings):
    return {"karpenter": {"node_classes": {"default": settings}}}


def pool(**settings):
    return {"karpenter": {"node_pools": {"default": settings}}}


def pool_of(os="al2023", **settings):
    return {"karpenter": {"node_classes": {"default": {"os": os}}, "node_pools": {"default": settings}}}


def kubernetes(version):
    return {"cluster": {"version": version}}


def taint(key, effect="NoSchedule", **more):
    return {"key": key, "effect": effect, **more}


def numbered(count, value="v"):
    return {f"k{number}": value for number in range(count)}


def need(key, operator, *values, **more):
    return {"key": key, "operator": operator, "values": list(values), **more}


def asks(*requirements, **more):
    return pool(requirements=list(requirements), **more)
