"""Two platforms in one app. `cdktf deploy 'shop-dev-*'` deploys one of them.

Each stack refuses any account but its own, so a wrong profile can't put dev's changes into prod.
"""

from cdktf import App

from constructs_lib import (
    AuthConfig,
    AwsConfig,
    ClusterConfig,
    NetworkConfig,
    NodeGroupConfig,
    PlatformConfig,
    StateConfig,
)
from stacks import Platform


def environment(stage: str, *, account: str, cidr: str, version: str) -> PlatformConfig:
    is_prod = stage == "prod"
    return PlatformConfig(
        name=f"shop-{stage}",
        region="us-east-1",
        aws=AwsConfig(profile=stage, allowed_accounts=[account]),
        state=StateConfig(bucket=f"shop-state-{account}"),
        tags={"environment": stage},
        protect=is_prod,
        network=NetworkConfig(cidr=cidr, nat="per_zone" if is_prod else "single"),
        cluster=ClusterConfig(version=version, public_access_cidrs=["203.0.113.0/24"]),
        auth=AuthConfig(admins=[f"arn:aws:iam::{account}:role/platform-admin"]),
        node_groups={"system": NodeGroupConfig(instance_types=["m6i.large" if is_prod else "t3.medium"])},
    )


app = App()
Platform(app, environment("dev", account="111111111111", cidr="10.1.0.0/16", version="1.36"))
Platform(app, environment("prod", account="222222222222", cidr="10.2.0.0/16", version="1.35"))
app.synth()
