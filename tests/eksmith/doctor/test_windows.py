"""A Windows group on a cluster built without eksmith."""

import re
import shlex
from datetime import UTC, datetime, timedelta

from eksmith.doctor.run_checks import examine_target

CNI = "/api/v1/namespaces/kube-system/configmaps/amazon-vpc-cni"


def on_windows(cluster):
    results = examine_target(cluster.target, now=datetime.now(UTC) + timedelta(minutes=10))
    return {each.code: each for each in results if each.code.startswith("windows-")}


def options_in(fix):
    """Of its last command."""
    words = shlex.split(re.findall("`(aws .*?)`", fix)[-1])[3:]
    return dict(zip(words[::2], words[1::2], strict=True))


def test_each_thing_that_windows_pods_need_is_missed_until_it_is_there(cluster):
    assert on_windows(cluster) == {}

    cluster.aws.node_group(
        cluster.described,
        amiType="WINDOWS_CORE_2022_x86_64",
        nodeRole=cluster.role_arn,
        subnets=cluster.subnets,
    )
    cluster.objects[CNI] = {"data": {"enable-windows-ipam": "false"}}
    found = on_windows(cluster)
    assert {code: each.status for code, each in found.items()} == dict.fromkeys(
        ("windows-role", "windows-ipam", "windows-cluster-role"), "problem"
    )
    assert "kubectl patch configmap amazon-vpc-cni" in found["windows-ipam"].fix

    entry, policy = (options_in(found[code].fix) for code in ("windows-role", "windows-cluster-role"))
    cluster.eks.delete_access_entry(**cluster.entry)
    cluster.eks.create_access_entry(**cluster.entry, type=entry["--type"])
    cluster.iam.attach_role_policy(RoleName=policy["--role-name"], PolicyArn=policy["--policy-arn"])
    cluster.objects[CNI] = {"data": {"enable-windows-ipam": "true"}}
    assert [each.status for each in on_windows(cluster).values()] == ["ok"] * 3
