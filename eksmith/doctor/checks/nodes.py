"""Whether each instance runs, has joined and is Ready. Most of these are symptoms, which an earlier check explains."""

import base64
from collections.abc import Iterator
from datetime import datetime

from cryptography import x509

from constructs_lib.node_kinds import EC2_KINDS, SELF_MANAGED
from eksmith.access.inventory import Node
from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.facts import GRACE, Facts
from eksmith.doctor.fixes import aws_command
from eksmith.doctor.launch_settings import origin_of
from eksmith.doctor.reader import condition_of
from eksmith.doctor.ssm_agent import (
    agent_status,
    is_unreachable,
    open_endpoint_route,
    runs_sshd,
    wants_agents,
)

_REACHING_AWS = ("instance-profile", "vpc-dns", "routes", "vpc-endpoints", "egress", "network-acls")
JOIN_CAUSES = (
    *("shared-role", "role-mapping", "bootstrap-data", "security-groups", "api-endpoint", "node-policies"),
    *_REACHING_AWS,
    *("subnets", "cluster-status", "pending-csrs"),
)
_READ_LOGS = "Read a node's boot logs with: `eksmith doctor NODE --logs`."
_REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
_CREATOR = "kubernetes-admin"


def _wait_for_boot(facts: Facts, node: Node) -> None:
    if facts.now - node.launched < GRACE:
        raise CannotTellError(
            f"{node.instance_id} has only just launched", "Run doctor again in five minutes."
        )


def _may_be_warm(facts: Facts, node: Node) -> bool:
    """A warm pool keeps its instances out of the cluster on purpose, and its group doesn't list them."""
    name = node.tags.get(SELF_MANAGED.launcher_tag)
    group = facts.auto_scaling_groups.get(name, {}) if name and not facts.built else {}
    return "WarmPoolConfiguration" in group and all(
        each["InstanceId"] != node.instance_id for each in group.get("Instances", [])
    )


def _judge_state(facts: Facts, node: Node) -> Iterator[Fault]:
    if node.state != "running" and _may_be_warm(facts, node):
        return
    if node.state in ("stopping", "stopped") or (facts.node and node.state == "shutting-down"):
        evidence = (
            f"{node.instance_id} is {node.state} {node.instance.get('StateTransitionReason', '')}".strip()
        )
        start = aws_command(facts, "ec2 start-instances", instance_ids=node.instance_id)
        fix = f"Terminate it so that it is replaced, or start it with: {start}."
        if node.state == "shutting-down":
            fix = "Wait for its replacement. A terminated instance can't be started again."
        yield Fault("Nodes are down: their instances aren't running.", [evidence], fix, [node.instance_id])
    elif facts.node and node.state == "pending":
        _wait_for_boot(facts, node)


def _with_agents(facts: Facts) -> list[Node]:
    if wants_agents(facts):
        return [node for node in facts.running if not node.is_auto_mode]
    nodes = [] if facts.built else facts.running
    return [node for node in nodes if agent_status(facts, node) == "Online" or is_unreachable(facts, node)]


def _judge_agent(facts: Facts, node: Node) -> Iterator[Fault]:
    if (status := agent_status(facts, node)) == "Online":
        return
    _wait_for_boot(facts, node)
    if not runs_sshd(facts, node):
        summary = (
            "You can't open a shell on the nodes: the SSM agent isn't connected, and they run no SSH server."
        )
        fix = "Look for the cause with `eksmith doctor NODE --logs`. If the agent stays offline, replace the node."
    elif is_unreachable(facts, node):
        summary = "You can't open a shell on the nodes: the SSM agent isn't connected, and port 22 can't be reached."
        fix = open_endpoint_route(facts, node)
    else:
        summary = "The SSM agent isn't connected, so Session Manager can't reach the nodes."
        fix = "Log in with `eksmith ssh NODE --via eice` and restart amazon-ssm-agent. A custom AMI must include it."
    evidence = f"the SSM agent of {node.instance_id} is {status}"
    yield Fault(summary, [evidence], fix, [node.instance_id], ["ssm-policy", *_REACHING_AWS])


def _meant_to_join(facts: Facts) -> list[Node]:
    return [node for node in facts.running if node.kind != "relay"]


def _judge_joined(facts: Facts, node: Node) -> Iterator[Fault]:
    if facts.registered(node) is None and not _may_be_warm(facts, node):
        _wait_for_boot(facts, node)
        evidence = f"{node.instance_id} ({origin_of(node)}) launched at {node.launched:%Y-%m-%d %H:%M} UTC"
        yield Fault(
            "Instances haven't joined the cluster.", [evidence], _READ_LOGS, [node.instance_id], JOIN_CAUSES
        )


def _joined(facts: Facts) -> list[Node]:
    return [node for node in _meant_to_join(facts) if facts.registered(node)]


def _judge_ready(facts: Facts, node: Node) -> Iterator[Fault]:
    ready = condition_of(facts.registered(node), "Ready") or {}
    if ready.get("status") != "True":
        _wait_for_boot(facts, node)
        evidence = f"{node.name}: {ready.get('message') or 'the kubelet has reported nothing'}"
        yield Fault(
            "Nodes aren't Ready.", [evidence], _READ_LOGS, [node.instance_id], ["addons", *JOIN_CAUSES]
        )


def _request_scope(facts: Facts) -> list[str]:
    return ["kubelets' requests"] if facts.concerns(*EC2_KINDS) else []


def _judge_requests(facts: Facts, _: str) -> Iterator[Fault]:
    # A node's name may have the VPC's own domain in place of EC2's, or be its instance id.
    by_host = {
        host: node for node in facts.instances for host in (node.name.partition(".")[0], node.instance_id)
    }
    for request in facts.read.resources(_REQUESTS):
        spec, created = request["spec"], datetime.fromisoformat(request["metadata"]["creationTimestamp"])
        is_pending = not request.get("status", {}).get("conditions")
        if "kubelet" not in spec["signerName"] or not is_pending or facts.now - created < GRACE:
            continue
        requestor = spec.get("username", "")
        node = by_host.get(_subject_name(spec["request"]).removeprefix("system:node:").partition(".")[0])
        if node is None:  # Requests outlive their nodes by a day.
            continue
        evidence, scope = [f"{request['metadata']['name']} was requested by {requestor}"], [node.instance_id]
        if requestor == _CREATOR:
            summary = (
                "kubectl logs and exec fail: the nodes use the IAM role that created the cluster, so their"
                " kubelets get no certificates."
            )
            yield Fault(
                summary,
                evidence,
                "Give the nodes an IAM role that nothing else uses.",
                scope,
                ["shared-role"],
            )
        else:
            fix = (
                "Check that the role's access entry or aws-auth row gives nodes the username"
                " system:node:<private DNS name>."
            )
            follows = ["shared-role", "role-mapping", "vpc-dns"]
            yield Fault(
                "kubectl logs and exec fail: kubelets get no certificates.",
                evidence,
                fix,
                scope,
                follows,
            )


def _subject_name(encoded_request: str) -> str:
    names = x509.load_pem_x509_csr(base64.b64decode(encoded_request)).subject.get_attributes_for_oid(
        x509.NameOID.COMMON_NAME
    )
    return str(names[0].value) if names else ""


CHECKS = [
    Check("instance-state", "no instance is stopped", lambda facts: facts.instances, _judge_state),
    Check("ssm-agent", "each SSM agent is connected", _with_agents, _judge_agent),
    Check("pending-csrs", "no kubelet is waiting for its certificate", _request_scope, _judge_requests),
    Check("node-joined", "each instance has joined the cluster", _meant_to_join, _judge_joined),
    Check("node-ready", "each node is Ready", _joined, _judge_ready),
]
