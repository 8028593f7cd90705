"""The names and paths of AWS's managed policies."""

from collections.abc import Iterator

from constructs_lib.config.all_nodes import NodesConfig
from constructs_lib.config.aws import AwsConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.workloads import PodRoleConfig
from constructs_lib.facts.managed_policies import SERVICE_LINKED_PATH, managed_policies
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.iam.policies import policy_key
from constructs_lib.rules.values import placed

_HasPolicies = NodesConfig | MachineConfig | PodRoleConfig
_MOST_GUESSES = 20
"""How many names in one list get a suggestion, since each is compared with the whole table."""


def _of_aws(section: _HasPolicies | AwsConfig) -> Iterator[tuple[KeyPath, str, str, str]]:
    """Each policy that is said to be AWS's: where it is, how it is written, its path and its name."""
    policies: list[tuple[KeyPath, str]] = []
    if not isinstance(section, AwsConfig):
        policies += placed(section.policies, "policies")
    elif (boundary := section.permissions_boundary) and not is_token(boundary):
        policies.append((("permissions_boundary",), boundary))
    for at, policy in policies:
        owner, path, name = policy_key(policy)
        if owner == "aws":
            yield at, policy, path, name


def _respelled(policy: str, name: str) -> str:
    """The policy called `name`, in the form that the user chose for `policy`."""
    return f"{policy.partition('/')[0]}/{managed_policies()[name]}" if policy.startswith("arn:") else name


def _meant(name: str) -> str | None:
    """A name that was cut short is completed: AmazonS3ReadOnly is closer in letters to other services' policies."""
    longer = [known for known in managed_policies() if known.lower().startswith(name.lower())]
    return nearest(name, longer or managed_policies(), cutoff=0.8)


def _could_be_new(name: str) -> bool:
    return not (name[:1].islower() or name == "Default")


def _not_in_table(section: _HasPolicies | AwsConfig) -> Iterator[tuple[KeyPath, str, str]]:
    """Where each such policy is, its name, and how to fix it."""
    unknown = (each for each in _of_aws(section) if each[-1] not in managed_policies())
    for count, (at, policy, _, name) in enumerate(unknown):
        fix = "if the policy is your own, write its whole ARN: arn:aws:iam::ACCOUNT:policy/NAME"
        if count < _MOST_GUESSES and (guess := _meant(name)):
            fix = f"did you mean {_respelled(policy, guess)}? Or, {fix}"
        yield at, name, fix


@rule(
    "policy-unknown",
    "error",
    "Only an AWS managed policy can be given by name. A policy of your own needs its ARN.",
    later="IAM would answer NoSuchEntity",
)
def impossible_names(section: _HasPolicies) -> Iterator[Problem]:
    for at, name, fix in _not_in_table(section):
        if not _could_be_new(name):
            yield Problem(at, f"there is no AWS managed policy named {name}", fix)


@rule(
    "policy-unlisted",
    "warning",
    "An AWS managed policy should be in eksmith's list of AWS managed policies.",
    later="if AWS has no such policy, IAM would answer NoSuchEntity",
)
def unlisted_names(section: _HasPolicies | AwsConfig) -> Iterator[Problem]:
    for at, name, fix in _not_in_table(section):
        if _could_be_new(name) or isinstance(section, AwsConfig):
            fix += ". If AWS added it recently, write it with its path, and suppress this warning"
            yield Problem(at, f"{name} is not in eksmith's list of AWS managed policies", fix)


@rule(
    "policy-path",
    "error",
    "An AWS managed policy that is written with a path, or as an ARN, must have the path that AWS gave it.",
    later="IAM would answer NoSuchEntity",
)
def wrong_paths(section: _HasPolicies | AwsConfig) -> Iterator[Problem]:
    for at, policy, path, name in _of_aws(section):
        if policy.startswith("arn:aws-"):  # the table is of the commercial partition
            continue
        if (known := managed_policies().get(name)) and (right := known.rpartition("/")[0]) != path:
            message = (
                f"the AWS managed policy {name} has the path /{right}/"
                if right
                else f"the AWS managed policy {name} has no path"
            )
            yield Problem(at, message, f"write {_respelled(policy, name)}")


@rule(
    "policy-service-linked",
    "error",
    "A role's policies can't include one that AWS reserves for service-linked roles.",
    later="IAM would answer PolicyNotAttachable",
)
def service_linked_policies(section: _HasPolicies) -> Iterator[Problem]:
    for at, _, path, name in _of_aws(section):
        if path == SERVICE_LINKED_PATH:
            message = f"only AWS can attach {name}, and only to a service-linked role"
            yield Problem(at, message, "remove it, and grant what you need with another policy")
