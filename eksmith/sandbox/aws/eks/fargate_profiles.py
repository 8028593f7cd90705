"""Fargate profiles."""

from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks import automatic_access, references
from eksmith.sandbox.aws.eks.errors import invalid_parameter
from eksmith.sandbox.aws.eks.store import find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags

_MAX_SELECTORS = _MAX_LABELS = 5


def create_profile(call: Call) -> Document:
    cluster, params = find_cluster(call), call.params
    name, role_arn = params["fargateProfileName"], params["podExecutionRoleArn"]
    cluster.fargate_profiles.require_absent(name)
    references.check_role(call, role_arn, "eks-fargate-pods")
    _check_selectors(params.get("selectors", []))
    subnet_ids = params.get("subnets") or cluster.vpc_config["subnetIds"]
    for subnet in references.find_subnets(call, subnet_ids, cluster.vpc_config["vpcId"]):
        if references.is_public(call, subnet):
            raise invalid_parameter(f"Fargate needs private subnets, and {subnet.id} is public.")
    profile: Document = call.pick("clusterName", "fargateProfileName", "podExecutionRoleArn", "selectors") | {
        "fargateProfileArn": cluster.child_arn("fargateprofile", name),
        "subnets": subnet_ids,
        "createdAt": utcnow(),
        "status": "ACTIVE",
        "health": {"issues": []},
        "tags": requested_tags(call),
    }
    automatic_access.admit_role(call, cluster, role_arn, "FARGATE_LINUX")
    cluster.fargate_profiles[name] = profile
    return {"fargateProfile": profile}


def describe_profile(call: Call) -> Document:
    return {"fargateProfile": find_cluster(call).fargate_profiles.find(call.params["fargateProfileName"])}


def list_profiles(call: Call) -> Document:
    return {"fargateProfileNames": sorted(find_cluster(call).fargate_profiles)}


def delete_profile(call: Call) -> Document:
    cluster = find_cluster(call)
    profile = cluster.fargate_profiles.find(call.params["fargateProfileName"])
    del cluster.fargate_profiles[profile["fargateProfileName"]]
    automatic_access.release_role(call, cluster, profile["podExecutionRoleArn"])
    return {"fargateProfile": profile | {"status": "DELETING"}}


def _check_selectors(selectors: list[Document]) -> None:
    if not 1 <= len(selectors) <= _MAX_SELECTORS:
        raise invalid_parameter(f"A Fargate profile must have from 1 to {_MAX_SELECTORS} selectors.")
    for selector in selectors:
        if not selector.get("namespace") or len(selector.get("labels", {})) > _MAX_LABELS:
            raise invalid_parameter(
                f"A selector needs a namespace, and can have at most {_MAX_LABELS} labels."
            )


HANDLERS: Handlers = {
    "CreateFargateProfile": create_profile,
    "DescribeFargateProfile": describe_profile,
    "ListFargateProfiles": list_profiles,
    "DeleteFargateProfile": delete_profile,
}
