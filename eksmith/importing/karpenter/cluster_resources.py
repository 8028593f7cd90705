"""A node class's IAM role, subnets and security groups. The imported ones belong to the old cluster."""

import re

from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.values import table_at, value_at
from constructs_lib.facts.karpenter_specs import NODE_CLASS
from constructs_lib.rules.karpenter.spec_keys import Settings, fits
from eksmith.importing.fields import Field
from eksmith.importing.karpenter.objects import Original, read_fields
from eksmith.importing.result import Result, given

FIELDS = ("role", "instanceProfile", "subnetSelectorTerms", "securityGroupSelectorTerms")

_FINDS_THE_CLUSTER = re.compile(
    r"karpenter\.sh/discovery(/.*)?|kubernetes\.io/cluster/.+|kubernetes\.io/role/internal-elb"
    r"|aws:eks:cluster-name|alpha\.eksctl\.io/cluster-name|eksctl\.cluster\.k8s\.io/v1alpha1/cluster-name"
)


def role_and_network(node_class: Original, spec: Settings, result: Result) -> Settings:
    """Returns `role`, `subnets` and `security_groups`. Removes `associatePublicIPAddress` from `spec` if `subnets`
    covers it.
    """
    fields = node_class.spec
    subnets = _ids(fields["subnetSelectorTerms"], "subnets", result)
    if not spec.get("associatePublicIPAddress") or not subnets:
        is_public = spec.pop("associatePublicIPAddress", False)
        subnets = ["public"] if is_public else subnets
    if subnets and subnets != ["public"] and _finds_cluster(fields["subnetSelectorTerms"]):
        result.note(
            f"The node class {node_class.name} uses only the subnets that it names by id, and not those "
            "with discovery tags."
        )
    groups = _ids(fields["securityGroupSelectorTerms"], "security_groups", result)
    return given({"role": _role(fields, result), "subnets": subnets, "security_groups": groups})


def _role(spec: Field, result: Result) -> str | None:
    theirs = table_at(result.into, ("karpenter", "existing")).values()
    for field in (spec["role"], spec["instanceProfile"]):
        if not (name := field.text()) or name in theirs:
            continue
        if field.has_placeholder or "karpenter" in name.lower():
            result.note(
                f"Karpenter's nodes get an IAM role that eksmith creates, instead of {name}. If you "
                "attached your own policies to that role, add them to the node class's `policies`."
            )
        elif field.path[-1] == "role" and fits(NodeClassConfig, {"role": name}):
            result.note(
                f"The IAM role {name} must already exist. To have eksmith create a role instead, remove the "
                "node class's `role`."
            )
            return name
        else:
            field.refuse(
                "eksmith creates the instance profile; to keep this profile's IAM role, name it in the "
                "node class's `role`"
            )
    return None


def _is_discovery(term: Field) -> bool:
    data = term.peek()
    tags = table_at(data, ("tags",))
    return bool(tags) and len(data) == 1 and all(map(_FINDS_THE_CLUSTER.fullmatch, tags))


def _finds_cluster(terms: Field) -> bool:
    return any(map(_is_discovery, terms.items()))


def _ids(terms: Field, key: str, result: Result) -> list[str]:
    """Returns the ids that the terms select. They are kept only in an existing VPC, because a new VPC has other ids."""
    is_same_vpc = any(value_at(each, ("network", "existing")) for each in (result.settings, result.into))
    what, ids = key.replace("_", " "), []
    for term in terms.items():
        if _is_discovery(term):
            term.accept()
            result.note(
                "Karpenter's nodes use the cluster's private subnets and node security group, instead of "
                "finding them by discovery tags."
            )
        elif not is_same_vpc:
            term.refuse(
                f"the new VPC has its own {what}, which the nodes will use; to keep these, set "
                f"`network.existing` and put their ids in the node class's `{key}`"
            )
        elif not term["id"]:
            term.refuse(f"eksmith selects {what} only by id; put their ids in the node class's `{key}`")
        elif found := read_fields(
            term["id"], NODE_CLASS["properties"][terms.path[-1]]["items"]["properties"]["id"]
        ):
            ids.append(found)
    return ids
