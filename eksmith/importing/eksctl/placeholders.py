"""Variables that `envsubst` would fill in, such as ${CLUSTER_NAME}."""

import re
from collections.abc import Iterator
from typing import Any

from constructs_lib.config.findings import KeyPath, dotted
from constructs_lib.reader.yaml_tree import Mapping, Node, Scalar, Sequence
from eksmith.importing.eksctl.source import Source

# IAM's policy variables, such as ${aws:username}, don't match.
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::?[-=][^{}\n]*)?\}|\$([A-Z][A-Z0-9_]+)")
# In a script, the variable may be the node's own.
_SCRIPTS = ("preBootstrapCommands", "overrideBootstrapCommand", "user_data")


def fill_in(source: Source) -> None:
    """Replaces the variables in `metadata.name` and `metadata.region` wherever they appear, except in scripts."""
    values = {}
    for key, answer in (("name", source.result.name), ("region", source.result.region)):
        written = str(source.documents[0]["metadata"][key].peek())
        if isinstance(answer, str) and (found := _VARIABLE.fullmatch(written)):
            values[found[1] or found[2]] = answer
    for document in source.documents:
        _fill(document.node, values)


def _fill(node: Node | None, values: dict[str, str]) -> None:
    if isinstance(node, Scalar):
        node.text = _filled(node.text, values)
    elif isinstance(node, Sequence):
        for item in node.items:
            _fill(item, values)
    elif isinstance(node, Mapping):
        entries = {_filled(key, values): entry for key, entry in node.entries.items()}
        if len(entries) == len(node.entries):  # or else one key would hide another
            node.entries = entries
        for key, entry in node.entries.items():
            if key not in _SCRIPTS:
                _fill(entry.value, values)


def _filled(text: str, values: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda found: values.get(found[1] or found[2], found[0]), text)


def list_the_rest(source: Source) -> None:
    """Asks the user to replace the other variables. `check` accepts some of them, and AWS would get them as text."""
    for path, text in _texts(source.result.settings):
        names = dict.fromkeys(found[0] for found in _VARIABLE.finditer(text))
        if names and path not in (("name",), ("region",)):
            source.result.to_do.append(f"{dotted(path)}: replace the placeholder {', '.join(names)}.")


def _texts(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, (*path, index))
    elif isinstance(value, dict):
        for key, each in value.items():
            yield (*path, key), str(key)
            if key not in _SCRIPTS:
                yield from _texts(each, (*path, key))
