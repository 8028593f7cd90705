"""Who may use the Kubernetes API."""

from typing import Annotated, Literal

from constructs_lib.config.base import Many, Model
from constructs_lib.config.scalars import AccountId, Name, PrincipalArn, RoleArn, UserArn, shaped, spelled

AuthMode = Annotated[
    Literal["api", "api_and_config_map", "config_map"], spelled("api", "api_and_config_map", "config_map")
]

NodeType = Annotated[Literal["linux", "windows", "fargate"], spelled("linux", "windows", "fargate")]

ACCESS_POLICY_NAMES = {
    "cluster_admin": "AmazonEKSClusterAdminPolicy",
    "admin": "AmazonEKSAdminPolicy",
    "admin_view": "AmazonEKSAdminViewPolicy",
    "edit": "AmazonEKSEditPolicy",
    "view": "AmazonEKSViewPolicy",
}
MASTERS_GROUP = "system:masters"


class AccessPolicyConfig(Model):
    policy: Annotated[
        str,
        spelled(*ACCESS_POLICY_NAMES),
        shaped(
            "|".join([*ACCESS_POLICY_NAMES, r"Amazon\w+"]),
            f"one of {', '.join(ACCESS_POLICY_NAMES)}, or an EKS access policy's full name",
        ),
    ]
    """The EKS access policy: `cluster_admin`, `admin`, `admin_view`, `edit`, `view`, or a policy's full name."""
    namespaces: Many[
        Annotated[str, shaped(r"[a-z0-9*][a-z0-9*-]{0,62}", "a namespace, or a pattern: dev-*")]
    ] = []
    """The namespaces that the policy applies to. If you leave it out, the policy applies to the whole cluster."""

    @property
    def policy_name(self) -> str:
        return ACCESS_POLICY_NAMES.get(self.policy, self.policy)


class PrincipalMapping(Model):
    arn: PrincipalArn
    """The ARN of the IAM role or user, including its path if it has one."""
    username: str | None = None
    """The user name that Kubernetes sees. If you leave it out, the name is the ARN, which for a role includes the
    session name."""
    groups: Many[str] = []
    """The Kubernetes groups of the role or user. An access entry can't have the group `system:masters`, so it gets
    the cluster-admin access policy instead."""
    access_policies: Many[AccessPolicyConfig] = []
    """The EKS access policies to grant. They need access entries, so they don't work with `mode: config_map`."""


class RoleMapping(PrincipalMapping):
    arn: RoleArn
    """The ARN of the IAM role, including its path if it has one."""
    node_type: NodeType | None = None
    """Set it if this is the IAM role of nodes that you launch yourself, so that they can join the cluster. Changing
    it replaces the access entry."""


class UserMapping(PrincipalMapping):
    arn: UserArn
    """The ARN of the IAM user, including its path if it has one."""


class MastersRoleConfig(Model):
    trusted_principals: Many[PrincipalArn]
    """The ARNs of the IAM roles and users that may assume the role. An account's root ARN trusts everyone whom that
    account's IAM policies allow."""


class IdentityProviderConfig(Model):
    issuer_url: Annotated[str, shaped(r"https://[^\s?#]+", "an https:// URL with no query")]
    """The URL of the OIDC issuer. EKS must be able to reach it over the internet."""
    client_id: str
    """The client id that the provider's tokens have as their audience."""
    username_claim: str | None = None
    """The token claim that has the user's name. The default is `sub`."""
    username_prefix: str | None = None
    """A prefix that Kubernetes adds to each user name from this provider."""
    groups_claim: str | None = None
    """The token claim that lists the user's groups."""
    groups_prefix: str | None = None
    """A prefix that Kubernetes adds to each group name from this provider."""
    required_claims: dict[str, str] = {}
    """The claims that a token must have, each with its required value."""


class AuthConfig(Model):
    admins: Many[PrincipalArn]
    """The ARNs of the IAM roles and users that administer the cluster. Whoever deploys must be one of them."""
    mode: AuthMode = "api_and_config_map"
    """The EKS authentication mode: access entries (`api`), the aws-auth ConfigMap (`config_map`), or both. It can
    only move from `config_map` to `api_and_config_map` to `api`, one step in each deploy."""
    masters_role: MastersRoleConfig | None = None
    """Creates an IAM role that people can assume to become cluster administrators. If you leave it out, no such
    role is created."""
    roles: Many[RoleMapping] = []
    """More IAM roles that may use the Kubernetes API."""
    users: Many[UserMapping] = []
    """More IAM users that may use the Kubernetes API."""
    accounts: Many[AccountId] = []
    """The AWS accounts whose roles and users may all authenticate. Each gets its ARN as its user name, and no
    groups. This needs the aws-auth ConfigMap, so it doesn't work with `mode: api`."""
    creator: PrincipalArn | None = None
    """The IAM role or user that created the cluster, if the cluster began in `config_map` mode. EKS gives the
    creator an access entry when you leave that mode, and eksmith then takes that entry over."""
    adopt_config_map: bool = False
    """Takes over an aws-auth ConfigMap that already exists. You must declare every mapping that is in it. eksmith
    never deletes an adopted ConfigMap."""
    identity_providers: dict[Name, IdentityProviderConfig] = {}
    """The OIDC identity providers whose tokens the Kubernetes API accepts, by name."""
