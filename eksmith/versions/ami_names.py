"""The names of EKS-optimized AMIs, and the versions in them."""

import re
from collections.abc import Iterable

from constructs_lib.node_os import NodeOs
from eksmith.doctor.reader import Reader


def image_names(reader: Reader, ids: Iterable[str]) -> dict[str, str]:
    """By id. It uses a filter, because asking by id fails if one of the AMIs has been deregistered."""
    if not (wanted := sorted(set(ids))):
        return {}
    filters = [{"Name": "image-id", "Values": wanted}]
    images = reader.every("ec2", "describe_images", "Images", Filters=filters, IncludeDeprecated=True)
    return {image["ImageId"]: image.get("Name", "") for image in images}


def release_in(system: NodeOs, text: str) -> str | None:
    """The release as `ami_version` spells it, from an AMI's name or a `release_version` such as 1.36.2-20260714."""
    if not system.amis.can_be_pinned:  # its releases have only a date
        dated = re.search(r"\d{4}\.\d\d\.\d\d", text)
        return dated[0] if dated else None
    for word in text.split("-"):
        if re.fullmatch(system.amis.release_pattern, release := f"v{word.removeprefix('v')}"):
            return release
    return None


def kubernetes_version_in(name: str) -> str | None:
    found = re.search(r"-(1\.\d+)-", name)
    return found[1] if found else None
