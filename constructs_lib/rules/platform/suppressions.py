"""The `suppress` section."""

from collections.abc import Iterator

from constructs_lib.config.findings import quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, all_rules, rule


@rule("suppression-invalid", "error", "`suppress` can list only the codes of warnings, each with a reason.")
def invalid_suppressions(platform: PlatformConfig) -> Iterator[Problem]:
    severities = {declared.code: declared.severity for declared in all_rules()}
    for code, reason in platform.suppress.items():
        path = ("suppress", code)
        if code not in severities:
            guess = nearest(code, (known for known, severity in severities.items() if severity == "warning"))
            fix = (
                f"did you mean {guess}?"
                if guess
                else "copy the code from the warning's brackets, such as api-private-only"
            )
            yield Problem(path, f"no rule has the code {quoted(code)}", fix)
        elif severities[code] == "error":
            yield Problem(
                path,
                f"{code} is an error, and only warnings can be suppressed",
                "remove this entry, and fix the error",
            )
        elif not reason.strip():
            yield Problem(
                path,
                "no reason is given for suppressing this warning",
                "as the value, write why the warning doesn't apply to you",
            )
