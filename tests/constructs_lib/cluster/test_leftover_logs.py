import re
from datetime import timedelta

import pytest
from cdktf import App
from cdktf_cdktf_provider_aws.cloudwatch_log_group import CloudwatchLogGroup
from cdktf_cdktf_provider_aws.provider import AwsProvider
from moto.logs.models import logs_backends

from constructs_lib.cluster.leftover_logs import adopt_leftover
from tests.support.emulated_aws import ACCOUNT, serve
from tests.support.terraform import stack_with_own_state, terraform


@pytest.mark.long
@pytest.mark.sandbox
def test_a_leftover_log_group_is_imported_unless_the_retention_would_delete_its_logs(tmp_path, monkeypatch):
    app = App(outdir=str(tmp_path))
    stack = stack_with_own_state(app, "own")
    AwsProvider(stack, "aws", region="us-east-1")
    for name in ("absent", "recent", "old"):
        group = CloudwatchLogGroup(stack, name, name=f"/aws/eks/{name}/cluster", retention_in_days=90)
        group.override_logical_id(name)
        adopt_leftover(group)
    app.synth()
    with serve() as aws:
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        for name, days in (("absent/cluster-too", 0), ("recent/cluster", 89), ("old/cluster", 91)):
            aws.client("logs").create_log_group(logGroupName=f"/aws/eks/{name}")
            logs_backends[ACCOUNT]["us-east-1"].groups[f"/aws/eks/{name}"].creation_time -= timedelta(
                days=days
            )
        terraform(tmp_path / "stacks/own", "init", "-input=false")
        plan = terraform(tmp_path / "stacks/own", "plan", "-no-color").stdout
    assert dict(re.findall(r"# aws_cloudwatch_log_group\.(\w+) will be (\w+)", plan)) == {
        "absent": "created",
        "recent": "updated",
        "old": "created",
    }
    assert "1 to import" in plan
