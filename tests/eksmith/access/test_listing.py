import pytest

from eksmith.access.inventory import list_instances
from eksmith.access.listing import as_json, as_table, survey
from eksmith.access.naming import choose
from eksmith.access.picker import pick
from eksmith.access.route import Route
from eksmith.access.routes import RouteSurvey
from eksmith.aws.target import Target
from eksmith.errors import UserError
from tests.support.canned_instances import CannedInstances, instance, ssh_rule
from tests.support.config_files import platform

CONFIG = platform()


def test_five_thousand_instances_take_a_few_calls_and_need_no_kubernetes():
    account, notes = CannedInstances([instance(number) for number in range(5000)]), []
    account.offline = {account.instances[4999]["InstanceId"]}
    entries = survey(Target.of(account.aws, CONFIG), notes.append)
    assert len({entry.node.instance_id for entry in entries}) == 5000
    assert {
        entry.node.instance_id for entry in entries if entry.routes["ssm"].state != "open"
    } == account.offline
    assert account.calls["DescribeInstances"] == 8
    assert account.calls["DescribeInstanceInformation"] == 100
    assert account.calls["DescribeSecurityGroups"] <= 2
    assert notes == ["Can't tell which nodes joined: the cluster is CREATING."]
    assert len(as_table(entries)) == 5001


def test_each_kind_is_recognized_and_another_cluster_is_left_out():
    foreign = instance(4, **{"karpenter.sh/nodepool": "own", "kubernetes.io/cluster/atlas": "owned"})
    del foreign["Tags"][0]
    account = CannedInstances(
        [
            instance(0, **{"eks:nodegroup-name": "system-123", "eksmith:node-group": "system"}),
            instance(1, **{"eksmith:node-group": "batch\x1b[2J"}),
            instance(2, **{"eksmith:relay": "true"}),
            instance(3, **{"eksmith:cluster": "atlas-2"}),
            foreign,
        ]
    )
    table = as_table(survey(Target.of(account.aws, CONFIG), print))
    assert [row.split()[2:4] for row in table[1:]] == [
        ["karpenter", "own"],
        ["managed", "system"],
        ["self-managed", r"batch\x1b[2J"],
    ]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["open", "open", "closed"]),
        ({"node_rules": []}, ["open", "closed", "closed"]),
        ({"node_rules": [ssh_rule(cidr="10.9.0.0/16")]}, ["open", "unknown", "open"]),
        ({"node_rules": [ssh_rule(cidr="10.0.0.0/16")]}, ["open", "open", "open"]),
        ({"endpoint_state": "create-failed"}, ["open", "closed", "closed"]),
        (
            {"refusals": {"DescribeInstanceInformation": "AccessDeniedException"}},
            ["unknown", "open", "closed"],
        ),
        ({"refusals": {"DescribeSecurityGroups": "UnauthorizedOperation"}}, ["open", "unknown", "unknown"]),
    ],
)
def test_a_route_is_open_only_on_evidence(changes, expected):
    account = CannedInstances([instance(0)])
    vars(account).update(changes)
    (entry,) = survey(Target.of(account.aws, CONFIG), print)
    assert [route["state"] for route in as_json(entry)["routes"].values()] == expected


def test_a_failed_endpoint_does_not_hide_the_one_that_replaced_it():
    account = CannedInstances([instance(0)])
    (working,) = account.DescribeInstanceConnectEndpoints()["InstanceConnectEndpoints"]
    both = [working, working | {"InstanceConnectEndpointId": "eice-0bbbbbbbb", "State": "create-failed"}]
    account.DescribeInstanceConnectEndpoints = lambda **_: {"InstanceConnectEndpoints": both}
    (entry,) = survey(Target.of(account.aws, CONFIG), print)
    assert entry.routes["eice"].state == "open"


def test_a_closed_route_names_one_that_is_open():
    account = CannedInstances([instance(0)])
    account.offline, target = {account.instances[0]["InstanceId"]}, Target.of(account.aws, CONFIG)
    (node,) = list_instances(target)
    with pytest.raises(UserError, match="Use --via eice, which is open"):
        RouteSurvey(target, [node]).choose(node, Route.SSM)


@pytest.fixture(scope="module")
def nodes():
    return list_instances(
        Target.of(CannedInstances([instance(0), instance(10), instance(11), instance(300)]).aws, CONFIG)
    )


@pytest.mark.parametrize(
    ("wanted", "address"),
    [
        ("ip-10-0-0-11.ec2.internal", "10.0.0.11"),
        ("ip-10-0-0-11.corp.example", "10.0.0.11"),
        ("ip-10-0-0-1", "10.0.0.1"),  # a whole name, though it also starts two others
        ("ip-10-0-1", "10.0.1.51"),
        ("i-0000000000000000a", "10.0.0.11"),
        ("i-000000000000001", "10.0.1.51"),
        ("10.0.0.1", "10.0.0.1"),
        ("aws:///us-east-1a/i-0000000000000000b", "10.0.0.12"),
    ],
)
def test_every_way_to_name_a_node(nodes, wanted, address):
    assert choose(nodes, wanted, "atlas").private_ip == address


@pytest.mark.parametrize(
    ("wanted", "says"),
    [("ip-10-0-0", "could be ip-10-0-0-1"), ("10.0.0", "has no node"), ("", "has no node")],
)
def test_an_unclear_name_is_never_guessed(nodes, wanted, says):
    with pytest.raises(UserError, match=says):
        choose(nodes, wanted, "atlas")


def test_the_picker_narrows_by_text_and_chooses_by_number(nodes):
    answers, shown = iter(["nothing", "10-0-1-", "1"]), []
    assert pick(nodes, lambda _: next(answers), shown.append).private_ip == "10.0.1.51"
    assert "No node matches 'nothing'." in shown
