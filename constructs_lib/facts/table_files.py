"""Reads the tables in `tables/`."""

from functools import cache
from pathlib import Path

TABLES = Path(__file__).parent / "tables"


@cache
def table_lines(name: str) -> tuple[str, ...]:
    """The lines that aren't comments."""
    lines = (TABLES / name).read_text(encoding="utf-8").splitlines()
    return tuple(line for line in lines if not line.startswith("#"))
