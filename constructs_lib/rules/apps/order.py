"""The order of users' charts and manifests."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from constructs_lib.config.apps import HelmChartConfig, ManifestConfig
from constructs_lib.config.findings import dotted, quoted
from constructs_lib.config.objects import kind_defined_by
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.manifests import sound_objects
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, rule

App = tuple[str, str]
"""`charts` or `manifests`, and a name."""


def _sections(platform: PlatformConfig) -> dict[App, HelmChartConfig | ManifestConfig]:
    return {
        **{("charts", name): platform.charts[name] for name in sorted(platform.charts)},
        **{("manifests", name): platform.manifests[name] for name in sorted(platform.manifests)},
    }


def _written(platform: PlatformConfig) -> dict[App, set[App]]:
    """The order that `after` gives.

    If a chart and a manifest share a name, the name means both. In the `after` of one of them, it means the other.
    """
    sections = _sections(platform)
    graph = {}
    for app, section in sections.items():
        named = {other for other in sections if other[1] in section.after}
        has_namesake = any(other != app and other[1] == app[1] for other in named)
        graph[app] = named - {app} if has_namesake else named
    return graph


def _implied(platform: PlatformConfig) -> Iterator[tuple[App, App]]:
    """Pairs of an app and one that it needs though `after` doesn't say so, the most certain first."""
    objects = {name: list(sound_objects(each)) for name, each in sorted(platform.manifests.items())}
    namespaces, kinds = {}, {}
    for name, found in objects.items():
        for each, document in found:
            if each.built_in_kind == "Namespace":
                namespaces[each.name] = ("manifests", name)
            elif kind := kind_defined_by(document.body):
                kinds[kind] = ("manifests", name)
    for name, chart in sorted(platform.charts.items()):
        if maker := namespaces.get(chart.namespace):
            yield ("charts", name), maker
    for name, found in objects.items():
        for each, _ in found:
            for maker in filter(None, [namespaces.get(each.namespace), kinds.get((each.group, each.kind))]):
                yield ("manifests", name), maker
    for name, found in objects.items():
        # Any chart may be the one that brings the CRD.
        needs_crd = any(not each.built_in_kind and (each.group, each.kind) not in kinds for each, _ in found)
        if needs_crd and "after" not in platform.manifests[name].model_fields_set:
            yield from ((("manifests", name), ("charts", chart)) for chart in sorted(platform.charts))


def _follows(graph: dict[App, set[App]], app: App, other: App) -> bool:
    found, waiting = set(), [app]
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += graph[each]
    return other in found


def install_order(platform: PlatformConfig) -> dict[App, list[App]]:
    """Every app in install order, each with the apps that it waits for. `after` overrides an implied order."""
    graph = _written(platform)
    for app, earlier in dict.fromkeys(_implied(platform)):
        if not _follows(graph, earlier, app):
            graph[app].add(earlier)
    ordered = {app: sorted(earlier) for app, earlier in graph.items()}
    return {app: ordered[app] for app in TopologicalSorter(ordered).static_order()}


@rule("after-unknown", "error", "Each name in `after` must be that of a chart or a manifest.")
def unknown_names(section: HelmChartConfig | ManifestConfig, platform: PlatformConfig) -> Iterator[Problem]:
    entries = [*platform.charts.items(), *platform.manifests.items()]
    others = sorted({name for name, entry in entries if entry is not section})
    for index, name in enumerate(section.after):
        if name not in platform.charts and name not in platform.manifests:
            guess = f"did you mean {meant}? " if (meant := nearest(name, others)) else ""
            choice = f"{guess}choose from {', '.join(others)}" if others else "remove this name"
            fix = f"{choice}. You need not list controllers or namespaces, which are always installed first"
            yield Problem(("after", index), f"there is no chart or manifest called {quoted(name)}", fix)


@rule(
    "after-cycle",
    "error",
    "The `after` lists of charts and manifests can't form a cycle.",
    later="Terraform would stop with: Error: Cycle",
)
def cycles(platform: PlatformConfig) -> Iterator[Problem]:
    try:
        TopologicalSorter({app: sorted(earlier) for app, earlier in _written(platform).items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"the install order has a cycle: {' after '.join(map(dotted, cycle))}"
        yield Problem((*cycle[0], "after"), message, "remove one of these names from `after`")
