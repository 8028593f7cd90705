"""What an operator needs in order to reach this cluster's nodes, and no others."""

from collections.abc import Sequence

from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.doctor import doctor_statements
from constructs_lib.policies.document import Statement, allow
from constructs_lib.policies.upgrade import upgrade_statements

_AWS_DOCUMENTS = ("AWS-StartSSHSession", "AWS-StartPortForwardingSessionToRemoteHost")


def session_manager_statements(
    instances: ClusterInstances,
    *,
    push_keys_for: Sequence[str],
    shell_document: str = "SSM-SessionManagerRunShell",
) -> list[Statement]:
    documents = [
        f"arn:{instances.partition}:ssm:{instances.region}:*:document/{name}" for name in _AWS_DOCUMENTS
    ]
    sessions = [instances.arn("ssm", "session/*")]
    return [
        *_finding_statements(instances, "ssm:DescribeInstanceInformation"),
        allow(
            "StartSessionOnNodes",
            ["ssm:StartSession"],
            [instances.arn("ec2", "instance/*")],
            {
                "StringEquals": instances.tagged("ssm:resourceTag"),
                "BoolIfExists": {"ssm:SessionDocumentAccessCheck": "true"},
            },
        ),
        # Documents carry no cluster tag, so they need a statement without that condition.
        allow(
            "UseSessionDocuments",
            ["ssm:StartSession"],
            [instances.arn("ssm", f"document/{shell_document}"), *documents],
        ),
        allow("OpenSessionChannel", ["ssmmessages:OpenDataChannel"], sessions),
        allow(
            "EndOwnSessions",
            ["ssm:ResumeSession", "ssm:TerminateSession"],
            sessions,
            {"StringLike": {"ssm:resourceTag/aws:ssmmessages:session-id": "${aws:userid}*"}},
        ),
        *_push_key_statements(instances, push_keys_for),
        *doctor_statements(instances),
        *upgrade_statements(instances),
    ]


def run_command_statements(instances: ClusterInstances) -> list[Statement]:
    documents = [
        f"arn:{instances.partition}:ssm:{instances.region}::document/{name}"
        for name in ("AWS-RunPowerShellScript", "AWS-RunShellScript")
    ]
    return [
        allow(
            "RunOnNodes",
            ["ssm:SendCommand"],
            [instances.arn("ec2", "instance/*")],
            {"StringEquals": instances.tagged("ssm:resourceTag")},
        ),
        allow("RunShellScript", ["ssm:SendCommand"], documents),
        # IAM can't limit these to a command or an instance.
        allow(
            "FollowCommands",
            ["ssm:CancelCommand", "ssm:GetCommandInvocation", "ssm:ListCommandInvocations"],
            ["*"],
            {"StringEquals": {"aws:RequestedRegion": instances.region}},
        ),
    ]


def endpoint_statements(
    instances: ClusterInstances, *, endpoint_arn: str, push_keys_for: Sequence[str]
) -> list[Statement]:
    return [
        *_finding_statements(instances, "ec2:DescribeInstanceConnectEndpoints"),
        # IAM can't limit a tunnel by instance tags. The security groups limit it to the nodes.
        allow(
            "OpenSshTunnel",
            ["ec2-instance-connect:OpenTunnel"],
            [endpoint_arn],
            {"NumericEquals": {"ec2-instance-connect:remotePort": "22"}},
        ),
        *_push_key_statements(instances, push_keys_for),
        *doctor_statements(instances),
        *upgrade_statements(instances),
    ]


def _finding_statements(instances: ClusterInstances, route_status: str) -> list[Statement]:
    """IAM can't limit any of these to a resource."""
    if instances.auto_mode:
        # Doctor's reads allow them in this region. Auto Mode's statement needs the room in IAM's size limit.
        return []
    return [allow("FindNodes", ["ec2:DescribeInstances", "ec2:DescribeSecurityGroups", route_status], ["*"])]


def _push_key_statements(instances: ClusterInstances, login_users: Sequence[str]) -> list[Statement]:
    if not login_users:
        return []
    return [
        allow(
            "PushShortLivedKey",
            ["ec2-instance-connect:SendSSHPublicKey"],
            [instances.arn("ec2", "instance/*")],
            {"StringEquals": {**instances.tagged("aws:ResourceTag"), "ec2:osuser": sorted(set(login_users))}},
        )
    ]
