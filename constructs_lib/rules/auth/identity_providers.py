"""OIDC providers for logging in to the cluster."""

from collections.abc import Iterator

from constructs_lib.config.auth import AuthConfig, IdentityProviderConfig
from constructs_lib.rules.engine import Problem, rule

_LONGEST_CLAIM, _LONGEST_CLAIM_VALUE = 63, 253


@rule(
    "identity-provider-limit",
    "warning",
    (
        "A cluster should have only one OIDC identity provider, the limit in the EKS user guide "
        "of December 2024."
    ),
    later="EKS would refuse the second identity provider, unless AWS has since raised the limit",
)
def too_many(auth: AuthConfig) -> Iterator[Problem]:
    for name in list(auth.identity_providers)[1:]:
        fix = "keep one, and federate the others through it; if EKS now allows more, suppress this warning"
        yield Problem(
            ("identity_providers", name), "EKS allows only one OIDC identity provider in a cluster", fix
        )


@rule(
    "identity-provider-value",
    "error",
    (
        "An OIDC identity provider can't have an empty setting, a prefix with `system:`, or a "
        "claim that is too long."
    ),
    later="Terraform or EKS would refuse the identity provider",
)
def refused_values(provider: IdentityProviderConfig) -> Iterator[Problem]:
    for key in ("client_id", "username_claim", "username_prefix", "groups_claim", "groups_prefix"):
        if (value := getattr(provider, key)) == "":
            fix = (
                "set it to the audience (aud) of the provider's tokens"
                if key == "client_id"
                else "give a value, or remove the key"
            )
            yield Problem((key,), f"{key} can't be empty", fix)
        elif key.endswith("_prefix") and "system:" in (value or ""):
            yield Problem(
                (key,),
                "a prefix can't contain system:, which Kubernetes reserves",
                "use a prefix such as oidc:",
            )
    for claim, value in provider.required_claims.items():
        if not (0 < len(claim) <= _LONGEST_CLAIM and 0 < len(value) <= _LONGEST_CLAIM_VALUE):
            fix = (
                f"give a name of 1 to {_LONGEST_CLAIM} characters, and a value of 1 to "
                f"{_LONGEST_CLAIM_VALUE} characters"
            )
            yield Problem(("required_claims", claim), "this claim's name or value is empty or too long", fix)
