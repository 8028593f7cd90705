"""The large savings that need only one edit of the configuration."""

from collections.abc import Callable, Iterator, Sequence

from eksmith.cost.billable import Billable, Counted, Group
from eksmith.cost.estimate import Item, Saving

_LEAST_USD_A_MONTH = 10
Monthly = Callable[[str], float | None]


def savings_of(billable: Sequence[Billable], items: Sequence[Item], monthly: Monthly) -> list[Saving]:
    found = [*_support(items), *_network(billable, monthly), *_disks(billable, monthly)]
    large = (Saving(round(each.usd, 2), each.how) for each in found if each.usd >= _LEAST_USD_A_MONTH)
    return sorted(large, key=lambda each: -each.usd)


def _support(items: Sequence[Item]) -> Iterator[Saving]:
    for item in items:
        if item.what == "Extended support":
            yield Saving(
                item.amount.usd, f"Upgrade {item.stack} to a Kubernetes version in standard support."
            )


def _network(billable: Sequence[Billable], monthly: Monthly) -> Iterator[Saving]:
    counted = [each for each in billable if isinstance(each, Counted)]
    for stack in dict.fromkeys(each.stack for each in counted):
        gateways, endpoints = (
            sum(each.count for each in counted if (each.stack, each.rate) == (stack, rate))
            for rate in ("nat_gateway_hour", "endpoint_hour")
        )
        if gateways < 2 and not endpoints:
            continue
        gateway, address = monthly("nat_gateway_hour"), monthly("public_address_hour")
        if not (gateway and address):
            continue
        if gateways > 1:
            yield Saving(
                (gateways - 1) * (gateway + address),
                f"Set network.nat to single, for one NAT gateway instead of {gateways}. If its zone fails, no node can"
                " reach the internet. AWS also bills the traffic that reaches it from other zones.",
            )
        if endpoints and (endpoint := monthly("endpoint_hour")):
            how = (
                "Remove network.endpoints, since the NAT gateway reaches the same services."
                if gateways
                else "Set network.nat to single. One NAT gateway costs less than the VPC endpoints that replace it."
                " Nodes can then reach the internet."
            )
            saved = endpoints * endpoint - (0 if gateways else gateway + address)
            yield Saving(saved, f"{how} Each GB costs more through a NAT gateway than through an endpoint.")


def _disks(billable: Sequence[Billable], monthly: Monthly) -> Iterator[Saving]:
    for group in (each for each in billable if isinstance(each, Group)):
        gib = group.size * sum(each.gib or 0 for each in group.machine.volumes if each.type == "gp2")
        if gib and (old := monthly("gp2_gib_month")) and (new := monthly("gp3_gib_month")):
            yield Saving(
                gib * (old - new), f"{group.name}: use gp3 disks instead of gp2. That replaces its nodes."
            )
