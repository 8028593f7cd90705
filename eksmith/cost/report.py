"""An estimate as text and as JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from eksmith.cost.billable import NotPriced
from eksmith.cost.estimate import Amount, Estimate, dollars
from eksmith.terminal import columns, printable_lines


def lines_of(not_priced: Iterable[NotPriced]) -> list[str]:
    return sorted(set(map(str, not_priced)))


def _cells(amount: Amount) -> tuple[str, str]:
    span = f"{dollars(amount.least)} to {dollars(amount.most)}" if amount.is_range else ""
    return dollars(amount.usd), span


def as_text(found: Estimate) -> str:
    rows = [
        ("STACK", "ITEM", "QUANTITY", "A MONTH", "RANGE"),
        *((item.stack, item.what, item.detail, *_cells(item.amount)) for item in found.items),
        ("Total", "priced items only", "", *_cells(found.total)),
    ]
    width = max(len(row[3]) for row in rows)
    table = columns([(*row[:3], row[3].rjust(width), row[4]) for row in rows])
    savings = [f"  {dollars(each.usd)} a month: {each.how}" for each in found.savings]
    sections = [
        table,
        [*dict.fromkeys(map(str, found.sources)), *dict.fromkeys(found.notes)],
        ["Not priced, and not in the total:", *(f"  {line}" for line in lines_of(found.not_priced))],
        ["You could save:", *savings] if savings else [],
    ]
    return printable_lines("\n\n".join("\n".join(lines) for lines in sections if lines))


def as_json(found: Estimate) -> str:
    report = {
        **found.total.as_json(),
        "items": [
            {"stack": item.stack, "what": item.what, "detail": item.detail, **item.amount.as_json()}
            for item in found.items
        ],
        "not_priced": lines_of(found.not_priced),
        "savings": [{"monthly_usd": each.usd, "how": each.how} for each in found.savings],
        "notes": list(dict.fromkeys(found.notes)),
        "prices": [asdict(each) for each in dict.fromkeys(found.sources)],
    }
    return json.dumps(report, indent=2)
