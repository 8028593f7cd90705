"""The security group that every EC2 node has, beside EKS's own."""

from collections.abc import Mapping, Sequence

from cdktf_cdktf_provider_aws.vpc_security_group_egress_rule import VpcSecurityGroupEgressRule
from cdktf_cdktf_provider_aws.vpc_security_group_ingress_rule import VpcSecurityGroupIngressRule
from constructs import Construct

from constructs_lib.config.all_nodes import IngressRuleConfig
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.ingress import allow_ingress
from constructs_lib.terraform.security_group import empty_security_group


class NodeSecurityGroup(BaseConstruct):
    """A security group for nodes, with the rules for traffic from outside the cluster. Egress is open.

    Traffic inside the cluster uses the cluster security group that EKS creates. This one has no
    `kubernetes.io/cluster` tag, because the load balancer controller needs exactly one security group with
    that tag on each node.

    Args:
        ssh_from_cidrs: CIDR ranges that may connect to port 22.
        ingress: The settings of `nodes.ingress`.
        ipv6: Whether to open IPv6 egress too. Set it in a dual-stack VPC.

    Attributes:
        security_group: The `aws_security_group`.
        ingress: Every `aws_vpc_security_group_ingress_rule`.
        egress: The `aws_vpc_security_group_egress_rule` for IPv4.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster_name: str,
        vpc_id: str,
        ssh_from_cidrs: Sequence[str] = (),
        ingress: Mapping[str, IngressRuleConfig] | None = None,
        ipv6: bool = False,
    ) -> None:
        super().__init__(scope, id)
        self.security_group = empty_security_group(
            self,
            "Default",
            cluster_name=cluster_name,
            purpose="nodes",
            description="EKS nodes",
            vpc_id=vpc_id,
        )
        self.egress = VpcSecurityGroupEgressRule(
            self,
            "out",
            security_group_id=self.id,
            description="Anywhere",
            ip_protocol="-1",
            cidr_ipv4="0.0.0.0/0",
        )
        if ipv6:
            VpcSecurityGroupEgressRule(
                self,
                "out_ipv6",
                security_group_id=self.id,
                description="Anywhere",
                ip_protocol="-1",
                cidr_ipv6="::/0",
            )
        self.ingress = allow_ingress(
            self,
            "ssh",
            security_group_id=self.id,
            ports=(22, 22),
            description="Direct SSH",
            cidrs=ssh_from_cidrs,
        )
        for name, rule in (ingress or {}).items():
            self.add_ingress_rule(name, rule)

    def add_ingress_rule(self, name: str, rule: IngressRuleConfig) -> list[VpcSecurityGroupIngressRule]:
        """Opens ports, as an item of `ingress` does. Returns one resource for each source."""
        self._check(rule, ("nodes", "ingress", name))
        added = allow_ingress(
            self,
            f"rule_{name}",
            security_group_id=self.id,
            ports=rule.port_range,
            protocol=rule.protocol,
            description=name,
            cidrs=rule.from_cidrs,
            security_groups=rule.from_security_groups,
        )
        self.ingress += added
        return added

    @property
    def id(self) -> str:
        """The security group's id."""
        return self.security_group.id
