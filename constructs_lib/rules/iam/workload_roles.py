"""The keys of a workload role that go together, and its service account."""

from collections.abc import Iterator

from constructs_lib.catalog.app_controllers import target_of
from constructs_lib.catalog.presets import ZONED, implied_statements
from constructs_lib.config.findings import Rule, dotted, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.workloads import ROLE_ANNOTATION, WorkloadRoleConfig
from constructs_lib.policies.document import configured, document
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.iam.policies import INLINE_POLICY_LIMIT, LIMIT
from constructs_lib.rules.nodes.labels import KEY_FORM, VALUE_FORM, is_label_key, is_label_value
from constructs_lib.rules.values import repeats

_OF_A_NEW_ROLE = ("policies", "statements", "presets", "role_name", "permissions_boundary")

ACCOUNT = Rule(
    code="service-account-invalid",
    severity="error",
    summary=(
        "A service account that eksmith creates needs valid labels and annotations. It can't be"
        " `default`, or be created twice."
    ),
    later="the API server or Helm would refuse it",
)


@rule(
    "workload-role-option",
    "error",
    "A workload role can't set a key that has no effect, such as `policies` with an existing `role`.",
    later="it would be ignored",
)
def options_without_effect(role: WorkloadRoleConfig) -> Iterator[Problem]:
    is_irsa = role.via == "irsa"
    reasons = [
        (
            role.role,
            _OF_A_NEW_ROLE,
            "`role` names an existing IAM role, which eksmith doesn't change",
            "remove `role`",
        ),
        (
            is_irsa,
            ("target_role", "disable_session_tags"),
            "it works only with Pod Identity, and `via` is irsa",
            "remove `via`",
        ),
        (
            role.role and is_irsa,
            ("tags",),
            "with an existing role and IRSA, eksmith creates nothing in AWS to tag",
            "remove `role`",
        ),
        (
            not role.create_service_account,
            ("labels", "annotations"),
            "eksmith doesn't create this service account",
            "set create_service_account: true",
        ),
        (
            set(role.presets).isdisjoint(ZONED),
            ("hosted_zones",),
            "none of the role's presets changes DNS records",
            f"add the preset {' or '.join(ZONED)}",
        ),
    ]
    for applies, keys, message, fix in reasons:
        for key in keys if applies else ():
            if getattr(role, key):
                yield Problem((key,), f"this key has no effect: {message}", f"remove this key, or {fix}")


@rule(
    "preset-every-zone",
    "warning",
    "A workload role with the preset `external_dns` or `cert_manager` should list its Route 53 hosted zones.",
    later="its pods could change the records of every zone in the account",
)
def every_zone(role: WorkloadRoleConfig) -> Iterator[Problem]:
    if not role.hosted_zones and (zoned := [each for each in ZONED if each in role.presets]):
        yield Problem(
            ("presets",),
            f"the preset {zoned[0]} lets this role change every Route 53 hosted zone in the account",
            "list the ids of the zones that it needs in hosted_zones",
        )


@checks(LIMIT)
def policy_size(role: WorkloadRoleConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if implied := implied_statements(role, target_of(platform)):
        size = len(document([*implied, *map(configured, role.statements)]).replace(" ", ""))
        if size > INLINE_POLICY_LIMIT:
            message = (
                f"the inline policy would have {size:,} characters, and IAM allows {INLINE_POLICY_LIMIT:,}"
            )
            yield Problem(
                ("presets",),
                message,
                "split the presets among several workload roles, one for each controller",
            )


@checks(ACCOUNT)
def malformed_account(role: WorkloadRoleConfig) -> Iterator[Problem]:
    if role.create_service_account and role.service_account == "default":
        message = "Kubernetes creates the service account `default` itself"
        yield Problem(("create_service_account",), message, "remove this key, or use another service account")
    for key, value in role.labels.items():
        if not is_label_key(key):
            yield Problem(("labels", key), f"{quoted(key)} is not a valid label key", KEY_FORM)
        elif not is_label_value(value):
            yield Problem(("labels", key), f"{quoted(value)} is not a valid label value", VALUE_FORM)
    for key in role.annotations:
        if not is_label_key(key.lower()):
            yield Problem(("annotations", key), f"{quoted(key)} is not a valid annotation key", KEY_FORM)
        elif key == ROLE_ANNOTATION:
            fix = "remove the annotation. With via: irsa, eksmith adds it for you"
            yield Problem(
                ("annotations", key),
                "this annotation would give the service account a second IAM role",
                fix,
                "its pods would use only one of the roles",
            )


@checks(ACCOUNT)
def account_twice(platform: PlatformConfig) -> Iterator[Problem]:
    created = (
        (("workload_roles", name, "create_service_account"), f"{role.namespace}/{role.service_account}")
        for name, role in platform.workload_roles.items()
        if role.create_service_account
    )
    for path, first, account in repeats(created):
        yield Problem(
            path,
            f"{dotted(first)} already creates the service account {account}",
            "set create_service_account on only one of the two",
        )
