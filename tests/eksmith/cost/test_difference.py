"""The change of cost in a plan."""

import json
from datetime import date

import pytest
from typer.testing import CliRunner

from eksmith.cli import app
from eksmith.cost.difference import cost_difference
from eksmith.cost.price_list import PriceList
from eksmith.cost.prices import ShippedPrices
from eksmith.plan.model import UNKNOWN, Plan, StackPlan
from eksmith.plan.reports import as_json, markdown, text
from tests.support.comparison import compared, plan_of, resource
from tests.support.repository import REPOSITORY

DAY = date(2027, 1, 1)


def difference(*resources):
    return cost_difference(plan_of(*resources), DAY)


def test_every_format_has_the_difference():
    plan = compared(
        {"network": {"nat": "per_zone"}, "node_groups": {"system": {"instance_types": ["m6i.large"]}}}
    )
    cost, expected = cost_difference(plan, DAY), round((0.045 + 0.005 + 2 * (0.096 - 0.0416)) * 730, 2)
    for report in (text, markdown):
        assert f"Monthly cost: +${expected:.2f} " in report.render(plan, [], cost)
    found = json.loads(as_json.render(plan, [], cost))["cost"]
    assert found["difference"]["monthly_usd"] == expected
    assert found["after"]["monthly_usd"] == round(found["before"]["monthly_usd"] + expected, 2)
    assert [item["what"] for item in found["items"]] == [
        "NAT gateways",
        "Public IPv4 addresses",
        "Node group system, instances",
    ]


def test_a_replacement_changes_nothing_and_a_removal_saves():
    assert difference(
        resource("aws_nat_gateway.a", {"id": "1"}, {"id": UNKNOWN}, action="replace")
    ).lines() == ["Monthly cost: no change."]
    assert (
        difference(resource("aws_nat_gateway.a", {"id": "1"})).lines()[0]
        == "Monthly cost: -$32.85, from $32.85 to $0.00."
    )


def test_a_change_without_a_price_is_never_no_change():
    for before, after in (
        ({"size": "secret"}, {"size": "secret2"}),
        (None, {"size": "secret"}),
        ({"size": "secret"}, None),
    ):
        lines = "\n".join(difference(resource("aws_db_instance.orders", before, after)).lines())
        assert "not priced  aws_db_instance.orders" in lines
        assert "no change" not in lines
        assert "secret" not in lines
    assert difference(resource("aws_db_instance.orders", {"size": 1}, {"size": 1})).is_nothing


def test_terraforms_own_form_of_a_new_group_is_priced():
    """It has each block as a list, and doesn't know ids or the provider's defaults yet."""
    disk = {"volume_type": "gp3", "volume_size": 50, "iops": UNKNOWN, "throughput": UNKNOWN}
    group = {
        "instance_types": ["m6i.large"],
        "capacity_type": "ON_DEMAND",
        "launch_template": [{"id": UNKNOWN}],
        "scaling_config": [{"desired_size": 3, "min_size": 1, "max_size": 4}],
        "subnet_ids": UNKNOWN,
    }
    template = {"id": UNKNOWN, "user_data": UNKNOWN, "block_device_mappings": [{"ebs": [disk]}]}
    found = difference(
        resource("aws_launch_template.group_a_template", None, template),
        resource("aws_eks_node_group.group_a", None, group),
    )
    assert found.amount.usd == round(3 * (0.096 * 730 + 50 * 0.08), 2)


def test_values_that_only_a_deploy_gives_are_listed():
    found = difference(
        resource("aws_instance.a", None, {"instance_type": UNKNOWN, "root_block_device": UNKNOWN}),
        resource("aws_eip.b", None, {"count": "<1234abcd>"}),
        resource("aws_vpc_endpoint.c", None, {"vpc_endpoint_type": "Interface", "subnet_ids": UNKNOWN}),
    )
    assert found.items == []
    for address in ("aws_instance.a, instances", "aws_eip.b", "aws_vpc_endpoint.c"):
        assert any(line.startswith(address) for line in found.not_priced)


@pytest.mark.parametrize(
    ("change", "asks"),
    [
        (resource("aws_kms_key.b", {"description": "old"}, {"description": "new"}), False),
        (resource("aws_db_instance.orders", {"size": 1}, {"size": 2}), False),
        (resource("aws_kms_key.b", None, {"description": "new"}), True),
    ],
)
def test_aws_is_asked_for_prices_only_when_something_with_a_price_changes(monkeypatch, change, asks):
    asked = []
    monkeypatch.setattr(PriceList, "open", lambda _, region: asked.append(region) or ShippedPrices())
    resources = [resource("aws_nat_gateway.a", {"id": "1"}, {"id": "1"}), change]
    stack = StackPlan(
        name="a", document={"provider": {"aws": [{"region": "eu-west-1"}]}}, resources=resources
    )
    (source,) = cost_difference(Plan([stack]), DAY).as_json()["prices"]
    assert (asked, source["priced_as"]) == ((["eu-west-1"], "eu-west-1") if asks else ([], "us-east-1"))


def test_an_incomplete_plan_says_so():
    (line,) = cost_difference(Plan([StackPlan(name="a", error="failed")]), DAY).lines()
    assert line.startswith("Monthly cost, of the stacks that were planned")


def test_the_command_prints_it(monkeypatch):
    plan = plan_of(resource("aws_kms_key.a", None, {"description": "A key"}))
    monkeypatch.setattr("eksmith.plan.offline.plan_offline", lambda *_: plan)
    monkeypatch.chdir(REPOSITORY)
    result = CliRunner().invoke(app, ["plan", "--offline", "--format", "markdown"], catch_exceptions=False)
    assert "Monthly cost: +$1.00, from $0.00 to $1.00." in result.stdout
