"""The names that eksmith generates, and what they may collide with."""

from collections.abc import Iterator

from constructs_lib.catalog import enabled_controllers
from constructs_lib.catalog.app_controllers import app_controllers
from constructs_lib.config.findings import KeyPath, dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.facts.arns import Principal
from constructs_lib.names import AUTO_CUSTOM_NODE, AUTO_NODE, node_role_name, role_name
from constructs_lib.node_kinds import NODE_KINDS
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.iam.policies import policy_key
from constructs_lib.rules.iam.roles import pod_roles, principal_arns
from constructs_lib.rules.values import placed, repeats


def _pod_role_name(platform: PlatformConfig, at: KeyPath) -> str:
    if at[0] == "workload_roles" and (chosen := platform.workload_roles[str(at[1])].role_name):
        return chosen
    prefix = {"addons": "addon", "charts": "chart", "workload_roles": "pod"}[str(at[0])]
    return role_name(platform.resource_prefix, f"{prefix}-{at[1]}")


def generated_roles(platform: PlatformConfig) -> dict[str, str]:
    """The name of every role that the platform creates, with what it is for."""
    ssm, auto_mode = platform.access.ssm, platform.cluster.auto_mode
    purposes = {
        "cluster": not platform.cluster.role,
        AUTO_NODE: bool(auto_mode and not auto_mode.node_role),
        AUTO_CUSTOM_NODE: bool(auto_mode),
        "masters": platform.auth.masters_role is not None,
        **{entry.name: entry.adds_nodes for entry in enabled_controllers(platform)},
        **{each.name: bool(each.service_account) for each in app_controllers(platform)},
        "flow-logs": platform.network.flow_logs.enabled,
        "relay": ssm.enabled and ssm.relay.enabled,
    }
    return {
        **{
            role_name(platform.resource_prefix, purpose): purpose
            for purpose, exists in purposes.items()
            if exists
        },
        **{node_role_name(platform.resource_prefix, kind): f"{kind} nodes" for kind in NODE_KINDS},
        **{_pod_role_name(platform, at): dotted(at[:2]) for at, _ in pod_roles(platform)},
    }


@rule(
    "role-shared",
    "error",
    (
        "An IAM role that eksmith creates can't also be named as the deploy role, the plan role or a"
        " user of the cluster. Only the relay host's role and workload roles can be given access to"
        " the cluster."
    ),
    later="nodes would authenticate as someone else and never join, or the role would be needed before it exists",
)
def shared_roles(platform: PlatformConfig) -> Iterator[Problem]:
    ours = {name.lower(): purpose for name, purpose in generated_roles(platform).items()}
    accounts = platform.aws.allowed_accounts
    for path, arn in principal_arns(platform):
        principal = Principal.parse(arn)
        purpose = ours.get(principal.name.lower())
        if not purpose or principal.kind != "role" or (accounts and principal.account not in accounts):
            continue
        # These exist before anything names them, and nothing else maps them.
        may_be_named = purpose.startswith("workload_roles") or (purpose == "relay" and path[0] == "auth")
        if path[0] in ("aws", "ci") or not may_be_named:
            fix = "use another IAM role, which you create yourself"
            yield Problem(
                path,
                f"eksmith creates the IAM role {principal.name} for {purpose}, so it can't also be used here",
                fix,
            )


@rule(
    "name-collision",
    "error",
    "Two entries can't produce the same IAM role name, ignoring case, or the same Terraform address.",
    later="IAM would answer EntityAlreadyExists, or synth would stop",
)
def collisions(platform: PlatformConfig) -> Iterator[Problem]:
    names = ((at, _pod_role_name(platform, at).lower()) for at, _ in pod_roles(platform))
    for path, first, name in repeats(names):
        yield Problem(
            path, f"this and {dotted(first)} would both create the IAM role {name}", "rename one of the two"
        )

    ours = {
        name.lower(): purpose
        for name, purpose in generated_roles(platform.model_copy(update={"workload_roles": {}})).items()
    }
    for key, workload in platform.workload_roles.items():
        if workload.role_name and (purpose := ours.get(workload.role_name.lower())):
            message = f"eksmith already creates an IAM role with this name (for {purpose})"
            yield Problem(("workload_roles", key, "role_name"), message, "choose another name")

    attachments = []
    for at, role in pod_roles(platform):
        for path, policy in placed(role.policies, *at, "policies"):
            owner, _, name = policy_key(policy)
            attachments.append((path, "_".join(map(str, [*at, *[owner] * (owner != "aws"), name]))))
    for path, first, _ in repeats(attachments):
        if path[:2] != first[:2]:
            message = (
                f"this policy's attachment would have the same Terraform address as that of {dotted(first)}"
            )
            yield Problem(path, message, "rename one of the two roles")
