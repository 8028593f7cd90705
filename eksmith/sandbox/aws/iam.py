"""IAM: moto can't change an OIDC provider's client ids."""

from typing import Any

from eksmith.sandbox.aws.call import Call, Document, Handlers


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


def _provider(call: Call) -> Any:
    return call.iam.get_open_id_connect_provider(call.params["OpenIDConnectProviderArn"])


HANDLERS: Handlers = {
    "AddClientIDToOpenIDConnectProvider": add_client_id,
    "RemoveClientIDFromOpenIDConnectProvider": remove_client_id,
}
