"""Checks on the EC2, IAM and KMS resources that an EKS request names."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from moto.core.exceptions import ServiceException
from moto.kms.models import kms_backends

from eksmith.sandbox.aws.call import Call
from eksmith.sandbox.aws.ec2.subnets import route_tables_of
from eksmith.sandbox.aws.eks.errors import invalid_parameter


def find_subnets(call: Call, subnet_ids: Sequence[str], vpc_id: str | None = None) -> list[Any]:
    """The subnets, all of which must be in one VPC."""
    if not subnet_ids:
        raise invalid_parameter("At least one subnet is required.")
    subnets = []
    for subnet_id in subnet_ids:
        try:
            subnets.append(call.ec2.get_subnet(subnet_id))
        except ServiceException as error:
            raise invalid_parameter(f"Subnet {subnet_id} was not found.") from error
    vpc_id = vpc_id or subnets[0].vpc_id
    for subnet in subnets:
        if subnet.vpc_id != vpc_id:
            raise invalid_parameter(f"Subnet {subnet.id} is not in the cluster's VPC, {vpc_id}.")
    return subnets


def is_public(call: Call, subnet: Any) -> bool:
    return any(
        route.gateway is not None and route.gateway.id.startswith("igw-")
        for table in route_tables_of(call.ec2, subnet)
        for route in table.routes
    )


def check_security_groups(call: Call, group_ids: Sequence[str], vpc_id: str) -> None:
    for group_id in group_ids:
        group = call.ec2.get_security_group_from_id(group_id)
        if group is None or group.vpc_id != vpc_id:
            raise invalid_parameter(f"Security group {group_id} was not found in {vpc_id}.")


def check_key_pair(call: Call, name: str) -> None:
    if name not in call.ec2.key_pairs:
        raise invalid_parameter(f"The key pair {name} was not found.")


def find_role(call: Call, role_arn: str) -> Any:
    role = next((role for role in call.iam.get_roles() if role.arn == role_arn), None)
    if role is None:
        raise invalid_parameter(f"Role {role_arn} was not found in account {call.account}.")
    return role


def check_role(call: Call, role_arn: str, service: str, actions: Sequence[str] = ("sts:AssumeRole",)) -> None:
    """The role must exist and trust `service`, given without its domain."""
    policy = json.loads(find_role(call, role_arn).assume_role_policy_document)
    names = {f"{service}.amazonaws.com", f"{service}.{call.dns_suffix}"}
    allowed = [
        pattern.lower()
        for statement in _as_list(policy.get("Statement"))
        if statement.get("Effect") == "Allow" and isinstance(statement.get("Principal"), dict)
        if names.intersection(_as_list(statement["Principal"].get("Service")))
        for pattern in _as_list(statement.get("Action"))
    ]
    for action in actions:
        if not any(fnmatchcase(action.lower(), pattern) for pattern in allowed):
            raise invalid_parameter(f"Role {role_arn} must trust {service}.amazonaws.com for {action}.")


def check_key(call: Call, key_arn: str) -> None:
    try:
        key = kms_backends[call.account][call.region].describe_key(key_arn)
    except (KeyError, ServiceException) as error:
        raise invalid_parameter(f"KMS key {key_arn} was not found.") from error
    if key.key_state != "Enabled" or key.key_spec != "SYMMETRIC_DEFAULT":
        raise invalid_parameter(f"KMS key {key_arn} must be symmetric and enabled.")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
