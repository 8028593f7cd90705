"""The agent of CloudWatch Network Flow Monitor."""

from constructs_lib.catalog.entries import AddonEntry, Permissions

ENTRY = AddonEntry(
    name="aws-network-flow-monitoring-agent",
    namespace="amazon-network-flow-monitor",
    is_node_agent=True,
    permissions=Permissions(
        service_account="aws-network-flow-monitor-agent-service-account",
        policies=("CloudWatchNetworkFlowMonitorAgentPublishPolicy",),
        on_host_network=True,
    ),
)
