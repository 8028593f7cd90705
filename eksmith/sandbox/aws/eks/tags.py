"""Tags on every kind of EKS resource."""

from collections.abc import Iterator

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers
from eksmith.sandbox.aws.eks.store import clusters_in_region

_MAX_TAGS = 50


def requested_tags(call: Call, error_code: str = "InvalidParameterException") -> dict[str, str]:
    tags = dict(call.params.get("tags", {}))
    for key in tags:
        if key.lower().startswith("aws:"):
            raise AwsError(error_code, f"The tag key {key} starts with aws:, which is reserved.")
    return tags


def tag_resource(call: Call) -> Document:
    resource = _find(call)
    tags = resource["tags"] | requested_tags(call, "BadRequestException")
    if len(tags) > _MAX_TAGS:
        raise AwsError("BadRequestException", f"A resource can have at most {_MAX_TAGS} tags.")
    resource["tags"] = tags
    return {}


def untag_resource(call: Call) -> Document:
    tags = _find(call)["tags"]
    for key in call.params["tagKeys"]:
        tags.pop(key, None)
    return {}


def list_tags(call: Call) -> Document:
    return {"tags": _find(call)["tags"]}


def _find(call: Call) -> Document:
    for arn, resource in _resources(call):
        if arn == call.params["resourceArn"]:
            return resource
    raise AwsError("NotFoundException", f"There is no resource {call.params['resourceArn']}.")


def _resources(call: Call) -> Iterator[tuple[str, Document]]:
    for cluster in clusters_in_region(call):
        yield cluster.arn, cluster.description
        for arn_key, collection in {
            "accessEntryArn": cluster.access_entries,
            "addonArn": cluster.addons,
            "associationArn": cluster.pod_identities,
            "fargateProfileArn": cluster.fargate_profiles,
            "identityProviderConfigArn": cluster.identity_providers,
            "nodegroupArn": cluster.node_groups,
        }.items():
            for resource in collection.values():
                yield resource[arn_key], resource


HANDLERS: Handlers = {
    "TagResource": tag_resource,
    "UntagResource": untag_resource,
    "ListTagsForResource": list_tags,
}
