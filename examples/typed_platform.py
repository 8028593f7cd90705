"""The whole platform from typed models, with no YAML. Each model is a section of the file, with the same keys."""

from cdktf import App

from constructs_lib import (
    AuthConfig,
    AwsConfig,
    ClusterConfig,
    KarpenterConfig,
    NetworkConfig,
    NodeGroupConfig,
    NodePoolConfig,
    PlatformConfig,
    RoleMapping,
    Taint,
)
from stacks import Platform

ACCOUNT = "123456789012"

config = PlatformConfig(
    name="typed",
    region="eu-west-1",
    aws=AwsConfig(allowed_accounts=[ACCOUNT]),
    network=NetworkConfig(cidr="10.8.0.0/16", zones=["eu-west-1a", "eu-west-1b"]),
    cluster=ClusterConfig(version="1.36", public_access_cidrs=["203.0.113.0/24"]),
    auth=AuthConfig(
        admins=[f"arn:aws:iam::{ACCOUNT}:role/platform-admin"],
        roles=[
            RoleMapping(arn=f"arn:aws:iam::{ACCOUNT}:role/{team}", groups=[team])
            for team in ("payments", "search")
        ],
    ),
    node_groups={
        "system": NodeGroupConfig(
            instance_types=["m7g.large"],
            taints=[Taint(key="CriticalAddonsOnly", value="true", effect="NoSchedule")],
        )
    },
    karpenter=KarpenterConfig(
        node_pools={"default": NodePoolConfig(capacity_types=["spot", "on_demand"], limits={"cpu": "200"})}
    ),
)

app = App()
Platform(app, config)
app.synth()
