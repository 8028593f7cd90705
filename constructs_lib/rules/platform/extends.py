"""Files that extend others."""

from collections.abc import Iterator

from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, rule


@rule(
    "extends-no-effect",
    "warning",
    "In a file that extends another, a `null` or `{}` that changes nothing is probably a mistake.",
    later="the value from the file in `extends` would be deployed",
)
def no_effect(platform: PlatformConfig) -> Iterator[Problem]:
    for idle in platform._source.idle:
        yield Problem(idle.path, idle.message, idle.fix, place=(idle.file, idle.line))
