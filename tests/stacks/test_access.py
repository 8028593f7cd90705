import json

from tests.support.synth import reference, reference_stacks, synth
from tests.support.terraform import evaluate_in


def test_port_22_is_open_to_the_endpoints_group_and_nothing_else():
    stacks = reference_stacks()
    (rule,) = [
        rule
        for stack in stacks.values()
        for rule in stack.all("aws_vpc_security_group_ingress_rule").values()
    ]
    assert (rule["from_port"], rule["to_port"]) == (22, 22)
    assert rule["security_group_id"].endswith(".node_security_group_id}")
    endpoint = stacks["eice"].one("aws_ec2_instance_connect_endpoint")
    assert endpoint["security_group_ids"] == [rule["referenced_security_group_id"]]
    assert endpoint["preserve_client_ip"] is False


def test_every_ec2_node_role_gets_the_agent_policy_and_operators_only_this_cluster(tmp_path):
    ssm = reference_stacks()["ssm"]
    attachments = ssm.all("aws_iam_role_policy_attachment")
    assert set(attachments) == {"ssm_managed_nodes", "ssm_self-managed_nodes", "ssm_karpenter_nodes"}
    assert {each["policy_arn"] for each in attachments.values()} == {
        "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"
    }
    statements = json.loads(evaluate_in(ssm, tmp_path, ssm.one("aws_iam_policy")["policy"]))["Statement"]
    on_instances = [each for each in statements if each["Resource"][0].endswith(":123456789012:instance/*")]
    assert len(on_instances) == 3  # sessions, keys and console output
    assert all("atlas-dev" in each["Condition"]["StringEquals"].values() for each in on_instances)
    assert "${aws:userid}" in json.dumps(statements)


def test_an_existing_endpoint_is_let_in_and_the_relay_takes_no_connections():
    existing = {"id": "eice-0aaaaaaaa", "security_group_id": "sg-0aaaaaaaa"}
    stacks = synth(reference(access={"eice": {"existing": existing}, "ssm": {"relay": True}}))
    assert set(stacks["eice"].resources) == {
        "aws_iam_policy.eice_operator",
        "aws_vpc_security_group_ingress_rule.eice_ssh_to_nodes",
    }
    assert (
        stacks["eice"].one("aws_vpc_security_group_ingress_rule")["referenced_security_group_id"]
        == "sg-0aaaaaaaa"
    )
    rule = stacks["ssm"].one("aws_vpc_security_group_ingress_rule")
    assert rule["security_group_id"].endswith(".api_security_group_id}")
    relay = stacks["ssm"].one("aws_instance")
    assert relay["vpc_security_group_ids"] == [rule["referenced_security_group_id"]]
    assert relay["associate_public_ip_address"] is False


def test_transcripts_give_operators_the_recording_document_and_no_other_shell():
    ssm = synth(reference(access={"ssm": {"transcripts": True, "relay": True}}))["ssm"]
    document = ssm.one("aws_ssm_document")
    log_group = json.loads(document["content"])["inputs"]["cloudWatchLogGroupName"]
    assert log_group == "${aws_cloudwatch_log_group.ssm_transcripts.name}"
    assert len(ssm.all("aws_iam_role_policy")) == 4  # three kinds of node, and the relay
    policy = ssm.one("aws_iam_policy")["policy"]
    assert f"document/{document['name']}" in policy
    assert "SSM-SessionManagerRunShell" not in policy
