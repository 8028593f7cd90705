"""The role with which GitHub Actions plans pull requests."""

import re
from collections.abc import Sequence

from cdktf_cdktf_provider_aws.iam_openid_connect_provider import IamOpenidConnectProvider
from constructs import Construct

from constructs_lib.config.aws import StateConfig
from constructs_lib.facts.arns import partition_of
from constructs_lib.policies.document import trust
from constructs_lib.policies.plan import plan_statements
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.ids import require_known
from constructs_lib.terraform.role import Role

_ISSUER = "token.actions.githubusercontent.com"
_AUDIENCE = "sts.amazonaws.com"
_REPOSITORY = re.compile(r"[\w-]+/[\w.-]+|[\w-]+@\d+/[\w.-]+@\d+", re.ASCII)


class PlanRole(BaseConstruct):
    """A read-only IAM role with which GitHub Actions plans the pull requests of one repository.

    Put its ARN in `ci.plan_role` to give it access to a cluster.

    Args:
        name: The role's name.
        region: The region of the platforms that it may read.
        repository: The repository as GitHub's OIDC tokens name it: `owner@id/name@id`, or `owner/name` for an
            older repository.
        state: The state bucket that it may read.
        chart_repositories: Each `chart_repository` that is in private ECR.
        ami_parameters: Each `ami.ssm_parameter` that AWS doesn't publish. A name may end in `*`.
        oidc_provider_arn: The account's OIDC provider for GitHub, if it has one. By default, one is created.

    Attributes:
        role: The `Role`.
        oidc_provider: The `aws_iam_openid_connect_provider`, or None with `oidc_provider_arn`.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        name: str,
        region: str,
        repository: str,
        state: StateConfig,
        chart_repositories: Sequence[str] = (),
        ami_parameters: Sequence[str] = (),
        oidc_provider_arn: str | None = None,
        permissions_boundary: str | None = None,
    ) -> None:
        super().__init__(scope, id)
        require_known(region, "the region")
        if not _REPOSITORY.fullmatch(repository):
            raise ValueError(
                f"repository is {repository!r}, but it must name exactly one GitHub repository."
                " Write owner@id/name@id, or owner/name"
            )
        self.oidc_provider: IamOpenidConnectProvider | None = None
        if oidc_provider_arn is None:
            self.oidc_provider = IamOpenidConnectProvider(
                self, "github", url=f"https://{_ISSUER}", client_id_list=[_AUDIENCE]
            )
            oidc_provider_arn = self.oidc_provider.arn
        claims = {f"{_ISSUER}:aud": _AUDIENCE, f"{_ISSUER}:sub": f"repo:{repository}:pull_request"}
        self.role = Role(
            self,
            "Default",
            name=name,
            partition=partition_of(region),
            trust=trust(
                {"Federated": oidc_provider_arn}, ["sts:AssumeRoleWithWebIdentity"], {"StringEquals": claims}
            ),
            statements=plan_statements(region, state, chart_repositories, ami_parameters),
            permissions_boundary=permissions_boundary,
        )

    @property
    def arn(self) -> str:
        """The role's ARN."""
        return self.role.arn
