"""Reading the aws-auth ConfigMap, and editing it as EKS does for a node group."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eksmith.sandbox.kubernetes.client import KubernetesClient, KubernetesError
from eksmith.sandbox.kubernetes.principals import without_role_path

_CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps"
AWS_AUTH_PATH = f"{_CONFIG_MAPS}/aws-auth"


def parse(data: Mapping[str, str], key: str) -> list[Any]:
    """One of the ConfigMap's lists. As on EKS, a malformed one maps nobody."""
    try:
        items = YAML(typ="safe", pure=True).load(data.get(key, ""))
    except YAMLError:
        return []
    return items if isinstance(items, list) else []


class AwsAuth:
    def __init__(self, client: KubernetesClient) -> None:
        self._client = client

    def read(self) -> dict[str, str]:
        return dict((self._client.find(AWS_AUTH_PATH) or {}).get("data") or {})

    def map_role(self, role_arn: str, username: str, groups: Sequence[str]) -> None:
        mapping = {"groups": list(groups), "rolearn": without_role_path(role_arn), "username": username}
        self._edit(lambda roles: roles if any(_maps(role, role_arn) for role in roles) else [*roles, mapping])

    def unmap_role(self, role_arn: str) -> None:
        self._edit(lambda roles: [role for role in roles if not _maps(role, role_arn)])

    def _edit(self, change: Callable[[list[Any]], list[Any]]) -> None:
        while True:
            current = self._client.find(AWS_AUTH_PATH)
            data = (current or {}).get("data") or {}
            roles = parse(data, "mapRoles")
            if (changed := change(roles)) == roles:
                return
            text = io.StringIO()
            YAML().dump(changed, text)
            data = {**data, "mapRoles": text.getvalue()}
            try:
                if current:
                    self._client.request("PUT", AWS_AUTH_PATH, {**current, "data": data})
                else:
                    self._client.request(
                        "POST", _CONFIG_MAPS, {"metadata": {"name": "aws-auth"}, "data": data}
                    )
                return
            except KubernetesError as error:
                # 409: someone else wrote first, so start again from what they wrote.
                if error.status != 409:
                    raise


def _maps(role: Any, role_arn: str) -> bool:
    return isinstance(role, dict) and role.get("rolearn") == without_role_path(role_arn)
