"""External Secrets Operator, held to the secrets that its section names."""

from constructs_lib.catalog.entries import (
    CRITICAL_ADDONS_TOLERATION,
    LINUX_NODES,
    ControllerEntry,
    Deployment,
    Target,
    chart_labels,
)
from constructs_lib.config.controllers import ExternalSecretsConfig
from constructs_lib.config.values import Values
from constructs_lib.policies.document import Statement, allow

_NAME = "external-secrets"
_SECRET_READS = ("DescribeSecret", "GetResourcePolicy", "GetSecretValue", "ListSecretVersionIds")
_PARAMETER_READS = ("GetParameter", "GetParameters", "GetParametersByPath")
_STORES = {
    "secretsmanager": ("secrets-manager", "SecretsManager"),
    "ssm": ("parameter-store", "ParameterStore"),
}
"""The name of each service's ClusterSecretStore, and the operator's word for the service."""


def _services(config: ExternalSecretsConfig) -> list[str]:
    if not config.parameters:
        return ["secretsmanager"]
    return ["secretsmanager", "ssm"] if config.secrets else ["ssm"]


def _secret_arn(name: str, target: Target) -> str:
    if name.startswith("arn:"):
        return name
    # Secrets Manager ends each ARN with six random characters.
    pattern = name if name.endswith("*") else f"{name}-??????"
    return f"arn:{target.partition}:secretsmanager:{target.region}:{target.account_id}:secret:{pattern}"


def _parameter_arn(name: str, target: Target) -> str:
    if name.startswith("arn:"):
        return name
    return f"arn:{target.partition}:ssm:{target.region}:{target.account_id}:parameter/{name.lstrip('/')}"


def _statements(config: ExternalSecretsConfig, target: Target) -> list[Statement]:
    statements = []
    if "secretsmanager" in _services(config):
        arns = {_secret_arn(name, target) for name in config.secrets or [f"{target.cluster_name}/*"]}
        statements.append(
            allow("ReadSecrets", [f"secretsmanager:{each}" for each in _SECRET_READS], sorted(arns))
        )
    if config.parameters:
        arns = {_parameter_arn(name, target) for name in config.parameters}
        statements.append(allow("ReadParameters", [f"ssm:{each}" for each in _PARAMETER_READS], sorted(arns)))
    if config.kms_keys:
        through = [f"{service}.*" for service in _services(config)]
        keys = sorted(set(config.kms_keys))
        statements.append(
            allow("Decrypt", ["kms:Decrypt"], keys, {"StringLike": {"kms:ViaService": through}})
        )
    return statements


def _stores(config: ExternalSecretsConfig, target: Target) -> list[Values]:
    """With no `auth`, a store uses the controller's role."""
    return [
        {
            "apiVersion": "external-secrets.io/v1",
            "kind": "ClusterSecretStore",
            "metadata": {"name": name},
            "spec": {"provider": {"aws": {"service": service, "region": target.region}}},
        }
        for name, service in (_STORES[each] for each in _services(config))
    ]


ENTRY = ControllerEntry(
    key="external_secrets",
    section=ExternalSecretsConfig,
    name=_NAME,
    namespace=_NAME,
    deployment=Deployment(title="External Secrets", labels=chart_labels(_NAME)),
    other_deployments=tuple(
        Deployment(
            title=f"External Secrets' {part}",
            labels=chart_labels(f"{_NAME}-{part}", _NAME),
            values_path=(key,),
        )
        for key, part in (("webhook", "webhook"), ("certController", "cert-controller"))
    ),
    image_path=("global", "repository"),
    endpoints=lambda config: dict.fromkeys(_services(config), "External Secrets"),
    default_values={
        "global": {"tolerations": [CRITICAL_ADDONS_TOLERATION], "nodeSelector": LINUX_NODES},
        # On Fargate, the kubelet has the chart's port, 10250.
        "webhook": {"port": 10270},
        # Or an uninstall would delete every ExternalSecret, and with each its Secret.
        "crds": {"annotations": {"helm.sh/resource-policy": "keep"}},
    },
    fixed_values={"serviceAccount": {"name": _NAME}},
    statements=_statements,
    objects=_stores,
)
