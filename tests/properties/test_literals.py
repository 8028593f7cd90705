"""The escaping that all users' text goes through, judged by CDKTF and Terraform together."""

import base64
import json

import pytest
from cdktf import App, TerraformLocal, TerraformStack
from constructs import Construct

from constructs_lib.terraform.text import encode_base64, expression, literal, literal_json, literal_yaml, term
from tests.properties.texts import ANY_TEXT, AWKWARD, texts
from tests.support.evaluation import parse_yaml
from tests.support.synth import Stack
from tests.support.terraform import evaluate


def forms(scope, text, token):
    return {
        "alone": literal(text),
        "around_tokens": literal(f"{text}{token}{text}{token}{text}"),
        "term": expression(f"join({term(text)}, [{token}, {token}])"),
        "nested": expression(f"join({term(expression(term(text)))}, [{token}, {expression(token)}])"),
        "base64": encode_base64(scope, f"{text}{token}{text}"),
        "json": literal_json({text: [text, f"{token}{text}"]}),
        "yaml": literal_yaml({text: [text, f"{token}{text}"]}),
    }


@pytest.mark.parametrize("count", [5, pytest.param(600, marks=pytest.mark.long)])
def test_text_is_unchanged_with_and_without_tokens(count, tmp_path):
    cases = texts(ANY_TEXT, count, first=AWKWARD)
    app = App(outdir=str(tmp_path))
    stack = TerraformStack(app, "text")
    token = TerraformLocal(stack, "token", "|").as_string
    TerraformLocal(
        stack, "cases", [forms(Construct(stack, f"case{n}"), text, token) for n, text in enumerate(cases)]
    )
    app.synth()
    locals_ = Stack(tmp_path / "stacks/text").json["locals"]
    for text, found in zip(cases, evaluate(tmp_path / "run", "${local.cases}", locals_=locals_), strict=True):
        assert found["alone"] == text
        assert found["around_tokens"] == f"{text}|{text}|{text}"
        assert found["term"] == found["nested"] == f"|{text}|"
        assert base64.b64decode(found["base64"]).decode() == f"{text}|{text}"
        assert json.loads(found["json"]) == parse_yaml(found["yaml"]) == {text: [text, f"|{text}"]}
