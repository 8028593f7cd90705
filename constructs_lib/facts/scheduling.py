"""Labels and taints that Kubernetes, Karpenter or an agent treats specially. The table names its sources."""

import tomllib
from functools import cache
from typing import Any

from constructs_lib.facts.table_files import TABLES


@cache
def scheduling_facts() -> dict[str, Any]:
    return tomllib.loads((TABLES / "scheduling.toml").read_text(encoding="utf-8"))
