import json
import re

import pytest
from cdktf import App, TerraformStack
from cdktf_cdktf_provider_aws.provider import AwsProvider

from constructs_lib import PlanRole, StateBucket, StateConfig
from constructs_lib.policies.plan import READS, plan_statements
from eksmith.sandbox.aws.permissions.policies import allows
from tests.judges.test_iam import DATA, NOT_IN_THE_DATA, actions_like, statements_in, unknown_in
from tests.support.examples import CONFIGURATIONS, SHARES_EXAMPLES, stacks_of
from tests.support.repository import REPOSITORY
from tests.support.synth import Stack, reference, synth

REGION = "us-east-1"
KEY = "arn:aws:kms:us-east-1:123456789012:key/state"
STATE = StateConfig(bucket="my-state", prefix="eks", kms_key=KEY)
ISSUER = "token.actions.githubusercontent.com"


def bootstrap(folder, repository="acme/platform", state=STATE, **options):
    app = App(outdir=str(folder))
    stack = TerraformStack(app, "bootstrap")
    AwsProvider(stack, "aws", region=REGION)
    StateBucket(stack, "state", config=state)
    PlanRole(stack, "plan", name="plan", region=REGION, repository=repository, state=state, **options)
    app.synth()
    return Stack(folder / "stacks/bootstrap")


def may(action, resource, state=STATE, **context):
    policy = {"Statement": plan_statements(REGION, state)}
    return allows([policy], action, resource, {"aws:RequestedRegion": REGION, **context})


def test_aws_classes_every_action_as_a_read():
    actions = {action for statement in plan_statements(REGION, STATE) for action in statement["Action"]}
    levels = {
        action: DATA.actions.get_action_details(*actions_like(action)[0])["accessLevel"] for action in actions
    }
    # Decrypt changes nothing, though AWS classes it as a write.
    assert {action for action, level in levels.items() if level not in ("Read", "List")} == {"kms:Decrypt"}


@pytest.mark.parametrize(
    ("region", "asks"), [("eu-west-1", True), ("us-east-1", False), ("cn-north-1", False)]
)
def test_it_reads_the_price_list_only_where_a_plan_asks_for_prices(region, asks):
    policy = {"Statement": plan_statements(region, STATE)}
    assert allows([policy], "pricing:GetProducts", "*", {"aws:RequestedRegion": "us-east-1"}) == asks


def test_its_policies_name_only_what_exists_and_fit(tmp_path):
    stack = bootstrap(tmp_path)
    assert unknown_in(statements_in(tmp_path / "values", [stack])) <= set(NOT_IN_THE_DATA)
    assert len(stack.one("aws_iam_role_policy")["policy"]) < 10_240


def test_every_type_that_the_platform_uses_has_its_reads():
    sources = [file for file in REPOSITORY.glob("constructs_lib/*/*.py") if file.parent.name != "bootstrap"]
    text = "".join(file.read_text() for file in sources)
    used = set(re.findall(r"^ *from cdktf_cdktf_provider_aws\.(?:data_aws_)?(\w+)", text, re.M)) - {
        "provider"
    }
    guard = "".join(file.read_text() for file in sources if file.parent.name == "state")
    used |= set(re.findall(r'(?:_data\("|data\.)aws_(\w+)', guard))
    stacks = "".join(file.read_text() for file in REPOSITORY.glob("stacks/**/*.py"))
    used |= set(re.findall(r"""data_source\(\s*\w+,\s*["']aws_(\w+)""", stacks))
    # The AMI is read inside a check block, which has no binding.
    assert {f"aws_{name}" for name in used} | {"aws_ami"} == set(READS)


@pytest.mark.parametrize("prefix", ["", "teams/eks/"])
@pytest.mark.long
def test_it_reads_each_stacks_state_and_can_neither_write_nor_lock_it(prefix):
    settings = {"bucket": "my-state", "prefix": prefix}
    for stack in synth(reference(state=settings)).values():
        arn = "arn:aws:s3:::{bucket}/{key}".format(**stack.json["terraform"]["backend"]["s3"])
        allowed = {
            (action, resource)
            for action in ("s3:GetObject", "s3:PutObject", "s3:DeleteObject")
            for resource in (arn, f"{arn}.tflock", "arn:aws:s3:::other/a.tfstate")
            if may(action, resource, StateConfig(**settings))
        }
        assert allowed == {("s3:GetObject", arn)}


def test_it_reads_no_contents_but_eksmiths_and_public_ones():
    ssm, instance = "arn:aws:ssm:us-east-1", "arn:aws:ec2:us-east-1:123456789012:instance/i-0"
    assert may("ssm:GetParameter", f"{ssm}::parameter/aws/service/eks/optimized-ami/1.36")
    assert may("ssm:GetParametersByPath", f"{ssm}:123456789012:parameter/eksmith/atlas/karpenter")
    assert may("ec2:DescribeInstanceAttribute", instance, **{"aws:ResourceTag/eksmith:relay": "true"})
    assert not may("ssm:GetParameter", f"{ssm}:123456789012:parameter/database/password")
    assert not may("ec2:DescribeInstanceAttribute", instance)
    assert not may("kms:Decrypt", KEY)
    assert not may("ec2:DescribeVpcs", "*", **{"aws:RequestedRegion": "eu-west-1"})


@pytest.mark.long
@SHARES_EXAMPLES
def test_every_examples_parameters_are_within_its_reach():
    names = {
        block["name"]
        for file in CONFIGURATIONS
        for stack in stacks_of(file)
        for mode in ("resource", "data")
        for block in stack.all("aws_ssm_parameter", mode).values()
    }
    assert {"/".join(name.split("/")[1:3]) for name in names if not name.startswith("/eksmith/")} == {
        "aws/service"
    }


@pytest.mark.parametrize("repository", ["acme/platform", "acme@12/platform@34"])
def test_it_trusts_the_pull_requests_of_one_repository(repository, tmp_path):
    provider = f"arn:aws:iam::123456789012:oidc-provider/{ISSUER}"
    stack = bootstrap(tmp_path, repository, oidc_provider_arn=provider)
    (statement,) = json.loads(stack.one("aws_iam_role")["assume_role_policy"])["Statement"]
    assert statement["Principal"] == {"Federated": provider}
    claims = {f"{ISSUER}:aud": "sts.amazonaws.com", f"{ISSUER}:sub": f"repo:{repository}:pull_request"}
    assert statement["Condition"] == {"StringEquals": claims}
    assert not stack.all("aws_iam_openid_connect_provider")


@pytest.mark.parametrize("repository", ["acme/*", "acme", "https://github.com/acme/a", "acme@1/a", "a/b:ref"])
def test_anything_but_one_repository_is_refused(repository, tmp_path):
    with pytest.raises(ValueError, match="exactly one"):
        bootstrap(tmp_path, repository)


def test_the_bucket_is_versioned_encrypted_private_and_protected(tmp_path):
    stack = bootstrap(tmp_path)
    assert stack.one("aws_s3_bucket")["lifecycle"] == {"prevent_destroy": True}
    assert stack.one("aws_s3_bucket_versioning")["versioning_configuration"] == {"status": "Enabled"}
    (rule,) = stack.one("aws_s3_bucket_server_side_encryption_configuration")["rule"]
    assert rule["apply_server_side_encryption_by_default"]["kms_master_key_id"] == KEY
    assert list(stack.one("aws_s3_bucket_public_access_block").values()).count(True) == 4
    (statement,) = json.loads(stack.one("aws_s3_bucket_policy")["policy"])["Statement"]
    assert (statement["Effect"], statement["Condition"]) == (
        "Deny",
        {"Bool": {"aws:SecureTransport": "false"}},
    )
