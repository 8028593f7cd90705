"""EKS's VPC resource controller, which gives pods addresses and interfaces as the cluster's role."""

from collections.abc import Collection, Iterable, Iterator

from constructs_lib.catalog.vpc_cni import RESOURCE_CONTROLLER_POLICY
from constructs_lib.facts.arns import Principal, policy_arn
from eksmith.access.inventory import Node
from eksmith.doctor.check import Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command, restore


def missing_policy(
    facts: Facts, symptom: str, scope: Collection[str], *, nodes: Iterable[Node], capacity: str
) -> Iterator[Fault]:
    """`capacity` is the resource that the controller adds to each of `nodes` once it works."""
    role, wanted = Principal.parse(facts.cluster["roleArn"]).name, RESOURCE_CONTROLLER_POLICY
    attached = facts.read.every("iam", "list_attached_role_policies", "AttachedPolicies", RoleName=role)
    if any(each["PolicyName"] == wanted for each in attached):
        return
    is_ours = bool(facts.built and not facts.built.cluster.role)
    registered = (facts.registered(node) or {} for node in nodes)
    # A policy of the owner's may grant the same.
    if not is_ours and any(capacity in each.get("status", {}).get("capacity", {}) for each in registered):
        return
    command = aws_command(
        facts, "iam attach-role-policy", role_name=role, policy_arn=policy_arn(wanted, facts.partition)
    )
    yield Fault(
        f"{symptom}: the cluster's IAM role lacks {wanted}.",
        [f"{role} doesn't have {wanted} attached"],
        restore(facts, "cluster", f"Attach it with: {command}.", is_ours=is_ours),
        scope,
    )
