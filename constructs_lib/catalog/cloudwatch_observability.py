"""The CloudWatch agent and Fluent Bit."""

from constructs_lib.catalog.entries import AddonEntry, Permissions

ENTRY = AddonEntry(
    name="amazon-cloudwatch-observability",
    namespace="amazon-cloudwatch",
    daemon_set_accounts=("cloudwatch-agent",),
    permissions=Permissions(
        service_account="cloudwatch-agent", policies=("CloudWatchAgentServerPolicy",), on_host_network=True
    ),
)
