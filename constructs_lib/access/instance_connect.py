"""An EC2 Instance Connect Endpoint, and port 22 on the nodes from it alone."""

from collections.abc import Mapping, Sequence

from cdktf_cdktf_provider_aws.ec2_instance_connect_endpoint import Ec2InstanceConnectEndpoint
from cdktf_cdktf_provider_aws.security_group import SecurityGroup
from cdktf_cdktf_provider_aws.vpc_security_group_egress_rule import VpcSecurityGroupEgressRule
from constructs import Construct

from constructs_lib.access.operator_policy import instances_of, operator_policy
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.access import ExistingEndpointConfig
from constructs_lib.policies.operator import endpoint_statements
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.ingress import allow_group
from constructs_lib.terraform.security_group import empty_security_group


class InstanceConnectEndpoint(BaseConstruct):
    """An EC2 Instance Connect Endpoint, a rule that lets it reach port 22 on nodes, and a policy for
    operators.

    Args:
        subnet_id: The private subnet for the endpoint.
        node_security_group_id: The nodes' security group, which gets the rule for port 22.
        existing: An endpoint to use instead of creating one, since AWS allows one in a VPC. It isn't changed.

    Attributes:
        endpoint: The `aws_ec2_instance_connect_endpoint`, or None with `existing`.
        endpoint_id: The endpoint's id.
        security_group: The endpoint's `aws_security_group`, or None with `existing`.
        security_group_id: The id of the endpoint's security group.
        ssh_rule: The ingress rule for port 22 on the nodes' security group.
        ssh_out_rule: The egress rule for port 22 on the endpoint's security group, or None with `existing`.
        operator_policy: The `aws_iam_policy` that lets operators open tunnels through the endpoint.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        vpc_id: str,
        subnet_id: str,
        node_security_group_id: str,
        existing: ExistingEndpointConfig | None = None,
        operator_role_arns: Sequence[str] = (),
        login_users: Sequence[str] = ("ec2-user",),
        instance_tags: Mapping[str, str] | None = None,
        auto_mode: bool = False,
    ) -> None:
        super().__init__(scope, id)
        self.security_group: SecurityGroup | None = None
        self.endpoint: Ec2InstanceConnectEndpoint | None = None
        self.ssh_out_rule: VpcSecurityGroupEgressRule | None = None
        if existing:
            self.endpoint_id, self.security_group_id = existing.id, existing.security_group_id
        else:
            self.endpoint_id, self.security_group_id = self._create(
                cluster.name, vpc_id, subnet_id, node_security_group_id
            )
        self.ssh_rule = allow_group(
            self,
            "ssh_to_nodes",
            source=self.security_group_id,
            target=node_security_group_id,
            port=22,
            description="The Instance Connect Endpoint",
        )
        instances = instances_of(cluster, instance_tags, auto_mode=auto_mode)
        endpoint_arn = instances.arn("ec2", f"instance-connect-endpoint/{self.endpoint_id}")
        self.operator_policy = operator_policy(
            self,
            cluster=cluster,
            route="eice",
            statements=endpoint_statements(instances, endpoint_arn=endpoint_arn, push_keys_for=login_users),
            role_arns=operator_role_arns,
        )

    def _create(self, name: str, vpc_id: str, subnet_id: str, node_security_group_id: str) -> tuple[str, str]:
        self.security_group = empty_security_group(
            self,
            "group",
            cluster_name=name,
            purpose="eice",
            description="The Instance Connect Endpoint",
            vpc_id=vpc_id,
        )
        self.ssh_out_rule = VpcSecurityGroupEgressRule(
            self,
            "ssh_out",
            security_group_id=self.security_group.id,
            description="SSH to the nodes",
            ip_protocol="tcp",
            from_port=22,
            to_port=22,
            referenced_security_group_id=node_security_group_id,
        )
        self.endpoint = Ec2InstanceConnectEndpoint(
            self,
            "Default",
            subnet_id=subnet_id,
            security_group_ids=[self.security_group.id],
            # Terraform's default is true, which fails in dual-stack subnets and across transit gateways.
            preserve_client_ip=False,
            tags={"Name": name},
        )
        return self.endpoint.id, self.security_group.id
