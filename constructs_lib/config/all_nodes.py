"""The section `nodes`, whose settings apply to every EC2 node."""

from typing import Annotated, Literal

from constructs_lib.config.base import Many, Model
from constructs_lib.config.scalars import (
    IamName,
    KmsKeyArn,
    Name,
    Policy,
    SecurityGroupId,
    SourceCidr,
    shaped,
    spelled,
)


class IngressRuleConfig(Model):
    ports: Annotated[str, shaped(r"\d{1,5}(-\d{1,5})?", "a port, or a range such as 30000-32767")]
    """The port to open on the nodes, or a range of ports such as `30000-32767`."""
    protocol: Annotated[Literal["tcp", "udp"], spelled("tcp", "udp")] = "tcp"
    """The IP protocol to allow."""
    from_cidrs: Many[SourceCidr] = []
    """The CIDR ranges that may connect to these ports."""
    from_security_groups: Many[SecurityGroupId] = []
    """The security groups whose members may connect to these ports."""

    @property
    def port_range(self) -> tuple[int, int]:
        first, _, last = self.ports.partition("-")
        return int(first), int(last or first)


class ExistingNodesConfig(Model):
    roles: Many[IamName] | None = None
    """The names of the existing nodes' IAM roles. `access.ssm` gives these roles the permissions for Session
    Manager. The default is the roles of the cluster's managed node groups."""
    security_group: SecurityGroupId | None = None
    """The security group that new nodes get, so that they can reach the Kubernetes API and the other nodes. The
    default is the node security group of terraform-aws-eks if there is one, or else the EKS cluster security group.
    Changing it rolls the nodes that eksmith added."""
    ssh_security_groups: Many[SecurityGroupId] | None = None
    """The security groups in which `access.eice` opens port 22. The default is `security_group` and the EKS cluster
    security group."""


class NodesConfig(Model):
    policies: Many[Policy] = []
    """More managed IAM policies for the role of every EC2 node, as ARNs or as the names of AWS managed policies."""
    ingress: dict[Name, IngressRuleConfig] = {}
    """More inbound rules for the node security group, each under a name of your choice."""
    disk_kms_key: KmsKeyArn | None = None
    """The KMS key that encrypts the disks of all nodes. If you leave it out, they use the account's default key for
    EBS. If that default is a customer managed key, name it here too. eksmith grants the key to
    `AWSServiceRoleForAutoScaling`, so create that role first if the account has never used Auto Scaling. Changing
    it rolls the nodes."""
    existing: ExistingNodesConfig = ExistingNodesConfig.model_construct()
    """Describes the nodes that the cluster already has. Use it only with `cluster.existing`."""
