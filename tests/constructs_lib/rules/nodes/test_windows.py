import pytest

from tests.support.config_files import public_line
from tests.support.node_settings import AMI, group, need, node_class, pool_of
from tests.support.rule_cases import Case

WINDOWS = {"os": "windows2022"}
OWN = {"type": "self_managed"}
BOOTSTRAP = '& "$env:ProgramFiles\\Amazon\\EKS\\Start-EKSBootstrap.ps1" -EKSClusterName atlas'


def iis(**settings):
    return {"node_groups": {"system": {}, "iis": WINDOWS | settings}}


def needs_os(value, operator="In"):
    return {"requirements": [need("kubernetes.io/os", operator, value)]}


def sharing_a_role(other):
    role = {"role": "theirs"}
    return {"node_groups": {"system": {}, "iis": WINDOWS | role, "other": other | role}}


def ipam(value):
    return {"addons": {"vpc-cni": {"values": {"enableWindowsIpam": value}}}}


CASES = [
    Case("ami-unavailable", iis(os="windows2025"), iis(os="windows2025", **OWN), says="AMI type"),
    Case("ami-unavailable", iis(ami_version="latest"), node_class(**WINDOWS, ami_version="latest")),
    Case("ami-unavailable", iis(instance_types=["m7g.large"]), iis(instance_types=["g5.xlarge"])),
    Case(
        "ami-unavailable",
        pool_of("windows2019", architectures=["arm64"]),
        pool_of("windows2019", architectures=["arm64", "x86_64"]),
    ),
    Case("ami-version-form", iis(ami_version="v20260714"), iis(), says="ami_id"),
    Case("ami-version-latest", iis(**OWN), iis(**OWN, ami_id=AMI)),
    Case("disk-size", iis(disk_gib=49), iis(disk_gib=50)),
    Case("disk-device", iis(root_device="/dev/sdb"), iis(root_device="/dev/sda1")),
    Case("pods-unschedulable", group(**WINDOWS), iis(), says="runs Windows"),
    Case("pool-os", pool_of("al2023", **needs_os("windows")), pool_of("windows2022", **needs_os("windows"))),
    Case(
        "pool-os",
        pool_of("windows2022", **needs_os("windows", "NotIn")),
        pool_of("windows2022", **needs_os("linux", "NotIn")),
    ),
    Case("node-role-aws-auth", iis() | {"auth": {"mode": "config_map"}}, iis(), at="node_groups.iis.os"),
    Case("node-role-shared", sharing_a_role({}), sharing_a_role({"os": "windows2019"})),
    Case("node-role-shared", sharing_a_role(WINDOWS | {"ami_id": AMI}), sharing_a_role(WINDOWS)),
    Case("windows-unsupported", iis(repair=True), iis(repair=False)),
    Case("windows-unsupported", iis(login_user="ops", ami_id=AMI), iis(ami_id=AMI)),
    Case("windows-unsupported", iis() | {"cluster": {"ip_family": "ipv6"}}, iis(), says="IPv6"),
    Case("windows-instance-type", iis(instance_types=["m4.large"]), iis(instance_types=["m4.16xlarge"])),
    Case("windows-ipam", iis() | ipam("false"), ipam("false")),
    Case("windows-ipam", iis() | {"addons": {"vpc-cni": False}}, iis()),
    Case("windows-pod-network", iis() | {"network": {"pod_cidr": "100.64.0.0/16"}}, iis()),
    Case("windows-pod-network", iis() | {"network": {"pod_security_groups": True}}, iis()),
    Case("login-only-ssm", iis() | {"access": {"ssm": False}}, iis()),
    Case("login-keys-ignored", iis(ssh={"keys": [public_line()]}), iis(ssh={"key_pair": "rdp"})),
    Case("login-keys-ignored", node_class(**WINDOWS, ssh={"key_pair": "rdp"}), node_class(**WINDOWS, ssh={})),
    Case("user-data-invalid", iis(user_data="#!/bin/bash\nls"), iis(user_data="<PowerShell>ls</PowerShell>")),
    Case("user-data-invalid", iis(user_data=BOOTSTRAP), iis(user_data=f"# {BOOTSTRAP}\nls")),
    Case(
        "user-data-invalid",
        iis(user_data="<powershell>ls</powershell>\n<persist>true</persist>"),
        iis(user_data="[string]$name = 'a'\nWrite-Host $name"),
    ),
    Case(
        "user-data-ignored", iis(user_data="ls\nRestart-Computer"), iis(user_data="Restart-Service w32time")
    ),
    Case("os-custom", node_class(os="custom"), node_class(os="custom", ami_id=AMI)),
    Case("os-custom", group(os="custom"), group(ami_id=AMI)),
    Case(
        "user-data-ignored",
        node_class(os="custom", ami_id=AMI, user_data="join"),
        node_class(os="custom", ami_id=AMI, user_data="join --taint karpenter.sh/unregistered:NoExecute"),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
