"""IAM: OIDC client ids, partial role updates, the Spot role's name and the size limits on policies."""

from typing import Any

from moto.iam.models import SERVICE_NAME_CONVERSION
from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers

_MANAGED_POLICY_LIMIT = 6144
_ROLE_INLINE_POLICIES_LIMIT = 10240


def update_role(call: Call) -> Document:
    """moto resets whichever setting the request leaves out."""
    role = call.iam.get_role(call.params["RoleName"])
    role.description = call.params.get("Description", role.description)
    role.max_session_duration = call.params.get("MaxSessionDuration", role.max_session_duration)
    return {}


def amend_moto_tables() -> None:
    """moto would name Spot's role after its host, as AWSServiceRoleForspot."""
    SERVICE_NAME_CONVERSION["spot"] = "EC2Spot"


def write_managed_policy(call: Call) -> Response:
    _check_size("A managed policy", call.params["PolicyDocument"], _MANAGED_POLICY_LIMIT)
    return call.forward()


def put_role_policy(call: Call) -> Response:
    policies = call.iam.get_role(call.params["RoleName"]).policies
    after = policies | {call.params["PolicyName"]: call.params["PolicyDocument"]}
    _check_size("A role's inline policies", "".join(after.values()), _ROLE_INLINE_POLICIES_LIMIT)
    return call.forward()


def add_client_id(call: Call) -> Document:
    provider = _provider(call)
    if call.params["ClientID"] not in provider.client_id_list:
        provider.client_id_list.append(call.params["ClientID"])
    return {}


def remove_client_id(call: Call) -> Document:
    provider = _provider(call)
    if call.params["ClientID"] in provider.client_id_list:
        provider.client_id_list.remove(call.params["ClientID"])
    return {}


def _check_size(subject: str, text: str, limit: int) -> None:
    size = len("".join(text.split()))
    if size > limit:
        raise AwsError("LimitExceeded", f"{subject} may have {limit} characters besides spaces, not {size}.")


def _provider(call: Call) -> Any:
    return call.iam.get_open_id_connect_provider(call.params["OpenIDConnectProviderArn"])


HANDLERS: Handlers = {
    "UpdateRole": update_role,
    "CreatePolicy": write_managed_policy,
    "CreatePolicyVersion": write_managed_policy,
    "PutRolePolicy": put_role_policy,
    "AddClientIDToOpenIDConnectProvider": add_client_id,
    "RemoveClientIDFromOpenIDConnectProvider": remove_client_id,
}
