"""Kubernetes' quantities, such as 500m and 1Gi."""

import math
import re

QUANTITY_FORM = "write it as in 500m, 512Mi or 2Gi"
_QUANTITY = re.compile(r"\+?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?", re.ASCII)
_FACTORS: dict[str, float] = {
    "": 1,
    "n": 1e-9,
    "u": 1e-6,
    "m": 0.001,
    **{unit: 1000**power for power, unit in enumerate("kMGTPE", start=1)},
    **{f"{unit}i": 1024**power for power, unit in enumerate("KMGTPE", start=1)},
}


def is_quantity(text: str) -> bool:
    return bool(_QUANTITY.fullmatch(text))


def amount_of(quantity: object) -> float | None:
    """In cores, bytes or pieces. None for anything that isn't a quantity, or is too large for a float."""
    if not (match := _QUANTITY.fullmatch(str(quantity))):
        return None
    number, suffix = match[1], match[2] or ""
    amount = float(number) * _FACTORS[suffix] if suffix in _FACTORS else float(number + suffix)
    return amount if math.isfinite(amount) else None
