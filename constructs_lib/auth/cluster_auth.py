"""Everything that admits someone to the Kubernetes API, in any of the three modes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cdktf import TerraformResource
from cdktf_cdktf_provider_aws.eks_identity_provider_config import (
    EksIdentityProviderConfig,
    EksIdentityProviderConfigOidc,
)
from constructs import Construct

from constructs_lib.auth.aws_auth import AwsAuth
from constructs_lib.auth.entries import NodeAccessEntry, PrincipalEntry
from constructs_lib.auth.mappings import Grant, node_grant, principal_grants
from constructs_lib.auth.operator_access import OperatorRbac, with_operators
from constructs_lib.auth.plan_access import PLAN_GROUP, PlanRbac, plan_grant
from constructs_lib.cluster.api_steps import wait_for_api
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.auth import MASTERS_GROUP, AuthConfig, IdentityProviderConfig, RoleMapping
from constructs_lib.config.identity import Identity
from constructs_lib.config.scalars import OperatingSystemName
from constructs_lib.names import role_name
from constructs_lib.node_kinds import NODE_KINDS, NodeKind
from constructs_lib.node_os import SYSTEMS
from constructs_lib.policies.document import allow, trust
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.ids import principal_id
from constructs_lib.terraform.role import Role
from constructs_lib.terraform.text import literal, literal_map, optional_literal


class ClusterAuth(BaseConstruct):
    """Gives people and nodes access to the Kubernetes API, with access entries, the aws-auth ConfigMap or
    both.

    The stack needs `kubernetes_provider`, unless `config.mode` is `api` and there are no `reader_role_arns`.

    Args:
        config: The settings of `auth`. Its `mode` must be the cluster's authentication mode.
        node_role_arns: The ARNs of the node roles, by kind: `managed`, `self-managed`, `karpenter` or
            `fargate`.
        identity: The identity that you gave `kubernetes_provider`.
        creator_is_admin: Pass `Cluster.creator_is_admin`. If it is true, the access entry that EKS made for
            `config.creator` is imported.
        plan_role: The ARN of the role that plans in CI. It must not also be an admin or a role in `config`.
        reader_role_arns: Roles that may read the Kubernetes objects that `eksmith doctor` reads.

    Attributes:
        entries: A construct for each IAM role or user, with its access `entry` and policy `associations`.
        node_entries: The `NodeAccessEntry` of each kind of node for which EKS doesn't create one.
        aws_auth: The construct with the aws-auth `config_map`, or None in `api` mode.
        masters_role: The `Role` of `config.masters_role`, or None.
        identity_providers: Each `aws_eks_identity_provider_config`, by name.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        config: AuthConfig,
        node_role_arns: Mapping[NodeKind, str],
        identity: Identity | None = None,
        creator_is_admin: str = "true",
        plan_role: str | None = None,
        reader_role_arns: Sequence[str] = (),
        permissions_boundary: str | None = None,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        after = dependables(self, depends_on)
        self._check(config, ("auth",))
        self._cluster, self._config, self._depends_on = cluster, config, after
        self._creator_is_admin = creator_is_admin
        self._planner = plan_grant(plan_role, config.mode) if plan_role else None
        self._readers = reader_role_arns
        if self._planner and reader_role_arns:
            self._planner = replace(self._planner, groups=[PLAN_GROUP])
        self._masters: list[Grant] = []
        self._nodes = [node_grant(kind, arn) for kind, arn in sorted(node_role_arns.items())]
        self.masters_role: Role | None = None
        if config.masters_role:
            self.masters_role = Role(
                self,
                "masters_role",
                name=role_name(cluster.name, "masters"),
                partition=cluster.partition,
                trust=trust({"AWS": sorted(set(config.masters_role.trusted_principals))}),
                statements=[allow("DescribeCluster", ["eks:DescribeCluster"], [cluster.arn])],
                permissions_boundary=permissions_boundary,
            )
            username = "masters:{{SessionName}}"
            self._masters.append(
                Grant(id="masters", arn=self.masters_role.arn, username=username, groups=[MASTERS_GROUP])
            )

        grants = self._grants(config)
        self.entries: dict[str, PrincipalEntry] = {}
        self.node_entries: dict[NodeKind, NodeAccessEntry] = {}
        if config.mode != "config_map":
            self._write_entries(grants)
            self.node_entries = {
                kind: NodeAccessEntry(self, f"{kind}_nodes", cluster=cluster, role_arn=arn, depends_on=after)
                for kind, arn in node_role_arns.items()
                if not NODE_KINDS[kind].managed_by_eks
            }

        self.aws_auth: AwsAuth | None = None
        if config.mode != "api":
            self.aws_auth = AwsAuth(
                self,
                "aws_auth",
                cluster=cluster,
                identity=identity or Identity(),
                grants=[*self._nodes, *grants],
                accounts=config.accounts,
                adopt=config.adopt_config_map,
                after=after,
                admin_policies=self._admin_policies(grants),
            )
            if plan_role and config.mode == "config_map":
                PlanRbac(self, "plan", depends_on=[self.aws_auth.config_map])

        if reader_role_arns:
            ready = (
                self.aws_auth.config_map
                if self.aws_auth
                else wait_for_api(
                    self, cluster, identity or Identity(), [*after, *self._admin_policies(grants)]
                )
            )
            OperatorRbac(self, "operators", planned=bool(plan_role), depends_on=[ready])

        self.identity_providers: dict[str, EksIdentityProviderConfig] = {}
        for name, provider in sorted(config.identity_providers.items()):
            self.identity_providers[name] = EksIdentityProviderConfig(
                self,
                f"oidc_{name}",
                cluster_name=cluster.id,
                oidc=_oidc(name, provider),
                # EKS runs one cluster update at a time.
                depends_on=[*after, *list(self.identity_providers.values())[-1:]],
            )

    def add_role_mapping(self, mapping: RoleMapping) -> None:
        """Gives one more IAM role access, as an item of `config.roles` does."""
        config = self._config.model_copy(update={"roles": [*self._config.roles, mapping]})
        self._check(config, ("auth",))
        grants = self._grants(config)
        self._config = config
        if config.mode != "config_map":
            self._write_entries(grants)
        if self.aws_auth:
            self.aws_auth.update([*self._nodes, *grants], self._admin_policies(grants))

    def map_node_role(self, kind: NodeKind, role_arn: str, os: OperatingSystemName = "al2023") -> None:
        """Adds a `GroupRole` to aws-auth. The role needn't exist yet. In `api` mode this does nothing."""
        self._nodes.append(node_grant(kind, role_arn, SYSTEMS[os].kubernetes_groups))
        if self.aws_auth:
            grants = self._grants(self._config)
            self.aws_auth.update([*self._nodes, *grants], self._admin_policies(grants))

    def _grants(self, config: AuthConfig) -> list[Grant]:
        grants, planner = with_operators(principal_grants(config), self._readers), self._planner
        if planner and any(grant.id.lower() == planner.id.lower() for grant in grants):
            raise ValueError(
                f"plan_role {planner.arn} is also in config.admins or config.roles. Use a separate role for plans"
            )
        return [*grants, *filter(None, [planner]), *self._masters]

    def _write_entries(self, grants: Sequence[Grant]) -> None:
        creator = self._config.creator
        for grant in grants:
            if grant.id in self.entries:
                self.entries[grant.id].update(grant)
                continue
            entry = PrincipalEntry(self, cluster=self._cluster, grant=grant, depends_on=self._depends_on)
            self.entries[grant.id] = entry
            if creator and grant.id == principal_id(creator, -1):
                entry.adopt_if(self._creator_is_admin)

    def _admin_policies(self, grants: Sequence[Grant]) -> list[TerraformResource]:
        admins = (grant.id for grant in grants if MASTERS_GROUP in grant.groups and grant.id in self.entries)
        return [policy for id in admins for policy in self.entries[id].associations]


def _oidc(name: str, provider: IdentityProviderConfig) -> EksIdentityProviderConfigOidc:
    return EksIdentityProviderConfigOidc(
        identity_provider_config_name=name,
        issuer_url=literal(provider.issuer_url),
        client_id=literal(provider.client_id),
        username_claim=optional_literal(provider.username_claim),
        username_prefix=optional_literal(provider.username_prefix),
        groups_claim=optional_literal(provider.groups_claim),
        groups_prefix=optional_literal(provider.groups_prefix),
        required_claims=literal_map(provider.required_claims) or None,
    )
