"""Every way to a node, with the real commands, AWS CLI, ssh and sshd, on one deployed platform."""

import base64
import json
import shutil
import socket
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from botocore.exceptions import ClientError

from tests.support.node_access import OPERATOR, VPN_RANGE, Person, access_settings, new_key
from tests.support.sandbox import role_arn, scratch_project

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

ROUTES = ("ssm", "eice", "direct")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("access")


@pytest.fixture(scope="module")
def project(folder):
    with scratch_project(folder, access_settings(new_key(folder / "standing"))) as project:
        project.deploy()
        yield project


@pytest.fixture(scope="module")
def nodes(project):
    def start(**options):
        return project.sandbox.start_node(config=project.config, **options)

    return SimpleNamespace(
        managed=start(group="system"),
        karpenter=start(pool="default"),
        bottlerocket=start(group="rockets"),
        lost=start(group="system", join=False),
    )


@pytest.fixture(scope="module")
def api(project):
    """An admin's client, once the operator may read nodes and pods."""
    api, rbac = project.kubernetes(), "/apis/rbac.authorization.k8s.io/v1"
    name = {"metadata": {"generateName": "look-"}}
    rule = {"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["get", "list"]}
    role = api.request("POST", f"{rbac}/clusterroles", name | {"rules": [rule]})["metadata"]["name"]
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": role},
        "subjects": [{"kind": "Group", "name": "developers"}],
    }
    api.request("POST", f"{rbac}/clusterrolebindings", name | binding)
    return api


@pytest.fixture
def operator(project, tmp_path):
    """Has the operator policies and no others. Whatever it calls in a test must be allowed."""
    earlier = len(project.sandbox.aws_calls())
    yield Person(project, tmp_path, OPERATOR)
    calls = [call for call in project.sandbox.aws_calls()[earlier:] if call.caller == OPERATOR]
    assert calls
    assert [call.action for call in calls if not call.allowed] == []


@contextmanager
def relayed(project):
    """The connections made during the block, as (route, instance, far end), once it has ended."""
    earlier, made = len(project.sandbox.connections()), []
    yield made
    made += [(each.route, each.instance_id, each.to) for each in project.sandbox.connections()[earlier:]]


def host_name(node):
    return node.name.partition(".")[0]


def relay_id(project):
    return project.resources("ssm", "aws_instance")[0]["id"]


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def check_command_and_copies(operator, node, *way):
    result = operator.attempt(
        "eksmith", "ssh", node.name, *way, "--", "hostname; pwd; cat; exit 7", typed="in\n"
    )
    assert (result.returncode, result.stdout) == (7, f"{node.name}\n/home/ec2-user\nin\n"), result.stderr

    sent, back = operator.home / "sent", operator.home / "back"
    (sent / "folder/inner").mkdir(parents=True)
    (sent / "folder/inner/a name").write_text(str(way))
    (sent / "file").write_bytes(bytes(range(256)) * 4096)
    back.mkdir()
    there = Path(node.disk, "home/ec2-user", operator.home.name)
    there.mkdir()
    remote = f"{node.instance_id}:{there.name}"
    operator.run("eksmith", "cp", *way, sent / "file", sent / "folder", remote)
    assert contents(there) == contents(sent)
    operator.run("eksmith", "cp", *way, f"{remote}/file", f"{remote}/folder", back)
    assert contents(back) == contents(sent)


def test_the_operator_has_the_operator_policies_alone_and_is_held_to_them(project):
    iam, name = project.aws("iam"), OPERATOR.rpartition("/")[2]
    attached = iam.list_attached_role_policies(RoleName=name)["AttachedPolicies"]
    assert sorted(each["PolicyName"] for each in attached) == [
        f"{project.name}-{route}-operator" for route in ("eice", "ssm")
    ]
    assert iam.list_role_policies(RoleName=name)["PolicyNames"] == []
    with pytest.raises(ClientError, match="UnauthorizedOperation"):
        project.aws("ec2", OPERATOR).describe_vpcs()


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("kind", ["managed", "karpenter"])
def test_a_command_and_copies_go_over_each_route(project, nodes, operator, kind, route):
    node = getattr(nodes, kind)
    with relayed(project) as made:
        check_command_and_copies(operator, node, "--via", route)
    assert set(made) == {(route, node.instance_id, "sshd")}


@pytest.mark.parametrize("kind", ["managed", "karpenter"])
def test_a_command_and_copies_go_through_a_jump_host(project, folder, nodes, operator, kind):
    node, jump = getattr(nodes, kind), nodes.lost
    shutil.copy(folder / "standing", operator.home / ".ssh/id_ed25519")
    operator.write_ssh_config(
        f"Host bastion\n  HostName {jump.private_ip}\n  User ec2-user\n  StrictHostKeyChecking accept-new\n"
    )
    with relayed(project) as made:
        check_command_and_copies(operator, node, "--jump", "bastion")
    assert set(made) == {("direct", jump.instance_id, "sshd"), ("jump", node.instance_id, "sshd")}


@pytest.mark.parametrize("kind", ["managed", "karpenter", "bottlerocket"])
def test_the_key_in_user_data_opens_a_node_and_no_other_does(folder, nodes, operator, kind):
    node = getattr(nodes, kind)
    login = ("eksmith", "ssh", node.private_ip, "--via", "direct", "--identity")
    assert operator.run(*login, folder / "standing", "--", "whoami") == f"{node.login_user}\n"
    new_key(operator.home / "wrong")
    refused = operator.attempt(*login, operator.home / "wrong", "--", "whoami")
    assert (refused.returncode, refused.stdout) == (255, "")
    assert "Permission denied (publickey)" in refused.stderr


def test_bottlerocket_takes_a_pushed_key_for_its_own_user(nodes, operator):
    assert operator.run("eksmith", "ssh", nodes.bottlerocket.name, "--", "whoami") == "core\n"


def test_no_other_user_may_log_in(folder, nodes, operator):
    login = ("eksmith", "ssh", nodes.managed.name, "--via", "direct", "--identity", folder / "standing")
    assert "Permission denied" in operator.attempt(*login, "--user", "root", "--", "true").stderr


def test_a_session_manager_shell_uses_the_recorded_document(project, nodes, operator):
    with relayed(project) as made:
        shown = operator.run(
            "eksmith", "ssh", nodes.managed.name, "--session", typed="echo is-$(whoami)\nexit\n"
        )
    assert "is-ssm-user" in shown
    assert made == [("ssm", nodes.managed.instance_id, "shell")]


def test_the_unrecorded_shell_is_refused_while_transcripts_are_on(project, nodes):
    with pytest.raises(ClientError, match="AccessDeniedException"):
        project.aws("ssm", OPERATOR).start_session(Target=nodes.managed.instance_id)


def test_a_node_runs_its_own_user_data_and_keeps_its_logs(project, nodes, operator):
    script = "cat /etc/from-user-data /var/log/cloud-init-output.log; sudo journalctl -u kubelet -n 5"
    shown = operator.run("eksmith", "ssh", nodes.lost.name, "--via", "direct", "--", script)
    assert shown.startswith("booted\n")
    assert "part-002 exited with 0" in shown
    assert f"Unable to register node {nodes.lost.name}" in shown
    assert not Path("/etc/from-user-data").exists()
    console = project.aws("ec2").get_console_output(InstanceId=nodes.lost.instance_id)["Output"]
    assert "part-002 exited with 0" in console


def test_a_role_with_other_policies_is_refused_in_one_line(project, nodes, tmp_path):
    stranger = Person(project, tmp_path, role_arn("stranger"))
    assert stranger.environment
    policy = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"
    project.aws("iam").attach_role_policy(RoleName="stranger", PolicyArn=policy)
    result = stranger.attempt("eksmith", "ssh", nodes.managed.name, "--", "true")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "AWS denied DescribeInstances" in line
    assert "access.operator_roles" in line


@pytest.mark.parametrize(("route", "action"), [("ssm", "StartSession"), ("eice", "OpenTunnel")])
def test_a_role_that_may_only_look_gets_no_tunnel_even_with_a_key(
    project, folder, nodes, tmp_path, route, action
):
    onlooker = Person(project, tmp_path, role_arn("onlooker"))
    shutil.copy(folder / "standing", tmp_path / ".ssh/id_ed25519")
    with relayed(project) as made:
        result = onlooker.attempt("eksmith", "ssh", nodes.managed.name, "--via", route, "--", "true")
    assert (result.returncode, made) == (255, [])
    assert "AWS denied SendSSHPublicKey. Add your role to access.operator_roles" in result.stderr
    assert f":{action} on resource" in result.stderr
    assert "Traceback" not in result.stderr


def test_an_instance_of_another_cluster_is_refused(project, nodes, tmp_path):
    other = project.sandbox.start_node(config=project.config, group="system", join=False).instance_id
    ec2 = project.aws("ec2")
    ec2.delete_tags(Resources=[other], Tags=[{"Key": f"kubernetes.io/cluster/{project.name}"}])
    ec2.create_tags(Resources=[other], Tags=[{"Key": "eksmith:cluster", "Value": "another"}])
    result = Person(project, tmp_path, OPERATOR).attempt("eksmith", "ssh", other, "--", "true")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"{project.name} has no node '{other}'" in line

    with pytest.raises(ClientError, match="AccessDeniedException"):
        project.aws("ssm", OPERATOR).start_session(Target=other, DocumentName="AWS-StartSSHSession")
    key = {"InstanceOSUser": "ec2-user", "SSHPublicKey": new_key(tmp_path / "key")}
    with pytest.raises(ClientError, match="AccessDeniedException"):
        project.aws("ec2-instance-connect", OPERATOR).send_ssh_public_key(InstanceId=other, **key)


def test_the_list_has_a_node_that_never_joined(nodes, api, operator):
    listed = json.loads(operator.run("eksmith", "nodes", "--format", "json"))["nodes"]
    by_id = {each["instance_id"]: each for each in listed}
    for node in vars(nodes).values():
        entry = by_id[node.instance_id]
        assert (entry["name"], entry["kind"], entry["group"]) == (node.name, node.kind, node.group)
        assert entry["joined"] == (node is not nodes.lost)
        assert [entry["routes"][route]["state"] for route in ROUTES] == ["open"] * 3
    provider_id = api.get(f"/api/v1/nodes/{nodes.managed.name}")["spec"]["providerID"]
    assert provider_id == f"aws:///{nodes.managed.zone}/{nodes.managed.instance_id}"


def test_a_pod_names_its_node(nodes, api, operator):
    spec = {"nodeName": nodes.karpenter.name, "containers": [{"name": "app", "image": "app"}]}
    pod = api.request(
        "POST", "/api/v1/namespaces/default/pods", {"metadata": {"generateName": "web-"}, "spec": spec}
    )
    shown = operator.run("eksmith", "ssh", f"pod/default/{pod['metadata']['name']}", "--", "hostname")
    assert shown == f"{nodes.karpenter.name}\n"


def test_plain_ssh_scp_and_rsync_take_names_and_ids(nodes, operator):
    node, home = nodes.karpenter, operator.home
    operator.write_ssh_config(operator.run("eksmith", "ssh-config"))
    for host in (node.name, node.instance_id):
        assert operator.run("ssh", host, "hostname") == f"{node.name}\n"
    (home / "note").write_text("there and back")
    operator.run("scp", home / "note", f"{host_name(node)}:")
    (home / ".ssh/config").rename(home / "named")
    operator.run("rsync", "-e", f"ssh -F {home / 'named'}", f"{node.instance_id}:note", home / "returned")
    assert (home / "returned").read_text() == "there and back"
    known = (home / ".ssh/eksmith/known_hosts").read_text().splitlines()
    assert [line.split()[0] for line in known] == [node.instance_id]


def test_a_changed_host_key_is_refused(nodes, operator):
    known = operator.home / ".ssh/eksmith/known_hosts"
    known.parent.mkdir()
    known.write_text(f"{nodes.managed.instance_id} {new_key(operator.home / 'other')}\n")
    result = operator.attempt("eksmith", "ssh", nodes.managed.name, "--via", "direct", "--", "true")
    assert result.returncode == 255
    assert "Host key verification failed" in result.stderr


@pytest.mark.parametrize("route", [None, *ROUTES])
def test_kubectl_goes_through_the_relay_host_or_a_node(project, nodes, api, operator, route):
    way = ["--node", nodes.managed.name, "--via", route] if route else []
    through = (route, nodes.managed.instance_id) if route else ("ssm", relay_id(project))
    with relayed(project) as made:
        shown = operator.run("eksmith", "tunnel", *way, "--", "kubectl", "get", "nodes", "-o", "name")
    assert f"node/{nodes.karpenter.name}" in shown.split()
    # Two are the tunnel's own checks.
    assert made.count((*through, "api")) > 2


@pytest.mark.parametrize(("stack", "provider"), [("auth", "kubernetes"), ("node-classes", "helm")])
def test_a_deploy_goes_through_the_relay_host(project, api, stack, provider):
    mark = f"mark-{time.time_ns()}"
    with project.editing() as settings:
        if stack == "auth":
            settings["auth"]["users"][0]["groups"] = [mark]
        else:
            settings["karpenter"]["node_pools"]["default"]["labels"]["mark"] = mark
    with socket.create_server(("127.0.0.1", 0)) as probe:
        tunnel_port = probe.getsockname()[1]
    command = ["eksmith", "tunnel", "--port", str(tunnel_port), "--", *project.cdktf_command("deploy", stack)]
    with relayed(project) as made, project.started(*command) as (process, log):
        dialled = watch_connections(process, f"terraform-provider-{provider}")
    assert process.returncode == 0, log.read_text()[-4000:]

    (endpoint,) = project.sandbox.status().clusters.values()
    ports = list(dialled.values())
    assert urlsplit(endpoint).port not in ports
    assert 0 < ports.count(tunnel_port) <= made.count(("ssm", relay_id(project), "api")) - 2
    changed = (
        "/api/v1/namespaces/kube-system/configmaps" if stack == "auth" else "/apis/karpenter.sh/v1/nodepools"
    )
    assert mark in json.dumps(api.get(changed))


def watch_connections(process, program):
    """Until the process ends: the far port of each connection that `program` makes, by its near port."""
    dialled = {}
    while process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                if child.name().startswith(program):
                    dialled |= {c.laddr.port: c.raddr.port for c in child.net_connections("tcp") if c.raddr}
        time.sleep(0.05)
    return dialled


@contextmanager
def without_rules(project, doomed):
    """Takes away the security group rules that `doomed` picks, for the block."""
    ec2, taken = project.aws("ec2"), []
    for group in ec2.describe_security_groups()["SecurityGroups"]:
        for rule in group["IpPermissions"]:
            ports = {key: rule[key] for key in ("IpProtocol", "FromPort", "ToPort") if key in rule}
            taken += [
                {"GroupId": group["GroupId"], "IpPermissions": [ports | {kind: [peer]}]}
                for kind in ("IpRanges", "UserIdGroupPairs")
                for peer in rule[kind]
                if doomed in (peer.get("CidrIp"), peer.get("Description"))
            ]
    assert taken
    for rule in taken:
        ec2.revoke_security_group_ingress(**rule)
    try:
        yield
    finally:
        for rule in taken:
            ec2.authorize_security_group_ingress(**rule)


def test_each_way_closes_with_its_security_group_rule(project, nodes, operator):
    node = nodes.managed
    with relayed(project) as made:
        with without_rules(project, VPN_RANGE):
            assert "admits a range to port 22" in operator.attempt("ssh", node.private_ip, "true").stderr
        with without_rules(project, "The Instance Connect Endpoint"):
            tunnel = ("aws", "ec2-instance-connect", "open-tunnel", "--instance-id", node.instance_id)
            assert "admits it to port 22" in operator.attempt(*tunnel).stderr
        with without_rules(project, "The relay host"):
            assert "the API isn't from there" in operator.attempt("eksmith", "tunnel", "--", "true").stderr
    assert made == []


def test_the_sandbox_s_ssh_dials_nothing_but_nodes(project, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as bystander:
        result = Person(project, tmp_path).attempt("ssh", "-p", bystander.getsockname()[1], "127.0.0.1")
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()
    assert "the sandbox reaches only its own nodes" in result.stderr


def test_an_agent_without_its_policy_is_not_connected(project, nodes, operator):
    iam, policy = project.aws("iam"), "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"
    roles = [each["RoleName"] for each in iam.list_entities_for_policy(PolicyArn=policy)["PolicyRoles"]]
    for role in roles:
        iam.detach_role_policy(RoleName=role, PolicyArn=policy)
    try:
        with pytest.raises(ClientError, match="TargetNotConnected"):
            project.aws("ssm").start_session(Target=nodes.managed.instance_id)
        result = operator.attempt("eksmith", "ssh", nodes.managed.name, "--", "true")
    finally:
        for role in roles:
            iam.attach_role_policy(RoleName=role, PolicyArn=policy)
    assert result.returncode == 0
    assert "via eice" in result.stderr


def test_the_command_starts_a_node_that_joins_only_if_its_role_is_mapped(project, api, tmp_path):
    admin = Person(project, tmp_path)
    shown = admin.run("eksmith", "sandbox", "node", "--pool", "default")
    assert "Registered node" in shown
    assert "eksmith ssh i-" in shown

    path = "/apis/karpenter.k8s.aws/v1/ec2nodeclasses/default"
    mapped = api.get(path)["spec"]["instanceProfile"]
    api.request(
        "PATCH",
        path,
        {"spec": {"instanceProfile": project.resources("ssm", "aws_iam_instance_profile")[0]["name"]}},
    )
    try:
        node = json.loads(admin.run("eksmith", "sandbox", "node", "--pool", "default", "--format", "json"))
    finally:
        api.request("PATCH", path, {"spec": {"instanceProfile": mapped}})
    assert node["kubelet_log"].endswith("Unauthorized")
    assert api.find(f"/api/v1/nodes/{node['name']}") is None
    attribute = project.aws("ec2").describe_instance_attribute(
        InstanceId=node["instance_id"], Attribute="userData"
    )
    assert b"apiServerEndpoint" in base64.b64decode(attribute["UserData"]["Value"])
