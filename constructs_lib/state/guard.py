"""Stops a plan if its state is for another region, account or name, or lacks a platform that exists in AWS.

For a cluster that eksmith builds it adds only data sources and conditions, so it changes no plan that it lets through.
"""

from collections.abc import Callable

from cdktf import (
    Postcondition,
    TerraformDataSource,
    TerraformResource,
    TerraformResourceLifecycle,
    TerraformStack,
)

from constructs_lib.facts.arns import Principal, partition_of
from constructs_lib.names import EXISTING_MARK, STATE_GUARD, STATE_MISMATCH
from constructs_lib.state.recorded import RecordedState
from constructs_lib.terraform.addresses import address
from constructs_lib.terraform.conditions import data_source, must_hold
from constructs_lib.terraform.text import term

# The provider plans an unset argument as null for a new resource, and reads it as "" from one that exists.
# An id wouldn't do: it is unknown, which puts a condition off until the resource has been made.
_VPC_IS_NEW = "self.ipv6_ipam_pool_id == null"
_ROLE_IS_NEW = "self.description == null"

_GO_BACK = (
    "Change `region`, the zones and the credentials back to what they were."
    " To build a second platform, give it another `name`."
)
_FIND_THE_STATE = (
    "If you have just added `state.bucket`, run `eksmith state move`. If the state is elsewhere or lost,"
    " set `state` back or restore it from a backup. If this is a new platform, give it another `name`."
)


class StateGuard:
    """For one stack of the platform `name`. `state_of` gives the state of a kind of stack."""

    def __init__(
        self,
        stack: TerraformStack,
        *,
        name: str,
        region: str,
        state_of: Callable[[str], RecordedState],
        plan_role: str | None = None,
    ) -> None:
        self._stack, self._name, self._region = stack, name, region
        self._state_of, self._plan_role = state_of, plan_role
        self._caller = f"data.aws_caller_identity.{STATE_GUARD}"

    @property
    def _here(self) -> str:
        return f"{self._region} of account ${{{self._caller}.account_id}}"

    def require_same_cluster(self) -> None:
        """For any stack but the cluster's, whose ARN has the region, the account and the name."""
        arn = self._state_of("cluster").output("cluster_arn")
        self._data("aws_caller_identity", self._is_this_cluster(arn, caller="self"))

    def require_free_name(self) -> None:
        """For the first stack, so that no network is built for a cluster whose name is taken."""
        state = self._state_of("cluster")
        # The role, since a deploy that was stopped while EKS built the cluster has no ARN for that.
        is_unknown = f'{state.output("cluster_role_arn")} == ""'
        exists = self._cluster_exists(confirm_if=is_unknown)
        is_foreign = f"{exists} && {is_unknown}"
        # A destroy drops a stack's outputs first, so after one that failed only this stack has any.
        vpc_id = self._state_of("vpc").output("vpc_id", needed_if=is_foreign)
        condition = self._is_not_lost(f'{is_foreign} && {vpc_id} == ""', "an EKS cluster", state)
        # A data source that asks AWS nothing. On the caller's, the condition would depend on itself.
        self._data("aws_partition", condition)

    def require_same_vpc(self, vpc: TerraformResource) -> None:
        """For the stack that builds `vpc`, even where no other stack has been deployed."""
        state = self._state_of("vpc")
        vpc_id = state.output("vpc_id", needed_if=_VPC_IS_NEW)
        cluster_arn = self._state_of("cluster").output("cluster_arn")
        vpcs = self._data("aws_vpcs", region=self._region)
        # Not the VPC's name, which other VPCs may have, and which a deploy stopped early leaves outside the state.
        tags = {"tag:Name": [f"{self._name}-private-*"], "tag:karpenter.sh/discovery": [self._name]}
        subnets = self._data("aws_subnets", filter=tags)
        _add_conditions(
            vpc,
            # The provider leaves a VPC in the region that its state has, and would rebuild the subnets alone.
            _mismatch_unless(
                f"self.region == {term(self._region)}",
                f"the state's VPC is in ${{self.region}}, and `region` is {self._region}. {_GO_BACK}",
            ),
            _mismatch_unless(
                f'!({_VPC_IS_NEW}) || {cluster_arn} != "" || contains(concat([""], {vpcs}.ids), {vpc_id})',
                f"the state's VPC, ${{{vpc_id}}}, is not in {self._here}. {_GO_BACK}"
                f" If the VPC was deleted by hand, first run:"
                f" cdktf destroy {self._name}-vpc --ignore-missing-stack-dependencies",
            ),
            self._is_not_lost(
                f'{_VPC_IS_NEW} && length({subnets}.ids) > 0 && {vpc_id} == ""',
                "the subnets of a platform",
                state,
            ),
        )

    def require_own_cluster(
        self, role: TerraformResource, *, caller: TerraformDataSource, vpc_id: str, may_be_shared: bool
    ) -> str:
        """For the stack that builds the cluster. `role` is made before it, and is deleted after it.

        Gives an expression for whether the cluster exists.
        """
        self._caller = address(caller)
        is_here = _mismatch_unless(
            f'contains(concat([""], self.ids), {term(vpc_id)})',
            f"the state's VPC, {vpc_id}, is not in {self._here}. {_GO_BACK}",
        )
        self._data("aws_vpcs", is_here, region=self._region)
        # While the next stack has outputs, no destroy has reached this one.
        exists = self._cluster_exists(confirm_if=f"!{self._state_of('ssm').has_outputs()}")
        in_doubt = exists
        if may_be_shared:
            # Two accounts can both see a VPC that a third shares with them.
            own = self._data(
                "aws_vpcs", purpose="own", filter={"owner-id": [f"${{{self._caller}.account_id}}"]}
            )
            in_doubt = f"({exists} || !contains({own}.ids, {term(vpc_id)}))"
        state = self._state_of("cluster")
        arn = state.output("cluster_arn", needed_if=f"{_ROLE_IS_NEW} && {in_doubt}")
        _add_conditions(
            role,
            self._is_this_cluster(arn, caller=self._caller),
            self._is_not_lost(f'{_ROLE_IS_NEW} && {exists} && {arn} == ""', "an EKS cluster", state),
        )
        return exists

    def keep_existing(self, kind: str) -> None:
        """For each stack that adds to a cluster built elsewhere: `cluster.existing` can't be turned on or off."""
        # These two outputs are empty only with `cluster.existing`.
        cluster, vpc = self._state_of("cluster"), self._state_of("vpc")
        if kind == "vpc":
            subnets = vpc.output("intra_subnet_ids", needed_if=f'{cluster.output("cluster_arn")} == ""')
            built = f"length({subnets}) + length({cluster.output('node_security_group_id')})"
        else:
            built = f"length({vpc.output('intra_subnet_ids')})"
        message = (
            f"this state belongs to a platform that eksmith built. With cluster.existing, a deploy would delete"
            f" {self._name}. Remove cluster.existing."
        )
        # Terraform refuses a condition that refers to no block, and a local state is read as a file.
        self._data("aws_partition", _mismatch_unless(f'self.id != "" && {built} == 0', message))
        # A configuration without the key lacks this provider, and Terraform plans nothing for a state that needs it.
        self._stack.add_override("provider.terraform", [{"alias": EXISTING_MARK}])
        self._stack.add_override(
            f"resource.terraform_data.{EXISTING_MARK}", {"provider": f"terraform.{EXISTING_MARK}"}
        )

    def _is_this_cluster(self, arn: str, *, caller: str) -> Postcondition:
        # Not a nested template: after its brace, CDKTF would take a token in `arn` to be outside the expression.
        form = f"arn:{partition_of(self._region)}:eks:{self._region}:%s:cluster/{self._name}"
        expected = f"format({term(form)}, {caller}.account_id)"
        return _mismatch_unless(
            f'contains(["", {expected}], {arn})',
            f"the state belongs to ${{{arn}}}, but this deploy is for ${{{expected}}}. {_GO_BACK}",
        )

    def _is_not_lost(self, is_lost: str, what: str, state: RecordedState) -> Postcondition:
        return _mismatch_unless(
            f"!({is_lost})",
            f"{self._here} already has {what} called {self._name}, which is missing from the state in {state.place}."
            f" {_FIND_THE_STATE}",
        )

    def _cluster_exists(self, *, confirm_if: str) -> str:
        """Looks for the cluster security group that EKS creates, since describing a missing cluster is an error.

        EKS leaves that group behind if something still refers to it. So `confirm_if` says when to list the clusters
        too, which the plan role may not do.
        """
        groups = self._data("aws_security_groups", filter={"tag:aws:eks:cluster-name": [self._name]})
        has_group = f"length({groups}.ids) > 0"
        needs = [has_group, confirm_if]
        if self._plan_role:
            session = f":assumed-role/{Principal.parse(self._plan_role).name}/".lower()
            needs.append(f"!strcontains(lower({self._caller}.arn), {term(session)})")
        clusters = self._data("aws_eks_clusters", count=f"${{{' && '.join(needs)} ? 1 : 0}}")
        return f"{has_group} && try(contains({clusters}[0].names, {term(self._name)}), true)"

    def _data(self, type: str, *conditions: Postcondition, purpose: str = "", **arguments: object) -> str:
        id = f"{STATE_GUARD}_{purpose}".rstrip("_")
        return data_source(self._stack, type, id, *conditions, **arguments)


def _mismatch_unless(code: str, message: str) -> Postcondition:
    return must_hold(code, STATE_MISMATCH + message)


def _add_conditions(resource: TerraformResource, *conditions: Postcondition) -> None:
    """Not as an override, which would replace any conditions that a user's program gives the resource."""
    protected = resource.lifecycle.prevent_destroy if resource.lifecycle else None
    resource.lifecycle = TerraformResourceLifecycle(prevent_destroy=protected, postcondition=list(conditions))
