"""Turns what AWS bills for into monthly amounts, for both `eksmith cost` and `eksmith plan`."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial

from constructs_lib.facts.ebs import GP3_BASE_IOPS, GP3_THROUGHPUT_MIBPS
from constructs_lib.facts.instance_types import capacity_of
from constructs_lib.facts.prices import HOURS_A_MONTH
from constructs_lib.facts.versions import eks_releases, minor
from eksmith.cost import not_priced
from eksmith.cost.billable import (
    Billable,
    ControlPlane,
    Counted,
    Disk,
    Group,
    Inventory,
    NotPriced,
    Pool,
    Volume,
)
from eksmith.cost.estimate import Amount, Estimate, Item, dollars
from eksmith.cost.prices import OFFLINE, Prices, with_prices
from eksmith.cost.savings import savings_of

_COUNTED = {
    "nat_gateway_hour": ("NAT gateways", ""),
    "public_address_hour": ("Public IPv4 addresses", ""),
    "endpoint_hour": ("Interface endpoints", ", counting each zone"),
    "kms_key_month": ("KMS keys", ""),
}
_GP3_BASE_MIBPS = GP3_THROUGHPUT_MIBPS[0]
_IO2_FIRST_TIER = 32_000
_NO_PRICE = "it isn't in the price list"


def estimate(inventory: Inventory, today: date, *, may_ask_aws: bool) -> Estimate:
    whole, why_not_ask = Estimate(), "" if may_ask_aws else OFFLINE
    for place, billable in inventory.items():
        part, source = with_prices(place, partial(price, billable, today), why_not_ask=why_not_ask)
        whole.extend(part)
        whole.sources.append(source)
    whole.not_priced.append(not_priced.TRAFFIC)
    return whole


def price(billable: Sequence[Billable], today: date, prices: Prices) -> Estimate:
    pricer, counts = _Pricer(prices), Counter[tuple[str, str]]()
    for each in billable:
        match each:
            case Counted():
                counts[each.stack, each.rate] += each.count
            case ControlPlane():
                pricer.control_plane(each, today)
            case Group():
                pricer.group(each)
            case Pool():
                pricer.pool(each)
            case Disk():
                if usd := pricer.volumes(each, [each.volume]):
                    pricer.add(each.stack, each.name, _described([each.volume]), Amount.of(usd))
            case NotPriced():
                pricer.found.not_priced.append(each)
    for (stack, rate), count in (+counts).items():
        pricer.counted(stack, rate, count)
    stacks = list(dict.fromkeys(each.stack for each in billable if not isinstance(each, NotPriced)))
    pricer.found.items.sort(key=lambda item: (stacks.index(item.stack), item.what))
    pricer.found.savings += savings_of(billable, pricer.found.items, pricer.monthly)
    return pricer.found


class _Pricer:
    def __init__(self, prices: Prices) -> None:
        self._prices, self.found = prices, Estimate()

    def add(self, stack: str, what: str, detail: str, amount: Amount) -> None:
        self.found.items.append(Item(stack, what, detail, amount))

    def _list_as_not_priced(self, owner: Group | Pool | Disk, part: str, why: str) -> None:
        self.found.not_priced.append(
            NotPriced(f"{owner.name}, {part}" if part else owner.name, why, repr(owner))
        )

    def monthly(self, rate: str) -> float | None:
        usd = self._prices.rate(rate)
        return usd and usd * (HOURS_A_MONTH if rate.endswith("_hour") else 1)

    def _add_fixed_price(self, stack: str, what: str, detail: str, rate: str, count: int = 1) -> None:
        if usd := self.monthly(rate):
            self.add(stack, what, detail, Amount.of(usd * count))
        else:
            self.found.not_priced.append(NotPriced(what, _NO_PRICE, detail))

    def counted(self, stack: str, rate: str, count: int) -> None:
        what, more = _COUNTED[rate]
        self._add_fixed_price(stack, what, f"{count}{more}", rate, count)
        if rate == "kms_key_month":
            self.found.not_priced.append(not_priced.KEY_USE)

    def control_plane(self, plane: ControlPlane, today: date) -> None:
        self._add_fixed_price(
            plane.stack,
            "Control plane",
            f"Kubernetes {plane.version}" if plane.version else "",
            "control_plane_hour",
        )
        if not plane.allows_extended_support:
            return
        releases = eks_releases()
        release = releases.get(plane.version or "")
        is_older = plane.version and minor(plane.version) < min(map(minor, releases))
        if is_older or (release and release.standard_ends <= today.isoformat()):
            since = f"since {release.standard_ends}" if release else ""
            self._add_fixed_price(plane.stack, "Extended support", since, "extended_support_hour")
        elif not release:
            self.found.not_priced.append(
                NotPriced("Extended support", "eksmith doesn't know this version's support dates")
            )
        elif usd := self.monthly("extended_support_hour"):
            self.found.notes.append(
                f"Standard support for Kubernetes {plane.version} ends on {release.standard_ends}."
                f" Extended support then adds {dollars(usd)} a month."
            )

    def volumes(self, owner: Group | Pool | Disk, volumes: Sequence[Volume]) -> float:
        """The monthly price for one node. A volume that has no price is listed as not priced."""
        total = 0.0
        for volume in volumes:
            if not volume.gib:
                self._list_as_not_priced(
                    owner,
                    "a disk",
                    "it gets its size from a snapshot or an AMI, so eksmith doesn't know the size",
                )
                continue
            iops, amounts = volume.iops or 0, {"gib": volume.gib}
            if volume.type == "gp3":
                amounts |= {
                    "iops": iops - GP3_BASE_IOPS,
                    "mibps": (volume.throughput_mibps or 0) - _GP3_BASE_MIBPS,
                }
            elif volume.type in ("io1", "io2"):
                amounts["iops"] = min(iops, _IO2_FIRST_TIER) if volume.type == "io2" else iops
                if amounts["iops"] < iops:
                    self._list_as_not_priced(
                        owner, f"io2 IOPS over {_IO2_FIRST_TIER:,}", "eksmith has only the first tier's price"
                    )
            elif volume.type == "standard":
                self._list_as_not_priced(owner, "a magnetic disk's requests", "depends on use")
            for unit, amount in amounts.items():
                if amount > 0 and (usd := self.monthly(f"{volume.type}_{unit}_month")):
                    total += amount * usd
                elif amount > 0:
                    self._list_as_not_priced(owner, "a disk", _NO_PRICE)
        return total

    def _disks_and_addresses(self, owner: Group | Pool) -> dict[str, tuple[str, float]]:
        """For one node: each part's description and price."""
        machine = owner.machine
        found = {}
        if usd := self.volumes(owner, machine.volumes):
            found["disks"] = (_described(machine.volumes), usd)
        if machine.is_public and (address := self.monthly("public_address_hour")):
            found["public addresses"] = ("IPv4", address)
        elif machine.is_public:
            self._list_as_not_priced(owner, "public addresses", _NO_PRICE)
        if machine.is_windows:
            self._list_as_not_priced(
                owner, "Windows licences", "its instances are priced as Linux, and Windows costs more"
            )
        if machine.has_detailed_monitoring:
            self._list_as_not_priced(owner, "detailed monitoring", "AWS bills it as CloudWatch metrics")
        return found

    def _instances(self, owner: Group | Pool) -> dict[str, float]:
        hourly = self._prices.instances(owner.instance_types)
        return {name: hourly[name] * HOURS_A_MONTH for name in owner.instance_types if name in hourly}

    def group(self, group: Group) -> None:
        sizes = (group.size, group.min_size, group.max_size)
        for part, (detail, usd) in self._disks_and_addresses(group).items():
            self.add(
                group.stack,
                f"{group.name}, {part}",
                f"{group.size} x {detail}",
                Amount.of(*(usd * n for n in sizes)),
            )
        if group.special_pricing:
            self._list_as_not_priced(
                group, "instances", f"they run on {group.special_pricing}, which has its own prices"
            )
            return
        prices = self._instances(group)
        if missing := [name for name in group.instance_types if name not in prices]:
            self._list_as_not_priced(group, ", ".join(missing), _NO_PRICE)
        if not group.instance_types:
            self._list_as_not_priced(
                group, "instances", "their instance type isn't known until they are deployed"
            )
        if not group.instance_types or (first := group.instance_types[0]) in missing:
            return
        now, least, most = (_on_demand(group, size) for size in sizes)
        if most:
            amount = Amount.of(now * prices[first], least * min(prices.values()), most * max(prices.values()))
            scales = f", scales from {least} to {most}" if least != most else ""
            self.add(group.stack, f"{group.name}, instances", f"{now} x {first}{scales}", amount)
        if spot := group.max_size - most:
            each = dollars(prices[first])
            why = (
                f"the price varies. The group has {group.size - now} now, and up to {spot}."
                f" On demand, each costs {each} a month"
            )
            self._list_as_not_priced(group, "spot instances", why)
        if any(name[0] == "t" and name[1].isdecimal() for name in prices):
            self.found.not_priced.append(not_priced.CPU_CREDITS)

    def pool(self, pool: Pool) -> None:
        if (pool.cpu_limit, pool.memory_limit, pool.node_limit, pool.replicas) == (None,) * 4:
            self._list_as_not_priced(
                pool, "", "it has no limit on cpu, memory or nodes, so its cost has no upper bound"
            )
            return
        extras = sum(usd for _, usd in self._disks_and_addresses(pool).values())
        prices = self._instances(pool)
        if not prices:
            self._list_as_not_priced(pool, "", "the price list has none of its instance types")
            return
        if len(prices) < len(pool.instance_types):
            self._list_as_not_priced(
                pool, "some instance types", "they aren't in the price list, so the range leaves them out"
            )
        counts = {name: _most_nodes(pool, name) for name in prices}
        full = {name: counts[name] * (usd + extras) for name, usd in prices.items()}
        costliest = max(full, key=full.__getitem__)
        if not counts[costliest]:
            self.add(pool.stack, pool.name, "its limits or replicas allow no nodes", Amount.of(0))
            return
        if not pool.allows_on_demand:
            most = dollars(full[costliest])
            why = f"the price varies. On demand, the pool would cost up to {most} a month at its limits"
            self._list_as_not_priced(pool, "spot instances", why)
            return
        least = min(filter(None, full.values())) if pool.replicas else 0
        first = "1 node" if pool.replicas == 1 else f"{pool.replicas or 'no'} nodes"
        detail = f"{first} at first, at most {counts[costliest]} x {costliest}"
        self.add(pool.stack, pool.name, detail, Amount.of(least, least, full[costliest]))
        self._list_as_not_priced(
            pool, "nodes in use", "depends on the pods and on spot prices, and stays within the pool's range"
        )


def _on_demand(group: Group, size: int) -> int:
    """Auto Scaling rounds in favour of on-demand instances."""
    base = min(size, group.on_demand_base)
    return base + math.ceil((size - base) * group.on_demand_percentage / 100)


def _most_nodes(pool: Pool, instance_type: str) -> int:
    capacity = capacity_of(instance_type)
    assert capacity, "a pool's types come from the table"
    limits = [
        (pool.cpu_limit, capacity.cpus),
        (pool.memory_limit, capacity.memory_mib * 2**20),
        (pool.node_limit, 1),
        (pool.replicas, 1),
    ]
    return min(int(limit // each) for limit, each in limits if limit is not None)


def _described(volumes: Sequence[Volume]) -> str:
    return " + ".join(f"{each.gib:.0f} GiB {each.type}" for each in volumes if each.gib)
