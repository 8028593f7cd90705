"""The typed models of the configuration. Nothing here imports jsii."""

import importlib
from typing import TYPE_CHECKING

from constructs_lib.config.access import (
    AccessConfig,
    EiceConfig,
    ExistingEndpointConfig,
    RelayConfig,
    SshConfig,
    SsmConfig,
    TranscriptsConfig,
)
from constructs_lib.config.all_nodes import ExistingNodesConfig, IngressRuleConfig, NodesConfig
from constructs_lib.config.apps import ChartRoleConfig, HelmChartConfig, ManifestConfig, NamespaceConfig
from constructs_lib.config.auth import (
    AccessPolicyConfig,
    AuthConfig,
    IdentityProviderConfig,
    MastersRoleConfig,
    PrincipalMapping,
    RoleMapping,
    UserMapping,
)
from constructs_lib.config.auto_mode import AutoModeConfig
from constructs_lib.config.aws import AwsConfig, StateConfig
from constructs_lib.config.ci import CiConfig
from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.controllers import (
    AcmeConfig,
    CertManagerConfig,
    ControllersConfig,
    EbsConfig,
    EfsConfig,
    ExternalDnsConfig,
    ExternalSecretsConfig,
    LoadBalancerConfig,
    MetricsServerConfig,
    NvidiaDevicePluginConfig,
)
from constructs_lib.config.fargate import FargateProfileConfig, FargateSelector
from constructs_lib.config.findings import ConfigError, Finding, Rule, Severity
from constructs_lib.config.identity import Identity
from constructs_lib.config.karpenter import (
    BudgetConfig,
    DisruptionConfig,
    ExistingKarpenterConfig,
    KarpenterConfig,
    NodeClassConfig,
    NodePoolConfig,
    RequirementConfig,
)
from constructs_lib.config.kubelet import KubeletConfig
from constructs_lib.config.machines import AmiConfig, MetadataConfig, VolumeConfig
from constructs_lib.config.network import (
    ExistingVpcConfig,
    FlowLogsConfig,
    NetworkConfig,
    PeeringConfig,
    PodSecurityGroupsConfig,
    ZoneCidrs,
)
from constructs_lib.config.node_options import (
    CapacityReservationConfig,
    MixedConfig,
    NodeSshConfig,
    PlacementConfig,
    RepairConfig,
    RepairOverrideConfig,
)
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig, Taint
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.workloads import (
    AddonConfig,
    ClusterAutoscalerConfig,
    PodRoleConfig,
    StatementConfig,
    WorkloadRoleConfig,
)

# These three were released here. They load on first use, since the reader imports the models.
if TYPE_CHECKING:
    from constructs_lib.reader.loading import config_files, load_config, load_configs
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("constructs_lib.reader.loading"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "AccessConfig",
    "AccessPolicyConfig",
    "AcmeConfig",
    "AddonConfig",
    "AmiConfig",
    "AuthConfig",
    "AutoModeConfig",
    "AwsConfig",
    "BudgetConfig",
    "CapacityReservationConfig",
    "CertManagerConfig",
    "ChartRoleConfig",
    "CiConfig",
    "ClusterAutoscalerConfig",
    "ClusterConfig",
    "ConfigError",
    "ControllersConfig",
    "DisruptionConfig",
    "EbsConfig",
    "EfsConfig",
    "EiceConfig",
    "ExistingEndpointConfig",
    "ExistingKarpenterConfig",
    "ExistingNodesConfig",
    "ExistingVpcConfig",
    "ExternalDnsConfig",
    "ExternalSecretsConfig",
    "FargateProfileConfig",
    "FargateSelector",
    "Finding",
    "FlowLogsConfig",
    "HelmChartConfig",
    "Identity",
    "IdentityProviderConfig",
    "IngressRuleConfig",
    "KarpenterConfig",
    "KubeletConfig",
    "LoadBalancerConfig",
    "MachineConfig",
    "ManifestConfig",
    "MastersRoleConfig",
    "MetadataConfig",
    "MetricsServerConfig",
    "MixedConfig",
    "NamespaceConfig",
    "NetworkConfig",
    "NodeClassConfig",
    "NodeGroupConfig",
    "NodePoolConfig",
    "NodeSshConfig",
    "NodesConfig",
    "NvidiaDevicePluginConfig",
    "PeeringConfig",
    "PlacementConfig",
    "PlatformConfig",
    "PodRoleConfig",
    "PodSecurityGroupsConfig",
    "PrincipalMapping",
    "RelayConfig",
    "RepairConfig",
    "RepairOverrideConfig",
    "RequirementConfig",
    "RoleMapping",
    "Rule",
    "Severity",
    "SshConfig",
    "SsmConfig",
    "StateConfig",
    "StatementConfig",
    "Taint",
    "TranscriptsConfig",
    "UserMapping",
    "VolumeConfig",
    "WorkloadRoleConfig",
    "ZoneCidrs",
    "config_files",
    "load_config",
    "load_configs",
]
