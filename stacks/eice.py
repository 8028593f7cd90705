"""The EC2 Instance Connect Endpoint."""

from constructs import Construct

from constructs_lib.access.instance_connect import InstanceConnectEndpoint
from constructs_lib.config import PlatformConfig
from constructs_lib.terraform.text import expression, term
from stacks.base import PlatformStack
from stacks.typed_outputs import Outputs


class EiceOutputs(Outputs):
    endpoint_id: str = ""
    """The Instance Connect Endpoint's id. Empty if `access.eice` is off."""
    security_group_id: str = ""
    """The id of the endpoint's security group. Empty if `access.eice` is off."""
    operator_policy_arn: str = ""
    """The ARN of the IAM policy that lets operators use the endpoint. Empty if `access.eice` is off."""


class EiceStack(PlatformStack[EiceOutputs]):
    """The `eice` stack, with the EC2 Instance Connect Endpoint.

    Attributes:
        endpoint: The `InstanceConnectEndpoint`, or None if `access.eice` is off.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "eice")
        self.endpoint: InstanceConnectEndpoint | None = None
        if not config.access.eice.enabled:
            self.export()
            return
        is_existing = config.cluster.existing
        security_group = "${each.value}" if is_existing else self.read("cluster", "node_security_group_id")
        self.endpoint = InstanceConnectEndpoint(
            self,
            "eice",
            cluster=self.cluster_ref,
            vpc_id=self.read("vpc", "vpc_id"),
            subnet_id=self.read_key("vpc", "private_subnet_ids", config.home_zone),
            node_security_group_id=security_group,
            instance_tags=self._instance_tags,
            auto_mode=config.cluster.has_auto_mode,
            existing=config.access.eice.existing,
            operator_role_arns=config.access.operator_roles,
            login_users=config.login_users if config.access.ssh.instance_connect else (),
        )
        if is_existing:
            self._repeat_rules(self.endpoint)
        self.export(
            endpoint_id=self.endpoint.endpoint_id,
            security_group_id=self.endpoint.security_group_id,
            operator_policy_arn=self.endpoint.operator_policy.arn,
        )

    def _repeat_rules(self, endpoint: InstanceConnectEndpoint) -> None:
        """An existing cluster's nodes may be in several security groups."""
        from stacks.existing.lookups import ssh_security_groups

        groups = ssh_security_groups(self, self.config, self.cluster_ref.security_group_id)
        endpoint.ssh_rule.add_override("for_each", expression(groups))
        if endpoint.ssh_out_rule:
            # Also to the shared group, in which the owner may prefer to open the port.
            shared = term(self._node_network()[0].security_group_id)
            endpoint.ssh_out_rule.add_override("for_each", expression(f"setunion({groups}, [{shared}])"))
