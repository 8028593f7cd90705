"""Session Manager. The agent is already in every EKS AMI, so nothing is installed."""

from collections.abc import Mapping, Sequence

from cdktf_cdktf_provider_aws.iam_role_policy_attachment import IamRolePolicyAttachment
from constructs import Construct

from constructs_lib.access.operator_policy import instances_of, operator_policy
from constructs_lib.access.transcripts import Transcripts
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.access import TranscriptsConfig
from constructs_lib.facts.arns import policy_arn
from constructs_lib.names import SSM_POLICY, shell_document_name
from constructs_lib.policies.operator import run_command_statements, session_manager_statements
from constructs_lib.terraform.base import BaseConstruct


class SessionManager(BaseConstruct):
    """Lets operators open a shell on nodes with Session Manager.

    It attaches `AmazonSSMManagedInstanceCore` to the node roles, and creates an IAM policy for operators.

    Args:
        node_role_names: The names of the node roles, under keys of your choice.
        transcripts: Settings for recording shells in CloudWatch Logs. By default, nothing is recorded.
        run_command: Whether operators may also use SSM Run Command on the nodes.

    Attributes:
        attachments: The `aws_iam_role_policy_attachment` of each node role, by your key.
        operator_policy: The `aws_iam_policy` that lets operators start sessions.
        transcripts: The construct that records shells, with its `log_group`. None if recording is off.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        node_role_names: Mapping[str, str],
        operator_role_arns: Sequence[str] = (),
        login_users: Sequence[str] = ("ec2-user",),
        instance_tags: Mapping[str, str] | None = None,
        auto_mode: bool = False,
        transcripts: TranscriptsConfig | None = None,
        run_command: bool = False,
    ) -> None:
        super().__init__(scope, id)
        self.attachments = {
            key: IamRolePolicyAttachment(
                self, f"{key}_nodes", role=name, policy_arn=policy_arn(SSM_POLICY, cluster.partition)
            )
            for key, name in node_role_names.items()
        }
        self.transcripts: Transcripts | None = None
        if transcripts and transcripts.enabled:
            self.transcripts = Transcripts(
                self,
                "transcripts",
                cluster_name=cluster.name,
                node_role_names=node_role_names,
                config=transcripts,
            )
        # With transcripts, the account's own shell document is left out: it would record nothing.
        shell = {"shell_document": shell_document_name(cluster.name)} if self.transcripts else {}
        instances = instances_of(cluster, instance_tags, auto_mode=auto_mode)
        self.operator_policy = operator_policy(
            self,
            cluster=cluster,
            route="ssm",
            statements=session_manager_statements(instances, push_keys_for=login_users, **shell),
            role_arns=operator_role_arns,
        )
        if run_command:
            # A policy of its own, since IAM limits each one's size.
            operator_policy(
                Construct(self, "run_command"),
                cluster=cluster,
                route="run-command",
                statements=run_command_statements(instances),
                role_arns=operator_role_arns,
            )
