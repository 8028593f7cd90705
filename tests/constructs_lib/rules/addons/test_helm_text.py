import pytest

from constructs_lib.config.karpenter import KarpenterConfig
from constructs_lib.rules import check
from tests.support.node_settings import node_class
from tests.support.rule_cases import Case

CASES = [
    Case(
        "helm-text",
        failing=node_class(os="bottlerocket", user_data='[settings]\nmotd = "\\u0085"'),
        passing=node_class(user_data="#!/bin/bash\necho é"),
        at="karpenter.node_classes.default.user_data",
        says="U+0085",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


@pytest.mark.parametrize(("text", "refused"), [("\x7f", True), ("\uffff", True), ("\xa0🔑", False)])
def test_tags_and_values(text, refused):
    config = KarpenterConfig(values={"a": [{text: 1}]}, node_classes={"default": {"tags": {"a": text}}})
    paths = {finding.path for finding in check(config) if finding.code == "helm-text"}
    assert paths == ({"values", "node_classes.default.tags"} if refused else set())
