"""How people get a shell on a node."""

from typing import Annotated

from constructs_lib.config.base import Feature, Many, Model
from constructs_lib.config.scalars import (
    Architecture,
    InstanceType,
    KeyPairName,
    RetentionDays,
    RoleArn,
    SecurityGroupId,
    SourceCidr,
    shaped,
)


class RelayConfig(Feature):
    instance_type: InstanceType = "t4g.micro"
    """The EC2 instance type of the relay host."""
    architecture: Architecture | None = None
    """The CPU architecture of `instance_type`. Set it only for an instance type that is too new for eksmith to
    know."""


class TranscriptsConfig(Feature):
    retention_days: RetentionDays = 90
    """How many days CloudWatch Logs keeps the transcripts."""


class SsmConfig(Feature):
    transcripts: TranscriptsConfig = TranscriptsConfig.model_construct(enabled=False)
    """Records Session Manager shells in CloudWatch Logs. SSH sessions and tunnels are never recorded."""
    relay: RelayConfig = RelayConfig.model_construct(enabled=False)
    """Creates a small EC2 instance with no inbound port. `eksmith tunnel` reaches the private API endpoint through
    it, even when the cluster has no nodes."""


class ExistingEndpointConfig(Model):
    id: Annotated[str, shaped(r"eice-[0-9a-f]{8,17}", "an endpoint id such as eice-0123456789abcdef0")]
    """The id of the EC2 Instance Connect Endpoint."""
    security_group_id: SecurityGroupId
    """The endpoint's security group. It must allow outbound traffic to the nodes on port 22."""


class EiceConfig(Feature):
    existing: ExistingEndpointConfig | None = None
    """Uses the EC2 Instance Connect Endpoint that the VPC already has, since AWS allows only one in a VPC. If you
    leave it out, eksmith creates one."""


class SshConfig(Model):
    keys: Many[str] = []
    """The SSH public keys to install on the nodes. Each is a key, or the path of a `.pub` or `authorized_keys`
    file. Changing them rolls every node."""
    key_pair: KeyPairName | None = None
    """The name of an EC2 key pair to install on the nodes. You can use it with or without `keys`. Changing it rolls
    every node."""
    instance_connect: bool = True
    """Lets the nodes accept short-lived SSH keys from EC2 Instance Connect. Changing it rolls Bottlerocket
    nodes."""
    from_cidrs: Many[SourceCidr] = []
    """The CIDR ranges, such as a VPN's or a bastion host's, that may connect directly to port 22 on the nodes. By
    default, none may."""


class AccessConfig(Model):
    ssm: SsmConfig = SsmConfig.model_construct()
    """Lets you open a shell on a node with AWS Systems Manager (SSM) Session Manager. With `cluster.existing`, it
    is off unless you turn it on."""
    eice: EiceConfig = EiceConfig.model_construct()
    """Lets you SSH to private nodes through an EC2 Instance Connect Endpoint. With `cluster.existing`, it is off
    unless you turn it on."""
    ssh: SshConfig = SshConfig.model_construct()
    """The SSH keys that the nodes accept, and the addresses that may reach port 22."""
    operator_roles: Many[RoleArn] = []
    """The IAM roles of the people who may open a shell on the nodes. eksmith attaches the IAM policies for
    Session Manager and the Instance Connect Endpoint to these roles, so they must be in this AWS account."""
    operator_kubernetes_read: bool = False
    """Lets `operator_roles` read the Kubernetes objects that the commands `nodes`, `doctor`, `run`, `logs` and
    `upgrade` need. That does not include Secrets."""
    operator_run_command: bool = False
    """Lets `operator_roles` use SSM Run Command. They can then run commands as root on every node, with no SSH key
    and no transcript."""
