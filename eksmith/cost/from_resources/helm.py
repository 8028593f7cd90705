"""What a Helm release bills for. Each Karpenter NodePool and EC2NodeClass is a release of its own."""

import re
from collections.abc import Iterator
from typing import Any

from eksmith.cost import not_priced
from eksmith.cost.billable import Billable
from eksmith.cost.from_resources.planned import KNOWN_AFTER_DEPLOY, Planned, text_like
from eksmith.cost.pools import pool_of
from eksmith.plan.model import value_at
from eksmith.plan.values.manifests import object_of

_FREE_RELEASES = re.compile(
    r"controller_|karpenter_|cluster_autoscaler$"
    r"|object_(clusterissuer|clustersecretstore|eniconfig|ingressclass|namespace|resourcequota|serviceaccount|storageclass)-"
)
"""The logical ids of the releases that create nothing in AWS that has a price."""


def helm_release(planned: Planned) -> Iterator[Billable]:
    manifest = _karpenter_object(planned)
    if manifest.get("kind") == "NodePool":
        wanted = ("EC2NodeClass", value_at(manifest, "spec.template.spec.nodeClassRef.name"))
        others = (_karpenter_object(each) for each in planned.others("helm_release", planned.stack))
        node_class = next(
            (each for each in others if (each.get("kind"), value_at(each, "metadata.name")) == wanted), {}
        )
        name = text_like(value_at(manifest, "metadata.name"), r"[a-z0-9.-]+") or planned.resource.logical_id
        yield pool_of(planned.stack, name, manifest.get("spec"), node_class.get("spec"))
    elif str(planned["chart"]).endswith("aws-load-balancer-controller"):  # In private ECR, it is a URL.
        yield not_priced.LOAD_BALANCERS
    elif str(planned["name"]).startswith("node-pool-"):
        yield planned.not_priced(KNOWN_AFTER_DEPLOY)
    elif not (
        str(planned["name"]).startswith("node-class-") or _FREE_RELEASES.match(planned.resource.logical_id)
    ):
        yield not_priced.APPLICATIONS


def _karpenter_object(release: Planned) -> dict[str, Any]:
    """Empty for any other release."""
    is_karpenters = str(release["name"]).startswith(("node-pool-", "node-class-"))
    return (is_karpenters and object_of(release["values"])) or {}
