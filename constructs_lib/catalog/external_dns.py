"""ExternalDNS: as a community add-on of EKS, and as a controller that is held to its zones."""

from constructs_lib.catalog.entries import (
    CRITICAL_ADDONS_TOLERATION,
    LINUX_NODES,
    AddonEntry,
    ControllerEntry,
    Deployment,
    Permissions,
    Target,
    chart_labels,
)
from constructs_lib.config.controllers import ExternalDnsConfig
from constructs_lib.config.values import Values
from constructs_lib.facts.arns import hosted_zone_arns
from constructs_lib.policies.document import Statement, allow

_NAME = "external-dns"
_NO_ZONE = "none"
"""A filter that no zone's id matches. An empty one would match them all."""


def _values(config: ExternalDnsConfig, target: Target) -> Values:
    values: Values = {"txtOwnerId": target.cluster_name}
    if not config.uses_route53:
        return values
    values["env"] = [{"name": "AWS_DEFAULT_REGION", "value": target.region}]
    arguments: Values = {"zone-id-filter": [*sorted(set(config.hosted_zones or [_NO_ZONE]))]}
    if target.partition == "aws-us-gov":
        # It has no alias records for load balancers, and a CNAME can't share its name with a TXT record.
        arguments["aws-prefer-cname"] = True
        values["txtPrefix"] = "owner."
    return values | {"extraArgs": arguments}


def _statements(config: ExternalDnsConfig, target: Target) -> list[Statement]:
    if not config.uses_route53:
        return []
    actions = ["ChangeResourceRecordSets", "ListResourceRecordSets", "ListTagsForResources"]
    statements = [allow("FindZones", ["route53:ListHostedZones"], ["*"])]
    if zones := hosted_zone_arns(config.hosted_zones, target.partition):
        statements.append(allow("ChangeRecords", [f"route53:{action}" for action in actions], zones))
    return statements


ENTRY = AddonEntry(
    name=_NAME,
    namespace=_NAME,
    permissions=Permissions(
        service_account=_NAME,
        hint="route53:ChangeResourceRecordSets and route53:List* for your hosted zones",
    ),
)
CONTROLLER = ControllerEntry(
    key="external_dns",
    section=ExternalDnsConfig,
    name=_NAME,
    namespace=_NAME,
    has_crds_folder=True,
    deployment=Deployment(title="ExternalDNS", labels=chart_labels(_NAME)),
    image_path=("image", "repository"),
    endpoints=lambda config: {"route53": "ExternalDNS"} if config.uses_route53 else {},
    default_values={
        "tolerations": [CRITICAL_ADDONS_TOLERATION],
        "nodeSelector": LINUX_NODES,
        "provider": {"name": "aws"},
        # It deletes only records that it owns. A record left behind could point at someone else's address.
        "policy": "sync",
    },
    fixed_values={"serviceAccount": {"name": _NAME}},
    own_values=_values,
    statements=_statements,
    may_repeat=True,
)
