"""Rewrites docs/rules.md from the rules themselves."""

from pathlib import Path

from constructs_lib.config import Rule
from constructs_lib.rules import all_rules

PAGE = Path(__file__).parents[1] / "docs/rules.md"

_INTRODUCTION = """\
# Rules

<!-- Rewrite with scripts/rules_page.py. -->

`eksmith check`, synth and the Python API run the same rules. A construct used alone runs those that need
only its own section. A code never changes its meaning. [Configuration files](configuration-files.md#findings)
shows how to read a finding.

An error stops the synth. A warning doesn't, and you can suppress one by its code, with a reason:

```yaml
suppress:
  api-private-only: We deploy from the management VPC.
```

The last column says what would happen without the rule. It comes from AWS's and Kubernetes' documentation and
from public reports; none of it was observed on AWS.
"""


def _row(rule: Rule) -> str:
    cells = [f"`{rule.code}`", rule.summary, rule.later]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def page() -> str:
    lines = [_INTRODUCTION]
    for severity in ("error", "warning"):
        lines += [f"## {severity.title()}s", "", "| Code | What must hold | Otherwise |", "|---|---|---|"]
        lines += [*(_row(rule) for rule in all_rules() if rule.severity == severity), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
