import pytest
from pydantic import ValidationError

from constructs_lib.config import BudgetConfig, IngressRuleConfig, NodeGroupConfig, NodePoolConfig, SshConfig
from tests.support.config_files import private_text


def test_an_int_stands_for_its_digits():
    assert IngressRuleConfig(ports=443).ports == "443"
    assert NodePoolConfig(limits={"cpu": 100}).limits == {"cpu": "100"}
    assert BudgetConfig(nodes=0).nodes == "0"


@pytest.mark.parametrize(
    ("model", "field", "value", "words"),
    [
        (NodeGroupConfig, "version", 1.30, "float"),
        (NodeGroupConfig, "min_size", True, "integer"),
        (IngressRuleConfig, "ports", True, "string"),
        (NodeGroupConfig, "labels", {"a": "\0"}, "NUL"),
        (NodeGroupConfig, "labels", {"é": "a", "e\u0301": "b"}, "two keys"),
    ],
)
def test_refusals_name_the_field(model, field, value, words):
    with pytest.raises(ValidationError, match=rf"{field}\n.*{words}"):
        model(**{field: value})


def test_text_is_normalised_and_tokens_pass():
    group = NodeGroupConfig(labels={"a": "e\u0301"}, ami_id="${TfToken[TOKEN.1]}")
    assert (group.labels, group.ami_id) == ({"a": "é"}, "${TfToken[TOKEN.1]}")


def test_tuples_and_sets_become_lists_in_a_fixed_order():
    assert NodeGroupConfig(instance_types=("t3.small", "m5.large")).instance_types == ["t3.small", "m5.large"]
    assert NodeGroupConfig(instance_types={"t3.small", "m5.large"}).instance_types == ["m5.large", "t3.small"]


def test_a_private_key_is_refused_unseen():
    with pytest.raises(ValidationError, match="private key") as caught:
        SshConfig(keys=private_text())
    assert "BEGIN" not in str(caught.value)
