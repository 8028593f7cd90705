"""What a network ACL does with a range of TCP ports and addresses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network
from typing import Any

from eksmith.addresses import PRIVATE_RANGES

INTERNET = "the internet"
LAST_RULE = 32767
Ports = tuple[int, int]

_PRIVATE = [IPv4Network(cidr) for cidr in PRIVATE_RANGES]


@dataclass(frozen=True)
class Passage:
    allows_some: bool
    denying_rules: list[int]
    """Empty when everything passes."""


def passage(entries: Iterable[Mapping[str, Any]], *, egress: bool, peer: str, ports: Ports) -> Passage:
    """`peer` is a range, or INTERNET. The verdict changes only at a rule's edge, so only edges are tried."""
    rules = [
        (
            entry["RuleNumber"],
            entry["RuleAction"] == "allow",
            IPv4Network(entry["CidrBlock"], strict=False),
            _ports(entry),
        )
        for entry in sorted(entries, key=lambda entry: entry["RuleNumber"])
        if entry["Egress"] == egress and entry.get("CidrBlock") and entry["Protocol"] in ("-1", "6")
    ]
    whole = IPv4Network("0.0.0.0/0" if peer == INTERNET else peer)
    left_out = _PRIVATE if peer == INTERNET else []
    spans = [_span(network) for network in [*left_out, *(rule[2] for rule in rules)]]
    addresses = map(IPv4Address, _edges(_span(whole), spans))
    deciding = {
        next(
            (
                (number, allows)
                for number, allows, network, (low, high) in rules
                if address in network and low <= port <= high
            ),
            (LAST_RULE, False),
        )
        for address in addresses
        if not any(address in network for network in left_out)
        for port in _edges(ports, [rule[3] for rule in rules])
    }
    return Passage(
        any(allows for _, allows in deciding), sorted(number for number, allows in deciding if not allows)
    )


def _ports(entry: Mapping[str, Any]) -> Ports:
    given = entry.get("PortRange", {}) if entry["Protocol"] == "6" else {}
    return given.get("From", 0), given.get("To", 65535)


def _span(network: IPv4Network) -> tuple[int, int]:
    return int(network[0]), int(network[-1])


def _edges(whole: tuple[int, int], spans: Iterable[tuple[int, int]]) -> set[int]:
    first, last = whole
    return {first, *(edge for low, high in spans for edge in (low, high + 1) if first <= edge <= last)}
