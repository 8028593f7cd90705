import json
import os
import signal
from collections import Counter
from types import SimpleNamespace

import pytest
from botocore.exceptions import ConnectionClosedError
from botocore.httpsession import URLLib3Session

from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.operator import run_command_statements, session_manager_statements
from eksmith.sandbox.aws import run_command
from tests.support.emulated_aws import ACCOUNT, refused

pytestmark = pytest.mark.sandbox
EVERYWHERE = ("--all", "--yes", "--format", "json")


def by_id(result):
    return {node["instance_id"]: node for node in json.loads(result.stdout)["nodes"]}


def says_its_id(invocation):
    invocation.end("Success", 0, invocation.instance.id.encode())


@pytest.mark.long
def test_500_nodes_take_ten_commands_and_one_read_each_though_ssm_throttles(fleet, agent, monkeypatch):
    ids, asked, throttled, ran = fleet.launch(500), Counter(), Counter(), []

    def is_throttled(operation):
        # The second to seventh sends outlast botocore's own retries.
        asked[operation] += 1
        refuse = 2 <= asked[operation] <= 7 if operation == "SendCommand" else asked[operation] % 40 == 5
        throttled[operation] += refuse
        return refuse

    monkeypatch.setattr(run_command, "is_throttled", is_throttled)
    monkeypatch.setattr("time.sleep", lambda _: None)
    agent(lambda invocation: (ran.append(invocation.instance.id), says_its_id(invocation)))
    result = fleet.eksmith("run", *EVERYWHERE, "--", "true")
    assert result.exit_code == 0, result.stderr
    assert {id: node["stdout"] for id, node in by_id(result).items()} == {id: id for id in ids}
    assert sorted(ran) == sorted(ids)
    # Each command is listed once before it is visible, and then in two pages.
    assert asked - throttled == {"SendCommand": 10, "ListCommandInvocations": 30, "GetCommandInvocation": 500}
    assert all(throttled[operation] for operation in asked)
    monkeypatch.setattr(run_command, "is_throttled", lambda _: False)
    with refused("ValidationException", "50"):
        fleet.aws.client("ssm").send_command(InstanceIds=ids[:51], DocumentName="AWS-RunShellScript")


def test_a_command_that_ssm_may_have_taken_is_not_sent_again(fleet, agent, monkeypatch):
    (id,), sends = fleet.launch(), []
    agent(says_its_id)
    deliver = URLLib3Session.send

    def lose_the_reply(session, request):
        reply = deliver(session, request)
        if request.headers.get("X-Amz-Target", b"").endswith(b".SendCommand"):
            sends.append(reply.status_code)
            raise ConnectionClosedError(endpoint_url=request.url)
        return reply

    monkeypatch.setattr(URLLib3Session, "send", lose_the_reply)
    result = fleet.eksmith("run", *EVERYWHERE, "--", "true")
    assert (sends, result.exit_code, by_id(result)[id]["status"]) == ([200], 1, "unknown")


def test_each_ending_is_reported_and_none_stops_the_rest(fleet, agent):
    endings = [
        (("Success", 0, b"x" * 24_001, b"y" * 8_001), "succeeded", 0),
        (("Failed", 3), "failed", 3),
        (("ExecutionTimedOut", 137), "timed_out", None),
        (("DeliveryTimedOut",), "unreachable", None),
        (("Terminated",), "failed", None),
    ]
    planned, (offline,) = dict(zip(fleet.launch(5), endings, strict=True)), fleet.launch(agent=False)
    agent(lambda invocation: invocation.end(*planned[invocation.instance.id][0]))
    result = fleet.eksmith("run", *EVERYWHERE, "--", "true")
    found = by_id(result)
    assert result.exit_code == 1
    assert found.pop(offline)["status"] == "unreachable"
    for id, (ending, status, code) in planned.items():
        assert (found[id]["status"], found[id]["exit_code"]) == (status, code)
        assert found[id]["stdout_truncated"] == found[id]["stderr_truncated"] == (len(ending) == 4)
        assert set(found[id]["stdout"] + found[id]["stderr"]) <= {"x", "y"}


def test_a_node_that_ssm_refuses_does_not_take_its_batch_with_it(fleet, agent, monkeypatch):
    gone, *others = fleet.launch(4)
    monkeypatch.setattr(run_command, "agent_is_online", lambda instance: instance.id != gone)
    agent(says_its_id)
    found = by_id(fleet.eksmith("run", *EVERYWHERE, "--", "true"))
    assert "InvalidInstanceId" in found.pop(gone)["reason"]
    assert {id: node["stdout"] for id, node in found.items()} == {id: id for id in others}


def test_output_can_neither_forge_a_label_nor_drive_the_terminal(fleet, agent):
    (id,) = fleet.launch()
    agent(lambda invocation: invocation.end("Success", 0, "a\rb\x1b[2J\u2028c\nother i-2 | ok\n".encode()))
    lines = fleet.eksmith("run", id, "--", "true").stdout.splitlines()
    assert [line.partition(f" {id} | ")[2] for line in lines] == [r"a\rb\x1b[2J\u2028c", "other i-2 | ok"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(("--all", "--", "true"), "--yes"), (("--", "true"), "--all"), (("--all", "--yes"), "after --")],
)
def test_nothing_is_sent_without_nodes_a_command_and_consent(fleet, arguments, words):
    fleet.launch(2)
    result = fleet.eksmith("run", *arguments)
    assert words in str(result.exception)
    assert "ssm:SendCommand" not in result.calls


@pytest.mark.parametrize(("answer", "agrees"), [("y\n", True), ("n\n", False), ("\n", False), ("", False)])
def test_a_terminal_is_asked_before_more_than_one_node(fleet, agent, monkeypatch, answer, agrees):
    ids = fleet.launch(2)
    agent(says_its_id)
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("eksmith.commands.run.sys", terminal)
    result = fleet.eksmith("run", "--all", "--", "uptime", typed=answer)
    assert all(words in result.stderr for words in (*ids, "Run `uptime` as root on these 2 nodes"))
    assert (result.exit_code == 0, "ssm:SendCommand" in result.calls) == (agrees, agrees)


def test_a_role_that_may_not_list_invocations_still_gets_the_output(fleet, agent):
    ids, actions = fleet.launch(2), ["ec2:Describe*", "ssm:SendCommand", "ssm:GetCommandInvocation"]
    role = fleet.role([{"Effect": "Allow", "Action": actions, "Resource": "*"}])
    agent(says_its_id)
    found = by_id(fleet.eksmith("run", *EVERYWHERE, "--", "true", key=fleet.aws.session_key(role)))
    assert {id: node["stdout"] for id, node in found.items()} == {id: id for id in ids}


def test_ctrl_c_cancels_the_command(fleet, agent):
    (id,), started = fleet.launch(), []
    agent(lambda invocation: (started.append(invocation), os.kill(os.getpid(), signal.SIGINT)))
    result = fleet.eksmith("run", *EVERYWHERE, "--", "sleep", "60")
    assert (result.exit_code, by_id(result)[id]["status"]) == (130, "cancelled")
    assert started[0].cancelled.is_set()


@pytest.mark.parametrize("opted_in", [True, False])
def test_the_operator_policy_allows_run_command_only_when_asked(fleet, agent, opted_in):
    (id,) = fleet.launch()
    instances = ClusterInstances(
        partition="aws",
        region="us-east-1",
        account_id=ACCOUNT,
        cluster_name=fleet.name,
        tags={f"kubernetes.io/cluster/{fleet.name}": "owned"},
    )
    statements = session_manager_statements(instances, push_keys_for=())
    role = fleet.role(statements + (run_command_statements(instances) if opted_in else []))
    agent(says_its_id)
    # With no key to push, SSH fails before it starts.
    node = by_id(fleet.eksmith("run", *EVERYWHERE, "--", "true", key=fleet.aws.session_key(role)))[id]
    assert node["status"] == ("succeeded" if opted_in else "unreachable")
    assert ("ssm:SendCommand" in node["reason"]) != opted_in


@pytest.mark.long
def test_a_command_arrives_as_it_was_typed(fleet, boot):
    (id,), _ = fleet.launch(), boot()
    words = ["{{ssm:/a}}", "{{{ ssm:b }}}", "it's", "a  b", "$HOME `id`", "*", "é\n"]

    def run(*command):
        return by_id(fleet.eksmith("run", *EVERYWHERE, *command))[id]

    assert run("--", "printf", "<%s>", *words)["stdout"] == "".join(f"<{word}>" for word in words)
    assert run("--", "echo a | tr a b # comment")["stdout"] == "b\n"
    assert run("--", "exit 194")["exit_code"] == 1
    assert run("--timeout", "1", "--", "sleep", "30")["status"] == "timed_out"
