import shlex
import stat
import subprocess

import pytest
from ruamel.yaml import YAML

from constructs_lib import Taint
from constructs_lib.node_os import Join, Login, UserDataError, render_user_data
from tests.support.config_files import public_line
from tests.support.user_data import ScratchRoot, mime_parts

KEYS = [
    f"{public_line()} plain",
    f"{public_line()} Zoë's $(touch pwned) `id` \\n 鍵",
    f'from="10.0.0.0/8" {public_line()} it\'s "quoted" ${{HOME}}',
]
JOIN = Join(
    cluster_name="atlas",
    endpoint="https://api.example",
    certificate_authority="Y2E=",
    service_cidr="172.20.0.0/16",
    dns_ip="172.20.0.10",
    labels={"team": "data", "example.com/tier": "1"},
    taints=[Taint(key="gpu", effect="NoSchedule"), Taint(key="a", value="b", effect="NoExecute")],
)
FLAGS = ["--node-labels=example.com/tier=1,team=data", "--register-with-taints=a=b:NoExecute,gpu=:NoSchedule"]
both = pytest.mark.parametrize("os", ["al2023", "al2"])


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@both
def test_two_boots_leave_each_key_once_with_the_right_modes(tmp_path, os):
    root = ScratchRoot(tmp_path)
    user_data = render_user_data(os, login=Login(keys=[*KEYS, KEYS[0]]))
    assert [result.returncode for result in [*root.boot(user_data), *root.boot(user_data)]] == [0, 0]
    assert sorted(root.authorized_keys.read_text().splitlines()) == sorted(KEYS)
    assert (mode(root.authorized_keys.parent), mode(root.authorized_keys)) == (0o700, 0o600)
    assert not (tmp_path / "pwned").exists()
    listed = subprocess.run(["ssh-keygen", "-lf", root.authorized_keys], capture_output=True, check=True)
    assert len(listed.stdout.splitlines()) == len(KEYS)


def test_a_key_pair_that_is_already_there_survives_even_without_its_newline(tmp_path):
    root, launch_key = ScratchRoot(tmp_path), public_line()
    root.authorized_keys.parent.mkdir(mode=0o777)
    root.authorized_keys.write_text(launch_key)
    root.boot(render_user_data("al2023", login=Login(keys=KEYS[:1])))
    assert root.authorized_keys.read_text() == f"{launch_key}\n{KEYS[0]}\n"
    assert (mode(root.authorized_keys.parent), mode(root.authorized_keys)) == (0o700, 0o600)


def test_keys_go_to_the_login_user_and_a_missing_one_is_named(tmp_path):
    root = ScratchRoot(tmp_path, user="ubuntu")
    (failed,) = root.boot(render_user_data("al2023", login=Login(keys=KEYS)))
    assert (failed.returncode, failed.stderr) == (1, b"eksmith: this AMI has no user ec2-user\n")
    root.boot(render_user_data("al2023", login=Login(user="ubuntu", keys=KEYS[:1])))
    assert root.authorized_keys.read_text() == f"{KEYS[0]}\n"


def test_a_failing_script_of_the_users_does_not_cost_the_keys(tmp_path):
    root = ScratchRoot(tmp_path)
    results = root.boot(render_user_data("al2023", login=Login(keys=KEYS[:1]), own="exit 3"))
    assert [result.returncode for result in results] == [0, 3]
    assert root.authorized_keys.exists()


def test_the_order_of_keys_changes_nothing():
    assert render_user_data("al2023", login=Login(keys=KEYS)) == render_user_data(
        "al2023", login=Login(keys=KEYS[::-1])
    )


@both
def test_nothing_to_say_is_no_user_data(os):
    assert render_user_data(os, login=Login(), own=" \n") == ""


@pytest.mark.parametrize("line", ["plain ${HOME} %{x}", "café 鍵 🔑", "--//", "--EKSMITH--", "a\rb"])
def test_a_script_runs_as_it_was_written(tmp_path, line):
    user_data = render_user_data("al2023", login=Login(), own=f"#!/bin/sh\ncat <<'END'\n{line}\nEND\n")
    assert user_data.isascii()
    assert "\n--//" not in user_data
    (result,) = ScratchRoot(tmp_path).boot(user_data)
    assert result.stdout == f"{line}\n".encode()


@pytest.mark.parametrize(
    ("own", "content_type"),
    [
        ("#cloud-config\npackages: [htop]\n", "text/cloud-config"),
        ("#cloud-boothook\necho early\n", "text/cloud-boothook"),
        ("---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n", "application/node.eks.aws"),
        ("#!/bin/bash\ncat <<EOF\napiVersion: node.eks.aws/v1alpha1\nEOF\n", "text/x-shellscript"),
    ],
)
def test_each_kind_of_part_gets_its_type(own, content_type):
    assert mime_parts(render_user_data("al2023", login=Login(), own=own)) == [(content_type, own)]


def test_the_users_own_archive_is_unpacked_beside_the_keys():
    own = (
        'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="//"\n\n'
        "--//\nContent-Type: text/cloud-config\n\n#cloud-config\n\n"
        "--//\nContent-Type: text/x-shellscript\nContent-Transfer-Encoding: base64\n\nIyEvYmluL3NoCg==\n--//--\n"
    )
    _, *parts = mime_parts(render_user_data("al2023", login=Login(keys=KEYS), own=own))
    assert parts == [("text/cloud-config", "#cloud-config\n"), ("text/x-shellscript", "#!/bin/sh\n")]


@pytest.mark.parametrize(
    ("os", "own", "cause"),
    [
        ("al2023", "[settings.kubernetes]\nmax-pods = 10\n", "Bottlerocket's TOML"),
        ("al2", "apiVersion: node.eks.aws/v1alpha1\n", "no nodeadm"),
        ("al2023", "#cloud-config\nhostname: café\n", "must be ASCII"),
        ("al2023", "Content-Type: multipart/mixed\n\necho\n", "has no boundary="),
        ("al2023", "Content-Type: multipart/mixed; boundary=B\n\necho\n", "no line starts a part"),
        ("al2023", 'Content-Type: multipart/mixed; boundary="x"\n\n--y\n\nnever opened', "malformed"),
    ],
)
def test_user_data_that_would_be_lost_is_refused(os, own, cause):
    with pytest.raises(UserDataError, match=cause):
        render_user_data(os, login=Login(), own=own)


def test_al2023_joins_by_a_complete_node_config_that_comes_last():
    own = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
    content_type, text = mime_parts(render_user_data("al2023", login=Login(), own=own, join=JOIN))[-1]
    assert content_type == "application/node.eks.aws"
    assert YAML(typ="safe").load(text)["spec"] == {
        "cluster": {
            "name": "atlas",
            "apiServerEndpoint": "https://api.example",
            "certificateAuthority": "Y2E=",
            "cidr": "172.20.0.0/16",
        },
        "kubelet": {"flags": FLAGS},
    }


def test_al2_joins_by_bootstrap_in_a_part_of_its_own():
    _, (_, script) = mime_parts(render_user_data("al2", login=Login(), own="exit 1", join=JOIN))
    program, cluster, *options = shlex.split(script.splitlines()[-1])
    assert (program, cluster) == ("/etc/eks/bootstrap.sh", "atlas")
    assert dict(zip(options[::2], options[1::2], strict=True)) == {
        "--apiserver-endpoint": "https://api.example",
        "--b64-cluster-ca": "Y2E=",
        "--dns-cluster-ip": "172.20.0.10",
        "--kubelet-extra-args": " ".join(FLAGS),
    }
