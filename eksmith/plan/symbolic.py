"""Works out an app's resources from its Terraform JSON alone, with symbols for what only AWS knows.

A resource's symbol changes when one of its create-only attributes does, so a replacement shows in whatever
refers to it, as it would in a real plan.
"""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from eksmith.plan.app import Stack
from eksmith.plan.model import value_at

CREATE_ONLY = {
    "aws_autoscaling_group": "name name_prefix",
    "aws_autoscaling_group_tag": "autoscaling_group_name tag.key",
    "aws_cloudwatch_event_rule": "name",
    "aws_cloudwatch_event_target": "rule target_id",
    "aws_cloudwatch_log_group": "name",
    "aws_default_security_group": "vpc_id",
    "aws_ec2_instance_connect_endpoint": "subnet_id security_group_ids",
    "aws_efs_file_system": "encrypted kms_key_id",
    "aws_efs_mount_target": "file_system_id subnet_id",
    "aws_egress_only_internet_gateway": "vpc_id",
    "aws_eks_access_entry": "cluster_name principal_arn type",
    "aws_eks_access_policy_association": "cluster_name principal_arn policy_arn access_scope",
    "aws_eks_addon": "addon_name cluster_name",
    "aws_eks_cluster": "name role_arn kubernetes_network_config.ip_family"
    " kubernetes_network_config.service_ipv4_cidr",
    "aws_eks_fargate_profile": "cluster_name fargate_profile_name pod_execution_role_arn selector subnet_ids",
    "aws_eks_identity_provider_config": "cluster_name oidc",
    "aws_eks_node_group": "ami_type capacity_type cluster_name instance_types launch_template.id"
    " node_group_name_prefix node_role_arn subnet_ids",
    "aws_eks_pod_identity_association": "cluster_name namespace service_account",
    "aws_flow_log": "iam_role_arn log_destination traffic_type vpc_id",
    "aws_iam_instance_profile": "name",
    "aws_iam_openid_connect_provider": "url",
    "aws_iam_policy": "name",
    "aws_iam_role": "name",
    "aws_iam_role_policy": "name role",
    "aws_iam_role_policy_attachment": "policy_arn role",
    "aws_instance": "subnet_id",
    "aws_kms_alias": "name",
    "aws_kms_grant": "grantee_principal key_id name operations",
    "aws_launch_template": "name_prefix",
    "aws_nat_gateway": "allocation_id subnet_id",
    "aws_placement_group": "name partition_count strategy",
    "aws_route": "destination_cidr_block destination_ipv6_cidr_block route_table_id",
    "aws_route_table": "vpc_id",
    "aws_route_table_association": "subnet_id",
    "aws_s3_bucket": "bucket",
    "aws_security_group": "name_prefix description vpc_id",
    "aws_sqs_queue": "name",
    "aws_ssm_document": "name",
    "aws_ssm_parameter": "name",
    "aws_subnet": "vpc_id cidr_block availability_zone availability_zone_id",
    "aws_vpc": "cidr_block",
    "aws_vpc_endpoint": "vpc_id service_name",
    "aws_vpc_ipv4_cidr_block_association": "vpc_id cidr_block",
    "aws_vpc_peering_connection": "vpc_id peer_vpc_id",
    "aws_vpc_security_group_egress_rule": "security_group_id",
    "aws_vpc_security_group_ingress_rule": "security_group_id",
    "helm_release": "name namespace",
    "kubernetes_cluster_role_binding_v1": "metadata.name role_ref",
    "kubernetes_cluster_role_v1": "metadata.name",
    "kubernetes_storage_class_v1": "metadata.name parameters reclaim_policy storage_provisioner volume_binding_mode",
    "terraform_data": "triggers_replace",
}
"""Of the attributes that eksmith sets, those whose change replaces the resource."""

_NOT_ATTRIBUTES = ("//", "connection", "depends_on", "lifecycle", "provider", "provisioner")
_OUTPUT = r"data\.terraform_remote_state\.([\w-]+)\.outputs\.([\w-]+)"
_REFERENCE = rf"{_OUTPUT}|local\.[\w-]+|(?:data\.)?[a-z0-9]+_\w+\.[\w-]+\.[\w.\[\]]+"
SYMBOL = re.compile(r"<(?:[\w.-]+#)?[0-9a-f]{8}(?: [^<>]+)?>")
_BLOCK = re.compile(r"(?:data\.)?\w+\.[\w-]+")
INTERPOLATION = re.compile(r'\$\{((?:[^{}"]|"(?:[^"\\]|\\.)*")*)\}')


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


class SymbolicStack:
    def __init__(
        self, stack: Stack, upstream: Mapping[str, "SymbolicStack"], moves: Mapping[str, str]
    ) -> None:
        """`upstream` is by the name of each remote state. A resource in `moves` has the symbol of where it goes."""
        self.stack, self._upstream, self._moves = stack, upstream, moves
        self.bodies = {f"{type}.{name}": body for type, name, body in stack.blocks("resource")}
        # What is in a module can't be seen, so it counts as one resource.
        self.bodies |= {f"module.{name}": body for name, body in stack.document.get("module", {}).items()}
        self._data = {f"data.{type}.{name}": body for type, name, body in stack.blocks("data")}
        self._attributes: dict[str, dict[str, Any]] = {}

    @property
    def outputs(self) -> dict[str, Any]:
        return {name: self.output(name) for name in self.stack.document.get("output", {})}

    def output(self, name: str) -> Any:
        return self._evaluate(self.stack.document.get("output", {}).get(name, {}).get("value"))

    def attributes(self, address: str) -> dict[str, Any]:
        if address not in self._attributes:
            body = self.bodies.get(address) or self._data.get(address, {})
            found = self._evaluate({key: value for key, value in body.items() if key not in _NOT_ATTRIBUTES})
            identity = (
                found if address in self._data else [value_at(found, key) for key in create_only(address)]
            )
            symbol = f"{self._moves.get(address, address)}#{_digest(identity)}"
            computed: dict[str, Any] = {"id": f"<{symbol}>", "arn": f"<{symbol} arn>"}
            # Default tags go on most resources, but not all. On the cluster alone, a change to them shows once.
            if address.startswith("aws_eks_cluster."):
                computed["tags_all"] = value_at(self.stack.document, "provider.aws.default_tags.tags")
            self._attributes[address] = computed | found
        return self._attributes[address]

    def dependencies(self, address: str) -> frozenset[str]:
        """The resources that it names, however indirectly."""
        locals_ = {f"local.{name}": value for name, value in self.stack.document.get("locals", {}).items()}
        blocks, found, waiting = self.bodies | self._data | locals_, set[str](), [address]
        while waiting:
            named = set(_BLOCK.findall(json.dumps(blocks[waiting.pop()]))) & set(blocks) - found
            found |= named
            waiting += named
        return frozenset(found & set(self.bodies) - {address})

    def _evaluate(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._evaluate(key): self._evaluate(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._evaluate(each) for each in value]
        if not isinstance(value, str):
            return value
        if whole := INTERPOLATION.fullmatch(value):
            return self._expression(whole[1])
        return INTERPOLATION.sub(lambda match: str(self._expression(match[1])), value)

    def _expression(self, code: str) -> Any:
        if re.fullmatch(_REFERENCE, code) and not re.match(rf"{_OUTPUT}[.\[]", code):
            return self._reference(code)
        if re.fullmatch(r'"(?:[^"\\]|\\["\\nrtu])*"', code):
            return json.loads(code)
        if keyed := re.fullmatch(rf'lookup\(({_OUTPUT}), "([^"]*)", ""\)', code):
            mapping = self._reference(keyed[1]) or {}
            if isinstance(mapping, dict):
                return mapping.get(keyed[4], "")
        if within := re.fullmatch(rf'({_OUTPUT})(?:\.([\w-]+)|\["([^"]*)"\])', code):
            mapping = self._reference(within[1])
            if isinstance(mapping, dict):
                return mapping.get(within[4] or within[5])
        if encoded := re.fullmatch(r"base64encode\((local\.[\w-]+)\)", code):
            return base64.b64encode(str(self._reference(encoded[1])).encode()).decode()
        return f"<{_digest(re.sub(_REFERENCE, lambda match: str(self._reference(match[0])), code))}>"

    def _reference(self, code: str) -> Any:
        if remote := re.fullmatch(_OUTPUT, code):
            return self._upstream[remote[1]].output(remote[2]) if remote[1] in self._upstream else f"<{code}>"
        if code.startswith("local."):
            return self._evaluate(self.stack.document.get("locals", {}).get(code.removeprefix("local.")))
        *steps, attribute = code.split(".", 3 if code.startswith("data.") else 2)
        attributes = self.attributes(".".join(steps))
        if attribute == "latest_version":
            return f"<version {_digest(attributes)}>"
        written = value_at(attributes, re.sub(r"\[\d+\]", "", attribute))
        return f"{attributes['id'][:-1]} {attribute}>" if written is None else written


def create_only(address: str) -> list[str]:
    return CREATE_ONLY.get(address.partition(".")[0], "").split()


def evaluate(
    stacks: Sequence[Stack],
    upstream_names: Mapping[str, Mapping[str, str]],
    moves: Mapping[str, Mapping[str, str]],
) -> dict[str, SymbolicStack]:
    found: dict[str, SymbolicStack] = {}
    for stack in stacks:
        upstream = {state: found[name] for state, name in upstream_names[stack.name].items() if name in found}
        found[stack.name] = SymbolicStack(stack, upstream, moves.get(stack.name, {}))
    return found
