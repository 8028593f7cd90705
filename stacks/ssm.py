"""Session Manager, and the relay host."""

from constructs import Construct

import constructs_lib  # Its names load on first use, and few platforms use these.
from constructs_lib.access.session_manager import SessionManager
from constructs_lib.config import PlatformConfig
from constructs_lib.node_kinds import EC2_KINDS
from stacks.base import PlatformStack
from stacks.typed_outputs import Outputs


class SsmOutputs(Outputs):
    operator_policy_arn: str = ""
    """The ARN of the IAM policy that lets operators use Session Manager. Empty if `access.ssm` is off."""
    relay_instance_id: str = ""
    """The relay host's instance id. Empty without `access.ssm.relay`."""
    transcript_log_group_name: str = ""
    """The CloudWatch log group of recorded shells. Empty without `access.ssm.transcripts`."""


class SsmStack(PlatformStack[SsmOutputs]):
    """The `ssm` stack, with Session Manager access and the relay host.

    Attributes:
        session_manager: The `SessionManager`, or None if `access.ssm` is off.
        relay: The `RelayHost`, or None.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "ssm")
        self.session_manager: SessionManager | None = None
        self.relay: constructs_lib.RelayHost | None = None
        if not config.access.ssm.enabled:
            self.export()
            return
        kinds = () if config.cluster.existing else EC2_KINDS
        self.session_manager = SessionManager(
            self,
            "ssm",
            cluster=self.cluster_ref,
            node_role_names={k: self.read_key("cluster", "node_role_names", k) for k in kinds},
            instance_tags=self._instance_tags,
            auto_mode=config.cluster.has_auto_mode,
            operator_role_arns=config.access.operator_roles,
            login_users=config.login_users if config.access.ssh.instance_connect else (),
            transcripts=config.access.ssm.transcripts,
            run_command=config.access.operator_run_command,
        )
        if config.cluster.existing:
            from stacks.existing.lookups import node_role_names
            from stacks.existing.node_roles import allow_agent

            policy = allow_agent(self, self, "existing_nodes", "${each.value}")
            policy.add_override("for_each", f"${{{node_role_names(self, config)}}}")
        if config.access.ssm.relay.enabled:
            self.relay = constructs_lib.RelayHost(
                self,
                "relay",
                cluster=self.cluster_ref,
                vpc_id=self.read("vpc", "vpc_id"),
                subnet_id=self.read_key("vpc", "private_subnet_ids", config.home_zone),
                api_security_group_id=self.read("cluster", "api_security_group_id"),
                config=config.access.ssm.relay,
                permissions_boundary=config.aws.permissions_boundary,
            )
        transcripts = self.session_manager.transcripts
        if transcripts and self.relay:
            transcripts.allow_writes("relay", self.relay.role.role.name)
        self.export(
            transcript_log_group_name=transcripts.log_group.name if transcripts else "",
            operator_policy_arn=self.session_manager.operator_policy.arn,
            relay_instance_id=self.relay.instance.id if self.relay else "",
        )
