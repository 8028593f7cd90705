"""The state bucket, and the role with which GitHub Actions plans. Deploy it once for an account.

Its own state is a local file, since the bucket doesn't exist yet. That file holds no secret: keep it.
"""

from cdktf import App, TerraformOutput, TerraformStack

from constructs_lib import PlanRole, StateBucket, StateConfig

# isort: split
# After constructs_lib, or the binding loads all of its resource types.
from cdktf_cdktf_provider_aws.provider import AwsProvider

REGION = "us-east-1"
STATE = StateConfig(bucket="my-state", prefix="eks")  # as under `state` in platform.yaml
REPOSITORY = "my-org@123456/platform@7890123"  # docs/ci.md says how to find it

app = App()
stack = TerraformStack(app, "eksmith-bootstrap")
AwsProvider(stack, "aws", region=REGION)
StateBucket(stack, "state", config=STATE)
# If the account already trusts GitHub, add oidc_provider_arn="arn:aws:iam::...".
role = PlanRole(stack, "plan", name="eksmith-plan", region=REGION, repository=REPOSITORY, state=STATE)
TerraformOutput(stack, "plan_role", value=role.arn)
app.synth()
