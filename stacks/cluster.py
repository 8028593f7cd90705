"""The control plane, and all that must exist before the first node."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from cdktf import ITerraformDependable
from cdktf_cdktf_provider_aws.data_aws_eks_cluster import DataAwsEksCluster
from constructs import Construct

from constructs_lib.auth.caller import require_caller
from constructs_lib.catalog import addon_entry
from constructs_lib.cluster.addon import Addon
from constructs_lib.cluster.cluster import Cluster
from constructs_lib.cluster.leftover_logs import adopt_leftover
from constructs_lib.cluster.node_role import NodeRole
from constructs_lib.cluster.node_security_group import NodeSecurityGroup
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.cluster.workload_role import WorkloadRole
from constructs_lib.config import PlatformConfig, WorkloadRoleConfig
from constructs_lib.config.values import overlay
from constructs_lib.node_kinds import EC2_KINDS, NODE_KINDS, NodeKind
from constructs_lib.terraform.addresses import address
from constructs_lib.terraform.conditions import refuse_unless
from constructs_lib.terraform.text import expression, literal
from stacks.base import PlatformStack
from stacks.typed_outputs import Outputs


class ClusterOutputs(Outputs):
    cluster_name: str = ""
    """The cluster's name."""
    cluster_arn: str = ""
    """The cluster's ARN."""
    cluster_version: str = ""
    """The control plane's Kubernetes version."""
    # Given an empty host, the Kubernetes and Helm providers would dial localhost.
    cluster_endpoint: str = "https://cluster-not-deployed.invalid"
    """The URL of the Kubernetes API."""
    cluster_certificate_authority: str = ""
    """The cluster's CA certificate, in base64."""
    cluster_role_arn: str = ""
    """The ARN of the control plane's IAM role. Empty with `cluster.existing`."""
    cluster_security_group_id: str = ""
    """The id of the cluster security group that EKS created."""
    api_security_group_id: str = ""
    """The id of the private API endpoint's security group. Empty with `cluster.existing`."""
    node_security_group_id: str = ""
    """The id of the security group that eksmith adds to nodes. Empty with `cluster.existing`."""
    service_cidr: str = "172.20.0.0/16"
    """The CIDR range of Kubernetes Services."""
    oidc_issuer: str = ""
    """The URL of the cluster's OIDC issuer."""
    oidc_provider_arn: str = ""
    """The ARN of the IAM OIDC provider, for IRSA. Empty with `cluster.existing`."""
    kms_key_arn: str = ""
    """The ARN of the KMS key that encrypts Kubernetes secrets. Empty with `cluster.existing`."""
    log_group_name: str = ""
    """The CloudWatch log group of the control plane's logs. Empty with `cluster.existing`."""
    creator_is_admin: str = "false"
    """`true` if eksmith created the cluster in `config_map` mode, which makes its creator an admin."""
    node_role_arns: Mapping[str, str] = {}
    """The node roles' ARNs, by kind: `managed`, `self-managed`, `karpenter` and `fargate`. Empty with
    `cluster.existing`.
    """
    node_role_names: Mapping[str, str] = {}
    """The node roles' names, by kind. Empty with `cluster.existing`."""
    node_instance_profiles: Mapping[str, str] = {}
    """The instance profiles' names, for the kinds `self-managed` and `karpenter`. Empty with `cluster.existing`."""
    workload_role_arns: Mapping[str, str] = {}
    """The ARN of each role in `workload_roles`, by name."""
    update_kubeconfig_command: str = ""
    """The `aws eks update-kubeconfig` command that sets up kubectl for this cluster."""


class ClusterStack(PlatformStack[ClusterOutputs]):
    """The `cluster` stack, with the control plane and everything that must exist before the first node.

    Attributes:
        cluster: The `Cluster`. It doesn't exist with `cluster.existing`.
        node_security_group: The `NodeSecurityGroup`. It doesn't exist with `cluster.existing`.
        node_roles: Each `NodeRole`, by kind. Empty with `cluster.existing`.
        addons: Each `Addon` that is installed before nodes, by name.
        workload_roles: Each `WorkloadRole`, by name.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "cluster")
        self.node_roles: dict[NodeKind, NodeRole] = {}
        self._ref = self._look_up() if config.cluster.existing else self._build()
        self._add_addons()
        self.workload_roles = {
            name: self._workload_role(name, each) for name, each in config.workload_roles.items()
        }
        self._export()

    def prepare_stack(self) -> None:
        if self.config.cluster.existing:
            from stacks.existing.checks import add_check_steps

            add_check_steps(self, self.addons)
        super().prepare_stack()

    def _look_up(self) -> ClusterRef:
        from stacks.existing.checks import cluster_conditions

        config = self.config
        conditions = refuse_unless(*cluster_conditions(config, self.read("vpc", "vpc_id")))
        found = DataAwsEksCluster(self, "existing", name=config.name, lifecycle=conditions)
        ref = ClusterRef.of(found, name=config.name, region=config.region, ip_family=config.cluster.ip_family)
        return replace(ref, prefix=config.resource_prefix)

    def _build(self) -> ClusterRef:
        config = self.config
        boundary, vpc_id = config.aws.permissions_boundary, self.read("vpc", "vpc_id")
        caller = require_caller(self, "deployer", allowed=config.admins, plan_role=config.ci.plan_role)
        private_ranges = [
            *config.cluster.private_access_cidrs,
            *(p.cidr for p in config.network.peering.values()),
        ]
        # Auto Mode's built-in pools launch nodes in the cluster's subnets, and intra subnets have no route out.
        tier = "private" if config.cluster.has_auto_mode and not config.network.existing else "intra"
        subnets = {
            zone: self.read_key("vpc", f"{tier}_subnet_ids", zone) for zone in config.control_plane_zones
        }
        self.cluster = Cluster(
            self,
            "cluster",
            name=config.name,
            region=config.region,
            vpc_id=vpc_id,
            subnet_ids=subnets,
            config=config.cluster.model_copy(
                update={"private_access_cidrs": list(dict.fromkeys(private_ranges))}
            ),
            auth_mode=config.auth.mode,
            creator=config.auth.creator,
            protect=config.protect,
            permissions_boundary=boundary,
        )
        adopt_leftover(self.cluster.log_group)
        guard = partial(
            self._guard.require_own_cluster,
            caller=caller,
            vpc_id=vpc_id,
            may_be_shared=bool(config.network.existing),
        )
        exists = "" if config.cluster.role else guard(self.cluster.role.role)
        self.node_security_group = NodeSecurityGroup(
            self,
            "nodes",
            cluster_name=config.name,
            vpc_id=vpc_id,
            ssh_from_cidrs=config.access.ssh.from_cidrs,
            ingress=config.nodes.ingress,
            ipv6=config.is_dual_stack,
        )
        # Every kind, in use or not: this stack deploys first, and must not take a role from running nodes.
        self.node_roles = {
            kind: NodeRole(
                self,
                f"{kind}_node",
                cluster_name=config.name,
                region=config.region,
                kind=kind,
                policies=config.nodes.policies if kind in EC2_KINDS else (),
                ip_family=config.cluster.ip_family,
                permissions_boundary=boundary,
            )
            for kind in NODE_KINDS
        }
        if config.cluster.role:
            # The guard needs a role of ours that lasts as long as the cluster.
            node_role, cluster = self.node_roles["managed"].role, self.cluster.cluster
            cluster.depends_on = [*(cluster.depends_on or ()), address(node_role)]
            exists = guard(node_role)
        if config.cluster.auto_mode:
            from stacks.auto_mode import guard_auto_mode

            guard_auto_mode(self, config, cluster_exists=exists, subnet_ids=subnets.values())
        return self.cluster.ref

    def _add_addons(self) -> None:
        early = (name for name in self.config.enabled_addons if addon_entry(name).before_nodes)
        self.addons = {name: self._addon(name) for name in early}

    def _addon(self, name: str) -> Addon:
        config, entry = self.config, addon_entry(name)
        addon, defaults = config.enabled_addons[name], entry.default_values(config)
        zones = config.pod_zones
        if ours := entry.network_values(
            config, {z: self.read_key("vpc", "pod_subnet_ids", z) for z in zones}
        ):
            addon = addon.model_copy(update={"values": overlay(ours, addon.values)})
        return Addon(
            self,
            f"addon_{name}",
            cluster=self._ref,
            name=name,
            config=addon,
            default_values=defaults,
            permissions_boundary=config.aws.permissions_boundary,
            depends_on=self._attach(entry.cluster_policies(defaults | addon.values)),
        )

    def _attach(self, policies: list[str]) -> list[ITerraformDependable]:
        return self.cluster.attach_policies(policies) if policies else []

    def _workload_role(self, name: str, config: WorkloadRoleConfig) -> WorkloadRole:
        return WorkloadRole(
            self,
            f"workload_{name}",
            cluster=self._ref,
            name=f"pod-{name}",
            config=config,
            permissions_boundary=self.config.aws.permissions_boundary,
        )

    def _add_workload_role(self, name: str, config: WorkloadRoleConfig) -> WorkloadRole:
        self.workload_roles[name] = self._workload_role(name, config)
        self._export()
        return self.workload_roles[name]

    def _export(self) -> None:
        ref = self._ref
        self.export(
            cluster_name=ref.id,
            cluster_arn=ref.arn,
            cluster_version=ref.version,
            cluster_endpoint=ref.endpoint,
            cluster_certificate_authority=ref.certificate_authority,
            cluster_security_group_id=ref.security_group_id,
            service_cidr=ref.service_cidr,
            oidc_issuer=ref.oidc_issuer,
            workload_role_arns={name: role.arn for name, role in self.workload_roles.items()},
            update_kubeconfig_command=literal(_update_kubeconfig_command(self.config)),
            **({} if self.config.cluster.existing else self._outputs_of_built()),
        )

    def _outputs_of_built(self) -> dict[str, Any]:
        cluster, roles = self.cluster, self.node_roles
        return {
            "cluster_role_arn": cluster.role_arn,
            "api_security_group_id": cluster.api_security_group.id,
            "node_security_group_id": self.node_security_group.id,
            "oidc_provider_arn": cluster.oidc_provider.arn,
            "kms_key_arn": cluster.key_arn,
            "log_group_name": cluster.log_group.name,
            "creator_is_admin": expression(f"tostring({cluster.creator_is_admin} == true)"),
            "node_role_arns": {kind: role.arn for kind, role in roles.items()},
            "node_role_names": {kind: role.role.name for kind, role in roles.items()},
            "node_instance_profiles": {
                kind: role.instance_profile_name for kind, role in roles.items() if role.instance_profile
            },
        }


def _update_kubeconfig_command(config: PlatformConfig) -> str:
    """With the file's identity and not an override, so that CI plans show no change."""
    command = ["aws", "eks", "update-kubeconfig", "--name", config.name, "--region", config.region]
    if config.aws.profile:
        command += ["--profile", config.aws.profile]
    if role := config.aws.assume_role:
        command += ["--role-arn", role, "--assume-role-arn", role]
    return shlex.join(command)
