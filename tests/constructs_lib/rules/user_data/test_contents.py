import pytest

from tests.support.node_settings import AMI, group, node_class
from tests.support.rule_cases import Case

HEAD = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
MAX_PODS = "[settings.kubernetes]\nmax-pods = 20\n"
NAMED = '[settings.kubernetes]\napi-server = "https://example.com"\n'
REGISTRY = '[settings.container-registry.mirrors."docker.io"]\nendpoint = "x"\n'
KUBERNETES = "[settings.kubernetes]\n"
EDITS_AL2 = "#!/bin/bash\nsed -i s/a/b/ /etc/kubernetes/kubelet/kubelet-config.json\n"
BOMB = "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}, *a{n}]}}\n" for n in range(40))
NESTED_MIME = "".join(f'Content-Type: multipart/mixed; boundary="b{n}"\n\n--b{n}\n' for n in range(200))
UNCLOSED_MIME = (
    'Content-Type: multipart/mixed; boundary="b"\n\n'
    "--b\nContent-Type: text/x-shellscript\n\n#!/bin/sh\ntrue\n"
)
FOLDED = [
    ("#!/bin/bash set -o errexit\ntrue\n", "#!/usr/bin/env -S bash -euo pipefail -O extglob\ntrue\n"),
    ("#!/bin/bash dnf install -y jq\n", "#!/bin/bash -xe\ndnf install -y jq\n"),
    ("#!/usr/bin/env bash set -e\ntrue\n", "#!/usr/bin/env bash\nset -e\n"),
    ("#!/usr/bin/python3 import os\n", "#!/usr/bin/env -S uv run\nimport os\n"),
    ("#cloud-config packages: [jq]\n", "#cloud-config for: nodes\npackages: [jq]\n"),
    ("MIME-Version: 1.0 Content-Type: multipart/mixed; boundary=b\n--b\n", UNCLOSED_MIME),
]
SETTINGS = [
    (
        'settings.bootstrap-containers.a.user-data = "echo hi"',
        'settings.bootstrap-containers.a.user-data = "ZWNobyBoaQ=="',
        "base64",
    ),
    (
        f'{KUBERNETES}hostname-override-source = "instance_id"',
        f"{KUBERNETES}fail-cgroup-v1 = false",
        "private-dns-name",
    ),
    (
        'settings.kernel.sysctl."vm.swappiness" = 1',
        'settings.kernel.sysctl."vm.swappiness" = "1"',
        "in quotes",
    ),
    ('settings.kernel.sysctl.vm.swappiness = "1"', 'settings.kernel.lockdown = "none"', "contains dots"),
    (f'{KUBERNETES}max-pods = "20"', MAX_PODS, "whole number"),
    (f"{KUBERNETES}maxPods = 20", MAX_PODS, "did you mean max-pods?"),
    (f"{KUBERNETES}node-labels.spot = true", f"{KUBERNETES}node-labels.spot = 'true'", "text"),
]


def linux(text, **more):
    return group(user_data=text, **more)


def rocket(text, **more):
    return group(os="bottlerocket", user_data=text, **more)


CASES = [
    Case("user-data-invalid", linux("#cloud-config\n" + "[" * 3000), linux("#cloud-config\na: [[b]]")),
    Case("user-data-invalid", linux("#cloud-config\na: !!bool b"), linux("#cloud-config\na: !!bool true")),
    Case("user-data-invalid", rocket("#!/bin/bash\necho hi\n"), rocket(MAX_PODS)),
    Case("user-data-invalid", node_class(user_data=MAX_PODS), node_class(user_data="echo hi")),
    Case("user-data-invalid", linux(HEAD, os="al2"), linux(HEAD)),
    Case("user-data-invalid", rocket(NAMED, type="self_managed"), rocket(NAMED), says="eksmith sets"),
    Case(
        "user-data-invalid",
        rocket("[settings.host-containers.admin]\nenabled = false"),
        rocket("[settings.host-containers.admin]\nenabled = true"),
    ),
    Case("user-data-invalid", linux(HEAD + "spec: ["), linux(f"---\n{HEAD}spec: {{}}\n---\n")),
    Case(
        "user-data-invalid",
        linux(HEAD + "spec: {kubelet: {flags: --v=2}}"),
        linux(HEAD + "spec: {kubelet: {flags: [--v=2]}}"),
    ),
    Case("user-data-invalid", linux(HEAD + "kubelet: {}"), linux(HEAD + "spec: {kubelet: {}}")),
    Case("user-data-invalid", linux("kind: NodeConfig\n"), linux(f"#!/bin/sh\ncat >/etc/x <<E\n{HEAD}E\n")),
    Case("user-data-invalid", linux("#cloud-config\nruncmd: [a"), linux("#cloud-config\nruncmd: [a]")),
    Case("user-data-unmergeable", rocket(REGISTRY), rocket(REGISTRY, type="self_managed")),
    Case(
        "user-data-unmergeable",
        rocket("[settings]\nmotd = 'a \"b\"'"),
        rocket('[settings.kernel.sysctl]\n"vm.swappiness" = "1"'),
    ),
    Case("user-data-unmergeable", rocket("[settings]\nx = [1, 0.5]"), rocket("[settings]\nx = [1, 2]")),
    Case("user-data-overruled", node_class(os="bottlerocket", user_data=NAMED), rocket(NAMED)),
    Case(
        "user-data-overruled",
        node_class(os="bottlerocket", user_data=MAX_PODS, kubelet={"max_pods": 30}),
        node_class(os="bottlerocket", kubelet={"max_pods": 30}),
    ),
    Case(
        "user-data-overruled",
        node_class(user_data=HEAD + "spec: {cluster: {name: x}}"),
        node_class(user_data=HEAD),
    ),
    Case(
        "user-data-joins",
        linux("set -e\nsudo /etc/eks/bootstrap.sh atlas"),
        linux("sed -i s/a/b/ \\\n  /etc/eks/bootstrap.sh", os="al2"),
    ),
    Case(
        "user-data-joins", linux("true && nodeadm init"), linux("# never; nodeadm init\nnodeadm config check")
    ),
    *(Case("user-data-invalid", linux(text), linux(kept), says="user_data: |") for text, kept in FOLDED),
    Case(
        "user-data-ignored",
        linux("dnf install -y jq systemctl start x"),
        linux("true && sudo dnf install jq"),
    ),
    Case(
        "user-data-invalid",
        linux(f"#cloud-config\n{BOMB}"),
        linux("#cloud-config\na: &a {b: 1}\nc: {<<: *a}"),
    ),
    Case("user-data-invalid", linux(HEAD + BOMB), linux(HEAD), says="20,000"),
    Case("user-data-invalid", linux(HEAD + "spec: &a {kubelet: *a}"), linux(HEAD)),
    Case("user-data-invalid", linux("Content-Type: a/b" + ';"' * 7000), linux(UNCLOSED_MIME), says="header"),
    Case("user-data-invalid", linux(NESTED_MIME), linux(UNCLOSED_MIME), says="32 levels"),
    Case(
        "user-data-invalid",
        rocket("settings" + ".a" * 9000 + " = 1"),
        rocket("# " + "a." * 99),
        says="32 levels",
    ),
    Case(
        "user-data-invalid",
        rocket(f"settings.motd = 0x{'f' * 5000}"),
        rocket(f"settings.motd = '{'.' * 99}'"),
    ),
    *(Case("user-data-invalid", rocket(bad), rocket(good), says=says) for bad, good, says in SETTINGS),
    Case(
        "user-data-invalid",
        node_class(os="bottlerocket", user_data=f"{KUBERNETES}image-gc-high-threshold-percent = 90"),
        rocket(f"{KUBERNETES}image-gc-high-threshold-percent = 90"),
        says="Karpenter needs",
    ),
    Case(
        "user-data-invalid",
        rocket("settings.novel.a = 1", ami_version="v1.64.0"),
        rocket("settings.novel.a = 1", ami_version="v1.99.0"),
    ),
    *(
        Case(
            "user-data-invalid",
            rocket(f"{KUBERNETES}pods-per-core = 2", type="self_managed"),
            rocket(f"{KUBERNETES}pods-per-core = 2", **on_the_newest_release),
            says="has no setting",
        )
        for on_the_newest_release in ({}, {"type": "self_managed", "ami_version": "latest"})
    ),
    Case("user-data-ignored", rocket("settings.novel.a = 1"), rocket(MAX_PODS), says="suppress this warning"),
    Case("user-data-ignored", rocket("settings.novel.a = 1", ami_id=AMI), rocket(MAX_PODS, ami_id=AMI)),
    Case(
        "user-data-ignored",
        node_class(os="bottlerocket", user_data=f'{KUBERNETES}reserved-cpus = "0"'),
        rocket(f'{KUBERNETES}reserved-cpus = "0"'),
    ),
    Case(
        "user-data-invalid",
        linux(HEAD + "spec: {kubelet: {config: {maxPods: '58'}}}"),
        linux(HEAD + "spec: {kubelet: {config: {maxPods: 58, cpuCFSQuota: no}}}"),
    ),
    Case(
        "user-data-invalid",
        linux(HEAD + "spec: {containerd: {config: '[a'}}"),
        linux(HEAD + "spec: {containerd: {config: '[a]'}}"),
    ),
    Case(
        "user-data-ignored",
        linux(HEAD + "spec: {kubelet: {config: {max-pods: 58}}}"),
        linux(HEAD + "spec: {kubelet: {config: {failSwapOn: false}}}"),
        says="maxPods",
    ),
    *(
        Case(
            "user-data-ignored", linux(text), linux(text, user_data_format="node_config"), says="node_config"
        )
        for text in (f"{HEAD}---\n{HEAD}", "{kind: NodeConfig, apiVersion: node.eks.aws/v1alpha1}")
    ),
    Case(
        "user-data-invalid",
        group(user_data_format="node_config"),
        linux(HEAD, user_data_format="node_config"),
    ),
    Case("user-data-other-os", linux(EDITS_AL2), linux(EDITS_AL2, os="al2")),
    Case("user-data-other-os", linux("amazon-linux-extras install x"), linux("# amazon-linux-extras\ntrue")),
    *(
        Case("user-data-path", linux(text), linux("/usr/bin/setup-local-disks"))
        for text in (
            "./boot.sh",
            "boot.sh\n",
            "scripts/boot",
            "~/my boot.sh",
            "/home/zoe/a.sh",
            '${file("a")}',
        )
    ),
    Case("user-data-path", linux("/opt/boot.sh"), linux("/opt/boot.sh", ami_id=AMI)),
    *(
        Case(
            "user-data-path",
            group(os="windows2022", user_data=text),
            group(os="windows2022", user_data=r"C:\Setup\boot.ps1", ami_id=AMI),
        )
        for text in (r"C:\Setup\boot.ps1", "boot.ps1")
    ),
    Case("user-data-path", rocket("settings.toml"), rocket(MAX_PODS)),
    Case("user-data-path", linux("IyEvYmluL3NoCg=="), linux("reboot"), says="base64"),
    Case(
        "user-data-ssm-agent",
        linux("sudo yum install -y amazon-ssm-agent"),
        linux("systemctl restart amazon-ssm-agent"),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
