"""What an operator needs in order to reach this cluster's nodes, and no others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from constructs_lib.policies.doctor import doctor_statements
from constructs_lib.policies.document import Statement, allow

_AWS_DOCUMENTS = ("AWS-StartSSHSession", "AWS-StartPortForwardingSessionToRemoteHost")


@dataclass(frozen=True, kw_only=True)
class Fleet:
    """The instances that a policy covers: those with all of `tags`."""

    partition: str
    region: str
    account_id: str
    cluster_name: str
    tags: Mapping[str, str]

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition}:{service}:{self.region}:{self.account_id}:{resource}"

    def tagged(self, key_prefix: str) -> dict[str, str]:
        return {f"{key_prefix}/{key}": value for key, value in self.tags.items()}


def session_manager_statements(
    fleet: Fleet, *, push_keys_for: Sequence[str], shell_document: str = "SSM-SessionManagerRunShell"
) -> list[Statement]:
    documents = [f"arn:{fleet.partition}:ssm:{fleet.region}:*:document/{name}" for name in _AWS_DOCUMENTS]
    sessions = [fleet.arn("ssm", "session/*")]
    return [
        *_finding_statements(fleet, "ssm:DescribeInstanceInformation"),
        allow(
            "StartSessionOnNodes",
            ["ssm:StartSession"],
            [fleet.arn("ec2", "instance/*")],
            {
                "StringEquals": fleet.tagged("ssm:resourceTag"),
                "BoolIfExists": {"ssm:SessionDocumentAccessCheck": "true"},
            },
        ),
        # Documents carry no cluster tag, so they need a statement without that condition.
        allow(
            "UseSessionDocuments",
            ["ssm:StartSession"],
            [fleet.arn("ssm", f"document/{shell_document}"), *documents],
        ),
        allow("OpenSessionChannel", ["ssmmessages:OpenDataChannel"], sessions),
        allow(
            "EndOwnSessions",
            ["ssm:ResumeSession", "ssm:TerminateSession"],
            sessions,
            {"StringLike": {"ssm:resourceTag/aws:ssmmessages:session-id": "${aws:userid}*"}},
        ),
        *_push_key_statements(fleet, push_keys_for),
        *doctor_statements(fleet),
    ]


def endpoint_statements(fleet: Fleet, *, endpoint_arn: str, push_keys_for: Sequence[str]) -> list[Statement]:
    return [
        *_finding_statements(fleet, "ec2:DescribeInstanceConnectEndpoints"),
        # Instance tags can't scope a tunnel; the security groups confine it to the nodes.
        allow(
            "OpenSshTunnel",
            ["ec2-instance-connect:OpenTunnel"],
            [endpoint_arn],
            {"NumericEquals": {"ec2-instance-connect:remotePort": "22"}},
        ),
        *_push_key_statements(fleet, push_keys_for),
        *doctor_statements(fleet),
    ]


def _finding_statements(fleet: Fleet, route_status: str) -> list[Statement]:
    return [
        # None of these can be confined to a resource.
        allow("FindNodes", ["ec2:DescribeInstances", "ec2:DescribeSecurityGroups", route_status], ["*"]),
        allow("FindApi", ["eks:DescribeCluster"], [fleet.arn("eks", f"cluster/{fleet.cluster_name}")]),
    ]


def _push_key_statements(fleet: Fleet, login_users: Sequence[str]) -> list[Statement]:
    if not login_users:
        return []
    return [
        allow(
            "PushShortLivedKey",
            ["ec2-instance-connect:SendSSHPublicKey"],
            [fleet.arn("ec2", "instance/*")],
            {"StringEquals": {**fleet.tagged("aws:ResourceTag"), "ec2:osuser": sorted(set(login_users))}},
        )
    ]
