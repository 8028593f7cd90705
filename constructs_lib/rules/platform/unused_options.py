"""Options that another option leaves without effect."""

from collections.abc import Iterator

from constructs_lib.config.access import AccessConfig, EiceConfig
from constructs_lib.config.auth import AuthConfig, IdentityProviderConfig
from constructs_lib.config.findings import Rule
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, checks, rule

UNUSED = Rule(
    code="option-unused",
    severity="warning",
    summary="An option has no effect when another setting turns off what it applies to.",
    later="it would be ignored",
)


@rule(
    "relay-without-ssm",
    "error",
    "The relay host needs `access.ssm` to be on.",
    later="no relay would be built",
)
def relay_without_ssm(access: AccessConfig) -> Iterator[Problem]:
    if not access.ssm.enabled and access.ssm.relay.enabled:
        fix = "turn on access.ssm, or remove access.ssm.relay"
        yield Problem(
            ("ssm", "relay"),
            "the relay host can be reached only through Session Manager, and access.ssm is off",
            fix,
        )


@rule(
    "eice-in-new-vpc",
    "warning",
    "`access.eice.existing` works only in an existing VPC (`network.existing`).",
    later="EC2 would refuse a security group rule that names a security group in another VPC",
)
def existing_endpoint_in_new_vpc(eice: EiceConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if eice.existing and not platform.network.existing:
        fix = "remove this key so that eksmith creates an endpoint, or set network.existing"
        yield Problem(
            ("existing",),
            "eksmith builds this VPC, so it can't have an existing Instance Connect Endpoint",
            fix,
        )


@checks(UNUSED)
def unused_in_access(access: AccessConfig) -> Iterator[Problem]:
    if not access.eice.enabled and access.eice.existing:
        yield Problem(
            ("eice", "existing"),
            "this key has no effect, because access.eice is off",
            "turn on access.eice, or remove this key",
        )
    if access.operator_kubernetes_read and not access.operator_roles:
        fix = "add an IAM role to access.operator_roles, or remove this key"
        yield Problem(
            ("operator_kubernetes_read",),
            "this key has no effect, because access.operator_roles is empty",
            fix,
        )
    if access.operator_run_command and not access.ssm.enabled:
        yield Problem(
            ("operator_run_command",),
            "this key has no effect, because access.ssm is off",
            "turn on access.ssm, or remove this key",
        )
    if access.operator_roles and not (
        access.ssm.enabled or access.eice.enabled or access.operator_kubernetes_read
    ):
        message = "these roles get no permissions, because access.ssm and access.eice are both off"
        yield Problem(("operator_roles",), message, "turn on access.ssm or access.eice, or remove this key")


@checks(UNUSED)
def unused_in_auth(auth: AuthConfig) -> Iterator[Problem]:
    if auth.mode == "api" and auth.adopt_config_map:
        fix = "remove this key, or set auth.mode: api_and_config_map"
        yield Problem(
            ("adopt_config_map",),
            "this key has no effect, because EKS doesn't read the aws-auth ConfigMap in api mode",
            fix,
        )
    if auth.mode == "api" and auth.accounts:
        fix = "remove this key, or set auth.mode: api_and_config_map"
        yield Problem(
            ("accounts",),
            "this key has no effect, because EKS doesn't read the aws-auth ConfigMap in api mode",
            fix,
        )
    if auth.mode == "config_map" and auth.creator:
        fix = "remove this key, and add it again when you change auth.mode to api_and_config_map"
        yield Problem(
            ("creator",),
            "this key has no effect in config_map mode, where the cluster's creator has no access entry",
            fix,
        )


@checks(UNUSED)
def unused_in_provider(provider: IdentityProviderConfig) -> Iterator[Problem]:
    if provider.groups_prefix and not provider.groups_claim:
        yield Problem(
            ("groups_prefix",),
            "this prefix has no effect, because groups_claim isn't set",
            "set groups_claim, or remove this key",
        )
