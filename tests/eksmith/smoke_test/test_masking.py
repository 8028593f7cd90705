import base64
import random

import pytest

from eksmith.smoke_test.masking import masked, secrets_in
from tests.support.config_files import private_text, public_line


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("arn:aws:iam::210987654321:role/x", "210987654321"),
        ("210987654321.dkr.ecr.us-east-1.amazonaws.com", "210987654321"),
        ("User: arn:aws:sts::210987654321:assumed-role/Admin/zoe is not authorized", "zoe"),
        ("arn:aws:iam::210987654321:user/staff/zoe", "zoe"),
        ("Starting session with SessionId: zoe.lee-0a1b2c3d4e5f60718", "zoe"),
        ("on resource: arn:aws:ssm:us-east-1:210987654321:session/zoe-0a1b2c3d4e5f60718", "zoe"),
        ("Lock Info:\n  Who:       zoe@laptop", "zoe"),
        ("ask zoe@example.org", "zoe"),
        ("dial tcp 198.51.100.7:443: i/o timeout", "198.51"),
        ("from 198.51.100.7.", "198.51"),
        ("dial tcp [2001:db8:12::7]:443", "2001"),
        ("from 2001:db8:0:1:2:3:4:5: refused", "2001"),
        ("range 2001:db8::/56", "2001"),
        ("ip-10-0-3-17.ec2.internal", "10-0-3"),
        ("https://0123456789ABCDEF0123456789ABCDEF.gr7.us-east-1.eks.amazonaws.com", "ABCDEF"),
        ("key AKIAIOSFODNN7EXAMPLE", "IOSFODNN7"),
        ("with wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", "K7MDENG"),
        ("k8s-aws-v1.aHR0cHM6Ly9zdHM", "aHR0"),
        ("Authorization: Bearer abc.def", "abc"),
        ("?X-Amz-Security-Token=abc%2Fdef&X-Amz-Signature=9f8e", "abc"),
        ('{"TokenValue": "swordfish"}', "swordfish"),
        ("password = swordfish", "swordfish"),
        ("proxy http://zoe:swordfish@proxy:3128", "swordfish"),
    ],
)
def test_it_masks(text, private):
    assert private not in masked(text, {})


def test_it_masks_ssh_keys():
    for key in (private_text(), public_line()):
        assert masked(key, {}).split()[0] == "<secret>"
        assert "AAAA" not in masked(key, {})


def test_it_masks_random_keys_and_tokens():
    draw = random.Random(1)
    for size in [30] * 200 + [300] * 20:
        assert masked(base64.b64encode(draw.randbytes(size)).decode(), {}) == "<secret>"


def test_it_masks_the_values_of_credential_variables():
    known = secrets_in({"AWS_SECRET_ACCESS_KEY": "plain words", "AWS_REGION": "us-east-1"})
    assert masked("plain words in us-east-1", known) == "<secret> in us-east-1"


@pytest.mark.parametrize(
    "text",
    [
        "arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly",
        "aws_iam_role_policy_attachment.managed_node_AmazonEKSWorkerNodePolicy",
        "no route to 0.0.0.0/0 or ::/0 from subnet-0a1b2c3d4e5f60718",
        "i-0a1b2c3d4e5f60718 has not joined at 12:30:45, with kubelet v1.36.1",
        "ExpiredToken: The security token included in the request is expired",
        "api error UnauthorizedOperation: ec2:CreateInstanceConnectEndpoint",
    ],
)
def test_it_keeps_what_a_bug_report_needs(text):
    assert masked(text, {}) == text
