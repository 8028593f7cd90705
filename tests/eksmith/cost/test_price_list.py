"""Reading AWS's price list. botocore's Stubber checks each request and reply against the API's model."""

import json
import runpy
from datetime import date

import boto3
import pytest
from botocore.stub import Stubber

from constructs_lib.config import Identity
from constructs_lib.facts.prices import rates
from eksmith.cost.billable import Counted, Group, Machine, Place, Volume
from eksmith.cost.price_list import QUERIES, PriceList
from eksmith.cost.pricing import estimate
from eksmith.errors import UserError
from tests.support.repository import REPOSITORY

REGION = "eu-west-1"
LINUX = {
    "operatingSystem": "Linux",
    "tenancy": "Shared",
    "preInstalledSw": "NA",
    "capacitystatus": "Used",
    "marketoption": "OnDemand",
}


@pytest.fixture
def aws(monkeypatch):
    with Stubber(boto3.client("pricing", region_name="us-east-1")) as stubber:
        monkeypatch.setattr(PriceList, "open", lambda identity, region: PriceList(stubber.client, region))
        yield stubber
        stubber.assert_no_pending_responses()


def product(usd, unit="Hrs", **attributes):
    dimension = {"unit": unit, "beginRange": "0", "endRange": "Inf", "pricePerUnit": {"USD": f"{usd:.10f}"}}
    terms = {"OnDemand": {"SKU.TERM": {"priceDimensions": {"SKU.TERM.RATE": dimension}}}}
    return json.dumps({"product": {"attributes": attributes}, "terms": terms})


def answer(aws, service, filters, *pages):
    terms = [
        {"Type": "TERM_MATCH", "Field": k, "Value": v} for k, v in {"regionCode": REGION, **filters}.items()
    ]
    for number, page in enumerate(pages):
        aws.add_response(
            "get_products",
            {"PriceList": page} | ({"NextToken": "next"} if number < len(pages) - 1 else {}),
            {"ServiceCode": service, "Filters": terms} | ({"NextToken": "next"} if number else {}),
        )


def priced(*billable, region=REGION, may_ask_aws=True):
    found = estimate({Place(region, Identity()): list(billable)}, date(2027, 1, 1), may_ask_aws=may_ask_aws)
    return {item.what: item.amount.usd for item in found.items}, found


def test_a_region_is_priced_from_its_own_list(aws):
    gp3 = [
        product(0.088, "GB-Mo", usagetype="EU-EBS:VolumeUsage.gp3"),
        product(45.056, "GiBps-mo", usagetype="EU-EBS:VolumeP-Throughput.gp3"),
    ]
    answer(aws, "AmazonEC2", {"volumeApiName": "gp3"}, gp3)
    instances = [product(0.107, instanceType="m6i.large"), product(0, instanceType="m6i.large")]
    answer(aws, "AmazonEC2", {**LINUX, "instanceType": "m6i.large"}, instances)
    others = [
        product(9, usagetype="EU-RegionalNatGateway-Hours"),
        product(9, usagetype="EU-NatGateway-Bytes"),
    ]
    answer(
        aws,
        "AmazonEC2",
        {"productFamily": "NAT Gateway"},
        others,
        [product(0.048, usagetype="EU-NatGateway-Hours")],
    )
    answer(aws, "awskms", {"productFamily": "Encryption Key"}, [])

    group = Group(
        stack="a", name="g", instance_types=("m6i.large",), machine=Machine((Volume("gp3", 50, None, 225),))
    )
    items, found = priced(group, Counted("a", "nat_gateway_hour"), Counted("a", "kms_key_month"))
    expected = {
        "g, disks": 50 * 0.088 + 100 * 0.044,
        "g, instances": 0.107 * 730,
        "NAT gateways": 0.048 * 730,
    }
    assert items == pytest.approx(expected)
    assert "KMS keys" in [each.what for each in found.not_priced]
    assert found.sources[0].priced_as == REGION


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("AccessDeniedException", "pricing:GetProducts"),
        ("ThrottlingException", "Throttling"),
        (None, "can't read"),
    ],
)
def test_a_failure_part_of_the_way_mixes_no_regions(aws, code, said):
    answer(
        aws, "AmazonEC2", {"productFamily": "NAT Gateway"}, [product(0.048, usagetype="EU-NatGateway-Hours")]
    )
    if code:
        aws.add_client_error("get_products", code)
    else:
        aws.add_response("get_products", {"PriceList": ["{}"]})
    items, found = priced(Counted("a", "nat_gateway_hour"), Counted("a", "kms_key_month"))
    assert items == pytest.approx({"NAT gateways": 0.045 * 730, "KMS keys": 1})
    assert str(found.sources[0]).startswith("These are us-east-1's list prices")
    assert said in str(found.sources[0])


@pytest.mark.parametrize(("region", "may_ask"), [("us-east-1", True), (REGION, False), ("cn-north-1", True)])
def test_aws_is_not_asked(aws, region, may_ask):
    items, found = priced(Counted("a", "kms_key_month"), region=region, may_ask_aws=may_ask)
    assert items == {"KMS keys": 1}
    assert "couldn't read" not in str(found.sources[0])


def test_the_script_rewrites_the_tables(aws, tmp_path):
    script = runpy.run_path(str(REPOSITORY / "scripts/prices.py"))
    assert list(QUERIES) == list(rates())
    products = {}
    for query in QUERIES.values():
        key = (query.service, tuple(query.filters.items()))
        products.setdefault(key, []).append(product(0.25, usagetype=query.usage_type))
    for (service, filters), page in products.items():
        answer(aws, service, dict(filters), page)
    answer(aws, "AmazonEC2", LINUX, [product(0.5, instanceType="m6i.large")])
    script["from_aws"](PriceList(aws.client, REGION), date(2027, 1, 1), tmp_path)
    assert "\nnat_gateway_hour,0.25,2027-01-01," in (tmp_path / "prices.csv").read_text()
    assert (tmp_path / "instance_prices.csv").read_text().endswith("date,2027-01-01\nm6i.large,0.5\n")

    source = tmp_path / "prices.go"
    source.write_text(
        '// generated at 2027-02-03T04:05:06Z for us-east-1\n"a1.large": 0.051000, "a1.metal": 0.000000,\n'
    )
    script["from_karpenter"](source, tmp_path)
    source.write_text("package pricing\n")
    with pytest.raises(UserError, match="has no prices"):
        script["from_karpenter"](source, tmp_path)
    assert (tmp_path / "instance_prices.csv").read_text().endswith("date,2027-02-03\na1.large,0.051\n")
