"""Rewrites the tables of add-on versions and values in constructs_lib/facts/tables/.

    python scripts/addon_tables.py addons FOLDER
    python scripts/addon_tables.py chart karpenter values.yaml controller settings settings.featureGates

FOLDER holds EKS's answers: `<add-on>/addon.json` from DescribeAddonVersions, and
`<add-on>/configurations/<version>.json` from DescribeAddonConfiguration. The repository
plumdog/eks-addon-configuration records them in that form, under data/.
After a chart's default values come the mappings, besides the top one, in which the chart reads no other key.
"""

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from constructs_lib.facts.addons import ANY_ITEM, ANY_KEY, Shape, build_order
from constructs_lib.facts.table_files import TABLES
from constructs_lib.facts.versions import eks_releases

_DEPTH = 5
Steps = tuple[str, ...]


def _shapes(schema: Any, root: Any, steps: Steps = ()) -> Iterator[tuple[Steps, Shape]]:
    """Whatever is left out, such as `anyOf`, could only refuse more."""
    while isinstance(schema, dict) and "$ref" in schema:
        pointer, schema = schema["$ref"], root
        for step in pointer.split("/")[1:]:
            schema = schema.get(step, {})
    schema = schema if isinstance(schema, dict) else {}
    types, others = schema.get("type", []), schema.get("additionalProperties")
    goes_on = len(steps) < _DEPTH and "patternProperties" not in schema
    required = schema.get("required")
    yield (
        steps,
        Shape(
            types=frozenset([types] if isinstance(types, str) else types),
            is_closed=goes_on and others is False,
            required=frozenset(required if isinstance(required, list) else ()),
        ),
    )
    if goes_on:
        children = dict(schema.get("properties", {}))
        children |= {ANY_KEY: others} if others and not children else {}
        children |= {ANY_ITEM: schema["items"]} if schema.get("items") else {}
        for key, child in children.items():
            yield from _shapes(child, root, (*steps, key))


def _loosest(versions: list[dict[Steps, Shape]]) -> Iterator[tuple[Steps, Shape]]:
    """Refuses only what every version refuses."""

    def is_free(shapes: dict[Steps, Shape], steps: Steps) -> bool:
        known = max((steps[:depth] for depth in range(len(steps) + 1) if steps[:depth] in shapes), key=len)
        types = shapes[known].types
        return (
            known != steps
            and not shapes[known].is_closed
            and (not types or bool(types & {"object", "array"}))
        )

    for steps in sorted({steps for shapes in versions for steps in shapes}):
        found = [shapes[steps] for shapes in versions if steps in shapes]
        if any(is_free(shapes, steps) for shapes in versions):
            continue
        yield (
            steps,
            Shape(
                types=frozenset().union(*(s.types for s in found))
                if all(s.types for s in found)
                else frozenset(),
                is_closed=all(shape.is_closed for shape in found),
                required=frozenset.intersection(*(shape.required for shape in found)),
            ),
        )


def _write(path: str, heading: str, rows: Iterable[Iterable[str]]) -> None:
    file = TABLES / path
    file.parent.mkdir(exist_ok=True)
    with file.open("w", newline="") as stream:
        stream.write(heading)
        csv.writer(stream, lineterminator="\n").writerows(rows)


def _write_shapes(path: str, source: str, shapes: Iterable[tuple[Steps, Shape]]) -> None:
    _write(
        path,
        f"# Source: {source}. Rewrite with scripts/addon_tables.py.\n# keys,types,closed,required\n",
        (
            [" ".join(steps), " ".join(sorted(s.types)), "closed" * s.is_closed, " ".join(sorted(s.required))]
            for steps, s in shapes
        ),
    )


def addons(folder: Path) -> None:
    rows = []
    for file in sorted(folder.glob("*/addon.json")):
        name, schemas = file.parent.name, []
        if "_" in name:  # of AWS Marketplace
            continue
        for build in sorted(
            json.loads(file.read_text())["addonVersions"], key=lambda b: build_order(b["addonVersion"])
        ):
            version = build["addonVersion"]
            if clusters := sorted(
                {each["clusterVersion"] for each in build["compatibilities"]} & set(eks_releases())
            ):
                rows.append([name, version, " ".join(clusters)])
                schema = json.loads((file.parent / "configurations" / f"{version}.json").read_text())
                schemas += [dict(_shapes(schema, schema))] if isinstance(schema, dict) else []
        _write_shapes(f"addon_values/{name}.csv", "EKS's DescribeAddonConfiguration", _loosest(schemas))
    heading = (
        "# Source: EKS's DescribeAddonVersions. Rewrite with scripts/addon_tables.py, and set ADDONS_DATE.\n"
    )
    _write("addon_versions.csv", f"{heading}# add-on,version,Kubernetes versions\n", rows)


def chart(name: str, defaults: Path, closed: list[str]) -> None:
    def shapes(value: Any, steps: Steps) -> Iterator[tuple[Steps, Shape]]:
        is_closed = not steps or ".".join(steps) in closed
        # An empty default says little: charts write `{}` for lists too.
        kind = [n for n, form in (("object", dict), ("array", list)) if value and isinstance(value, form)]
        yield steps, Shape(types=frozenset(kind), is_closed=is_closed)
        for key in sorted(value) if is_closed else ():
            yield from shapes(value[key], (*steps, key))

    values = {"global": {}} | YAML(typ="safe").load(defaults)
    _write_shapes(f"chart_values/{name}.csv", "the chart's values.yaml", shapes(values, ()))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["addons", folder]:
            addons(Path(folder))
        case ["chart", name, defaults, *closed]:
            chart(name, Path(defaults), closed)
        case _:
            sys.exit(__doc__)
