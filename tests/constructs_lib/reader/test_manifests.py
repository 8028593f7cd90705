import json
import subprocess

import pytest

from constructs_lib.config import ConfigError, ManifestConfig
from constructs_lib.reader.manifests import manifest_documents

SCALARS = [
    "on",
    "Off",
    "y",
    "N",
    "yes",
    "nO",
    "true",
    "TRUE",
    "~",
    "null",
    "0755",
    "0o755",
    "08",
    "0x1F",
    "-0x1f",
    "0b11",
    "1_000",
    "+1",
    "1.0",
    "1.10",
    "1e3",
    ".5",
    "1.",
    "1e",
    "1.2.3",
    "12:30",
    "2001-12-14",
    "9007199254740993",
    "9223372036854775807",
    "_1",
    "=",
    '"on"',
    "'0755'",
    "1e400",
    "012345678901",
    "0",
]
HEAD = "apiVersion: example.org/v1\nkind: Thing\nmetadata: {name: one}\n"
ONE = {"apiVersion": "example.org/v1", "kind": "Thing", "metadata": {"name": "one"}}


def read(path):
    return [document.body for document in manifest_documents(ManifestConfig(path=str(path)))]


def test_scalars_keys_and_merges_are_as_kubectl_reads_them(tmp_path):
    file = tmp_path / "thing.yaml"
    items = "".join(f"- {text}\n" for text in SCALARS)
    file.write_text(
        f"{HEAD}keys: &a {{on: 1, 'off': 2, 010: 3, 80: 4}}\nmerged: {{<<: *a, b: 1}}\nscalars:\n{items}"
    )
    command = ["kubectl", "patch", "--local", "-f", file, "--type=merge", "-p", "{}", "-o", "json"]
    theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert json.dumps(read(file), sort_keys=True, indent=1) == json.dumps([theirs], sort_keys=True, indent=1)


@pytest.mark.parametrize(
    "content",
    [
        f"---\n# Nothing\n---\n{HEAD}...\n---\n".encode(),
        HEAD.replace("\n", "\r\n").encode("utf-8-sig"),
        HEAD.encode("utf-16"),
        json.dumps(ONE, indent="\t").encode(),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": [ONE]}).encode(),
        json.dumps(ONE | {"kind": "ThingList", "items": [{"metadata": {"name": "one"}}]}).encode(),
    ],
)
def test_each_way_to_save_an_object(content, tmp_path):
    (tmp_path / "thing.YML").write_bytes(content)
    (tmp_path / "README.md").write_text("Not: [yaml")
    (tmp_path / ".thing.yaml").write_text(HEAD)
    assert read(tmp_path) == [ONE]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("kustomization.yaml", "resources: []", "Kustomize"),
        ("notes.txt", "", "contains no .yaml"),
        ("large.yaml", "#" * 2**21, "larger than 1 MB"),
        ("deep.yaml", "[" * 99, "levels deep"),
        ("keys.yaml", "{on: 1, yes: 2}", "two keys"),
        ("number.yaml", "a: .inf", "JSON doesn't allow"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(name, text, says, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ConfigError, match=says):
        read(tmp_path)
