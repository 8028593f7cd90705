import pytest

from eksmith.sandbox.aws.permissions.policies import allows

ACTION, INSTANCE = "ssm:StartSession", "arn:aws:ec2:us-east-1:123456789012:instance/i-1"


def policy(effect="Allow", **fields):
    statement = {"Effect": effect, "Action": ACTION, "Resource": "*"} | fields
    return {"Statement": {key: value for key, value in statement.items() if value is not None}}


def test_nothing_is_allowed_by_default():
    assert not allows([], ACTION, INSTANCE, {})


def test_a_denial_in_any_policy_wins():
    assert not allows([policy(), policy("Deny", Action="ssm:*")], ACTION, INSTANCE, {})
    assert allows([policy(), policy("Deny", Action="ec2:*")], ACTION, INSTANCE, {})


@pytest.mark.parametrize(
    ("fields", "allowed"),
    [
        ({"Action": "SSM:start*"}, True),
        ({"Action": ["ec2:*", "ssm:StartSessio?"]}, True),
        ({"Action": "ssm:Start"}, False),
        ({"Action": None, "NotAction": "ssm:*"}, False),
        ({"Action": None, "NotAction": "iam:*"}, True),
        ({"Resource": "arn:aws:ec2:*:*:instance/*"}, True),
        ({"Resource": "arn:aws:ec2:*:*:INSTANCE/*"}, False),
        ({"Resource": "arn:aws:ec2:*:*:instance/i-[0-9]"}, False),
        ({"Resource": None, "NotResource": INSTANCE}, False),
        ({"Resource": None}, False),
    ],
)
def test_actions_and_resources(fields, allowed):
    assert allows([policy(**fields)], ACTION, INSTANCE, {}) == allowed


@pytest.mark.parametrize(
    ("operator", "wanted", "actual", "allowed"),
    [
        ("StringEquals", ["a", "b"], "b", True),
        ("StringEquals", "a*", "ab", False),
        ("StringEquals", "a", "A", False),
        ("StringEquals", "a", None, False),
        ("StringNotEquals", ["a", "b"], "b", False),
        ("StringNotEquals", "a", None, True),
        ("StringLike", "${aws:userid}*", "AROA:me-1", True),
        ("StringLike", "${aws:userid}*", "AROA:you", False),
        ("StringLike", "${aws:username}*", "anyone", False),
        ("BoolIfExists", "true", None, True),
        ("BoolIfExists", True, "false", False),
        ("NumericEquals", "22", "22", True),
        ("NumericEquals", 22, "3389", False),
        ("NumericLessThanEquals", "3600", "900", True),
        ("NumericLessThanEquals", "3600", None, False),
        ("IpAddress", "10.0.0.0/24", "10.0.1.1", False),
        ("NotIpAddress", "10.0.0.0/24", "10.0.1.1", True),
        ("Null", "true", None, True),
        ("Null", "true", "a", False),
        ("ForAllValues:StringEquals", "a", None, True),
        ("ForAnyValue:StringEquals", "a", None, False),
    ],
)
def test_conditions(operator, wanted, actual, allowed):
    context = {"aws:userid": "AROA:me"} | ({} if actual is None else {"Some:KEY": actual})
    assert allows([policy(Condition={operator: {"some:Key": wanted}})], ACTION, INSTANCE, context) == allowed


def test_every_condition_must_hold():
    conditions = {"StringEquals": {"a": "1", "b": "2"}, "Bool": {"c": "true"}}
    met = {"a": "1", "b": "2", "c": "true"}
    assert allows([policy(Condition=conditions)], ACTION, INSTANCE, met)
    for key in met:
        assert not allows([policy(Condition=conditions)], ACTION, INSTANCE, met | {key: "0"})


def test_an_unknown_operator_is_never_guessed_at():
    with pytest.raises(NotImplementedError, match="DateLessThan"):
        allows([policy(Condition={"DateLessThan": {"aws:CurrentTime": "2030-01-01"}})], ACTION, INSTANCE, {})
