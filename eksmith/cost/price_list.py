"""A region's prices, from AWS's Price List API."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from constructs_lib.config import Identity
from eksmith.aws import Aws, is_denied
from eksmith.aws.failures import error_code
from eksmith.errors import UserError

_SERVED_FROM = "us-east-1"
_MOST_ASKED_SINGLY = 8
"""For more types than this, listing every instance type takes fewer calls."""
_LINUX_ON_DEMAND = {
    "operatingSystem": "Linux",
    "tenancy": "Shared",
    "preInstalledSw": "NA",
    "capacitystatus": "Used",
    "marketoption": "OnDemand",
}


@dataclass(frozen=True)
class Query:
    service: str
    usage_type: str
    """AWS puts a code for the region in front of it, so it can't be a filter."""
    filters: Mapping[str, str]


def _ebs(type: str, usage_type: str) -> Query:
    return Query("AmazonEC2", f"EBS:{usage_type}", {"volumeApiName": type})


QUERIES = {
    "control_plane_hour": Query("AmazonEKS", "AmazonEKS-Hours:perCluster", {"operation": "CreateOperation"}),
    "extended_support_hour": Query(
        "AmazonEKS", "AmazonEKS-Hours:extendedSupport", {"operation": "ExtendedSupport"}
    ),
    "nat_gateway_hour": Query("AmazonEC2", "NatGateway-Hours", {"productFamily": "NAT Gateway"}),
    "public_address_hour": Query("AmazonVPC", "PublicIPv4:InUseAddress", {}),
    "endpoint_hour": Query("AmazonVPC", "VpcEndpoint-Hours", {"productFamily": "VpcEndpoint"}),
    "kms_key_month": Query("awskms", "KMS-Keys", {"productFamily": "Encryption Key"}),
    "gp3_gib_month": _ebs("gp3", "VolumeUsage.gp3"),
    "gp3_iops_month": _ebs("gp3", "VolumeP-IOPS.gp3"),
    "gp3_mibps_month": _ebs("gp3", "VolumeP-Throughput.gp3"),
    "gp2_gib_month": _ebs("gp2", "VolumeUsage.gp2"),
    "io1_gib_month": _ebs("io1", "VolumeUsage.piops"),
    "io1_iops_month": _ebs("io1", "VolumeP-IOPS.piops"),
    "io2_gib_month": _ebs("io2", "VolumeUsage.io2"),
    "io2_iops_month": _ebs("io2", "VolumeP-IOPS.io2"),
    "st1_gib_month": _ebs("st1", "VolumeUsage.st1"),
    "sc1_gib_month": _ebs("sc1", "VolumeUsage.sc1"),
    "standard_gib_month": _ebs("standard", "VolumeUsage"),
}


class PriceList:
    def __init__(self, client: Any, region: str) -> None:
        self._client, self._region = client, region
        self._replies: dict[str, list[tuple[dict[str, str], float]]] = {}

    @classmethod
    def open(cls, identity: Identity, region: str) -> Self:
        return cls(Aws(identity, _SERVED_FROM).client("pricing"), region)

    def rate(self, name: str) -> float | None:
        if (query := QUERIES.get(name)) is None:
            return None
        wanted = re.compile(rf"([A-Z0-9]+-|{re.escape(self._region)}-)?{re.escape(query.usage_type)}")
        products = self._products(query.service, query.filters)
        return next(
            (usd for product, usd in products if wanted.fullmatch(product.get("usagetype", ""))), None
        )

    def instances(self, names: Collection[str]) -> Mapping[str, float]:
        if len(names) > _MOST_ASKED_SINGLY:
            return {name: usd for name, usd in self.every_instance().items() if name in names}
        return {name: usd for each in names for name, usd in self._instances({"instanceType": each}).items()}

    def every_instance(self) -> dict[str, float]:
        return self._instances({})

    def _instances(self, filters: Mapping[str, str]) -> dict[str, float]:
        products = self._products("AmazonEC2", {**_LINUX_ON_DEMAND, **filters})
        return {product["instanceType"]: usd for product, usd in products if "instanceType" in product}

    def _products(self, service: str, filters: Mapping[str, str]) -> list[tuple[dict[str, str], float]]:
        """The attributes and the price of each product that has a price."""
        terms = [
            {"Type": "TERM_MATCH", "Field": field, "Value": value}
            for field, value in {"regionCode": self._region, **filters}.items()
        ]
        if (key := f"{service} {terms}") not in self._replies:
            pages = self._client.get_paginator("get_products").paginate(ServiceCode=service, Filters=terms)
            texts = [text for page in pages for text in page.get("PriceList", [])]
            try:
                self._replies[key] = [each for text in texts for each in _priced(json.loads(text))]
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise UserError("AWS's price list gave a reply that eksmith can't read.") from error
        return self._replies[key]


def _priced(product: Any) -> Iterator[tuple[dict[str, str], float]]:
    """Only the first price tier. A price of zero marks a product that isn't sold that way."""
    for term in product["terms"].get("OnDemand", {}).values():
        for dimension in term["priceDimensions"].values():
            usd = float(dimension["pricePerUnit"].get("USD", 0))
            if usd and dimension.get("beginRange", "0") == "0":
                yield product["product"]["attributes"], usd / 1024 if dimension["unit"] == "GiBps-mo" else usd


@contextmanager
def explained_briefly() -> Iterator[None]:
    """Says why the list can't be read. The text goes in pull requests, so it leaves out AWS's own message."""
    try:
        yield
    except NoCredentialsError as error:
        raise UserError("To get the region's own prices, run this with AWS credentials.") from error
    except (BotoCoreError, ClientError) as error:
        if is_denied(error):
            raise UserError(
                "To get the region's own prices, allow pricing:GetProducts in your IAM policy."
            ) from error
        raise UserError(
            f"eksmith couldn't read AWS's price list ({error_code(error) or type(error).__name__})."
        ) from error
