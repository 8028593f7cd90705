"""Software that two keys would both install."""

from collections.abc import Iterator

from constructs_lib.catalog import ADDONS, CONTROLLERS, chart_name, enabled_controllers, installers
from constructs_lib.catalog.app_controllers import app_controllers
from constructs_lib.config.findings import Rule, dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, checks

TWO_OWNERS = Rule(
    code="installed-twice",
    severity="error",
    summary="An add-on, a controller or a Helm release can be installed only once.",
    later="the second install would fail, or would take over the first one's objects",
)


@checks(TWO_OWNERS)
def same_software(platform: PlatformConfig) -> Iterator[Problem]:
    """Only for what the catalog knows, since a user may well install one chart many times."""
    charts = {chart: entry for entry in CONTROLLERS.values() for chart in entry.charts}
    named = {each.name for each in app_controllers(platform)} | set(map(chart_name, platform.charts.values()))
    for name in sorted(named & {*ADDONS, *charts}):
        first, *others = installers(platform, name)
        entry = charts.get(name)
        for path in others if first[0] != "charts" else ():
            if path[0] == "charts" and (not entry or entry.may_repeat):
                namespace = entry.namespace if entry else ADDONS[name].namespace
                if namespace and platform.charts[str(path[1])].namespace != namespace:
                    continue
            yield Problem(path, f"{dotted(first)} already installs {name}", "remove one of the two")


@checks(TWO_OWNERS)
def same_release(platform: PlatformConfig) -> Iterator[Problem]:
    for entry in enabled_controllers(platform):
        for release in entry.charts:
            chart = platform.charts.get(release)
            if chart and chart.namespace == entry.namespace and chart_name(chart) not in entry.charts:
                message = (
                    f"{dotted(entry.path)} already installs a Helm release named {release} in the namespace"
                    f" {entry.namespace}"
                )
                yield Problem(("charts", release), message, "rename this entry in charts")
