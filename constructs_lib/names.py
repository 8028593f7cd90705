"""The names that eksmith gives to stacks and to things in AWS. Users' state depends on every one."""

import hashlib

from constructs_lib.config.nodes import MachineConfig
from constructs_lib.node_kinds import NodeKind, eks_makes_entry, kind_of
from constructs_lib.stack_registry import STACKS

STACK_NEEDS = {stack.kind: stack.needs for stack in STACKS}
"""Each stack, in an order that deploys, with the stacks that must precede it."""

CLUSTER_TAG = "eksmith:cluster"
"""On every instance, with the cluster's name. The operator policies match on it."""
GROUP_TAG = "eksmith:node-group"
RELAY_TAG = "eksmith:relay"

ROLE_NAME_LIMIT = 64
_SUFFIX_LENGTH = 9
"""Of the `-` and the digest that `fit` ends a long name with."""

SSM_POLICY = "AmazonSSMManagedInstanceCore"

STATE_GUARD = "state_guard"
"""Starts the name of each data source that checks whose a state is."""
STATE_MISMATCH = "State mismatch: "
"""Starts the message of each such check, by which `eksmith plan` knows it."""

CLASS_ROLE_PARAMETERS = "/eksmith/*/karpenter/*.role"
"""Matches each `class_role_parameter`."""

RESTORE_STEP = "kubernetes_secret_v1.restore_object"
"""Planned for each Helm release whose object a deploy will restore."""
RESTORED_FIELDS = "eksmith.dev/edited-fields"
"""That step's annotation: the paths in the spec that differ, as JSON. There are none for a deleted object."""
RECREATE_STEP = "kubernetes_secret_v1.recreate_objects"
"""Planned when objects of other Helm releases were deleted by hand."""
DELETED_OBJECTS = "eksmith.dev/deleted-objects"
"""That step's annotation: their kinds and names, as JSON."""
RECORD_STEP = "terraform_data.record_objects"
"""Notes which objects those releases have, whenever one of them changes."""
TEARDOWN_STEP = "_teardown"
"""Ends the name of each step that runs before a controller is removed."""
FOUND_AMIS = "found_amis"
"""Ends the name of each record of the AMIs that a node class's `ami` found."""
CLUSTER_CHECK = "_check"
"""Ends the name of each step that checks a cluster built elsewhere."""
AWS_AUTH_ROW = "_aws_auth_row"
"""Ends the name of each step that adds one row to such a cluster's aws-auth."""
EXISTING_MARK = "set_cluster_existing_back_to_true_or_destroy_first"
"""In the state of each stack that adds to such a cluster. Terraform prints it when it refuses."""
AUTO_MODE_MARK = "set_cluster_auto_mode_to_false_and_deploy_before_removing_it"
"""In the cluster's state while Auto Mode is on. Terraform prints it when it refuses."""
AUTO_NODE, AUTO_CUSTOM_NODE = "auto-node", "auto-custom-node"
"""End the names of the roles for Auto Mode's nodes: those of the built-in pools, and of users' NodeClasses."""
NAMESPACE_STEP = "_ensure_namespace"
"""Ends the name of each step that creates a service account's namespace."""
OBJECT_CHART = "eksmith_object_chart"
"""In the path of the chart that delivers one object of a manifest."""
RELEASES_UNREADABLE = "The plan role may read only the Helm releases in kube-system"
"""Starts a stack's warning, by which `eksmith plan` knows not to trust a refresh."""
CLUSTER_EXISTS = "cluster_exists"
"""A local that `eksmith plan` turns off where the cluster's endpoint is a placeholder."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def fit(name: str, limit: int) -> str:
    """The name itself if it fits; otherwise its start and a digest, which keeps long names distinct."""
    return name if len(name) <= limit else f"{name[: limit - _SUFFIX_LENGTH]}-{digest(name)}"


def stack_name(cluster: str, stack: str) -> str:
    return f"{cluster}-{stack}"


def local_state_name(stack: str) -> str:
    """As CDKTF has it for a stack without a backend."""
    return f"terraform.{stack}.tfstate"


def role_name(cluster: str, purpose: str) -> str:
    return fit(f"{cluster}-{purpose}", ROLE_NAME_LIMIT)


def node_role_name(cluster: str, kind: NodeKind) -> str:
    return role_name(cluster, f"{kind}-node")


def group_role_prefix(cluster: str, group: str, machine: MachineConfig) -> str:
    """With a dot, which no cluster's name has, so that it is never another cluster's prefix.

    A role has one access entry, whose type can't change. So nodes that need another entry get another role.
    """
    if not machine.is_windows:
        return f"{cluster}.{group}"
    has_own_ami = kind_of(machine).managed_by_eks and not eks_makes_entry(machine)
    return f"{cluster}.{group}.{'windows-ami' if has_own_ami else 'windows'}"


def group_role_start(cluster: str) -> str:
    """Starts the name of every role that eksmith creates for one node group or class, even if `fit` cut it."""
    return f"{cluster}."[: ROLE_NAME_LIMIT - _SUFFIX_LENGTH]


def group_role_name(cluster: str, group: str, machine: MachineConfig) -> str:
    """Of a node group or class that has a role of its own."""
    if machine.role:
        return machine.role.rpartition("/")[2]
    return node_role_name(group_role_prefix(cluster, group, machine), kind_of(machine).name)


def class_role_parameter(cluster: str, node_class: str, role: str) -> str:
    return f"/eksmith/{cluster}/karpenter/{node_class}.{digest(role)}.role"


def interruption_queue_name(cluster: str) -> str:
    return fit(f"{cluster}-karpenter", 80)


def in_use_parameter(cluster: str, subject: str) -> str:
    return f"/eksmith/{cluster}/{subject}/in-use"


def transcript_log_group_name(cluster: str) -> str:
    return f"/eksmith/{cluster}/sessions"


def shell_document_name(cluster: str) -> str:
    """Prefixed, since SSM refuses a name that starts with aws, amazon or amzn."""
    return f"eksmith-{cluster}-shell"
