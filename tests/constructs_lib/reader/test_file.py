import json
import unicodedata

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from constructs_lib.config import ConfigError, PlatformConfig, load_config
from constructs_lib.config.text import looks_like_token
from constructs_lib.reader.annotations import key_paths
from tests.support.config_files import ADMIN, SMALLEST, places, platform, refusals, write

QUICK = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
SCRIPTED = SMALLEST + "tags: {owner: Zoë}\nnode_groups:\n  a:\n    user_data: |\n      one\n      two\n"
SCRIPTED_MODEL = {"tags": {"owner": "Zoë"}, "node_groups": {"a": {"user_data": "one\ntwo\n"}}}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, line_end):
    path = tmp_path / "platform.yaml"
    path.write_bytes(unicodedata.normalize("NFD", SCRIPTED).replace("\n", line_end).encode(encoding))
    assert load_config(path) == platform(**SCRIPTED_MODEL)


@pytest.mark.parametrize("style", [{"indent": "\t"}, {"separators": (",", ":")}])
def test_json(tmp_path, style):
    expected = platform(tags={"mood": "🙂"}, karpenter={"node_pools": {}, "values": {"a": [1, None, "2"]}})
    assert load_config(write(tmp_path, start=json.dumps(expected.model_dump(), **style))) == expected


def test_anchors_and_merge_keys(tmp_path):
    text = """
        x-small: &small {disk_gib: 20, min_size: 1}
        x-spot: &spot {capacity_type: spot, disk_gib: 30}
        node_groups:
          a: *small
          b: {min_size: 3, <<: [*small, *spot]}
    """
    assert load_config(write(tmp_path, text)) == platform(
        node_groups={
            "a": {"disk_gib": 20, "min_size": 1},
            "b": {"disk_gib": 20, "min_size": 3, "capacity_type": "spot"},
        }
    )


@pytest.mark.parametrize("text", ["1.30", "012345678901", "true", "0755", "2026-01-02", "no", "1e3", "12:30"])
def test_text_keeps_its_written_form(tmp_path, text):
    assert load_config(write(tmp_path, f"tags:\n  {text}: {text}\n")).tags == {text: text}


def test_each_scalar_is_typed_by_its_field(tmp_path):
    text = """
        aws: {allowed_accounts: 012345678901}
        karpenter: off
        node_groups:
          a:
            version: 1.30
            min_size: "3"
            enforce_desired_size: Yes
            capacity_type: ON_DEMAND
            taints: {key: k, value: true, effect: NO_SCHEDULE}
    """
    taints = [{"key": "k", "value": "true", "effect": "NoSchedule"}]
    assert load_config(write(tmp_path, text)) == platform(
        aws={"allowed_accounts": ["012345678901"]},
        karpenter=False,
        node_groups={"a": {"version": "1.30", "min_size": 3, "enforce_desired_size": True, "taints": taints}},
    )


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        ("0", 0),
        ("0.5", 0.5),
        ("5E-01", 0.5),
        ("True", True),
        ("null", None),
        ("'3'", "3"),
        ("!!str 1.30", "1.30"),
        ("2026-01-02", "2026-01-02"),
        ("012345678901", "012345678901"),
    ],
)
def test_free_form_values_get_their_yaml_types(tmp_path, text, value):
    found = load_config(write(tmp_path, f"karpenter:\n  values:\n    a: {text}\n")).karpenter.values["a"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize("text", ["1.30", "0755", "no", "1234e56", ".inf"])
def test_free_form_values_with_two_readings_are_refused(tmp_path, text):
    findings = refusals(write(tmp_path, f"karpenter:\n  values:\n    a: [{text}]\n"))
    assert places(findings) == [("ambiguous-value", 7, "karpenter.values.a[0]")]


def test_keys_without_values_that_have_one_meaning(tmp_path):
    text = "tags:\nstate:\nnetwork:\nkarpenter:\nnode_groups:\n  a:\naccess:\n  ssh:\n    keys:\n"
    assert load_config(write(tmp_path, text)) == platform(node_groups={"a": {}})


def test_an_empty_public_access_cidrs_is_not_guessed_at(tmp_path):
    (finding,) = refusals(write(tmp_path, start=SMALLEST.replace("[203.0.113.0/24]", "")))
    assert places([finding]) == [("missing-value", 3, "cluster.public_access_cidrs")]
    assert "[]" in finding.fix


@pytest.mark.parametrize(
    ("text", "code", "line", "path", "words"),
    [
        ("node_groups:", "missing-value", 5, "node_groups", "{} for none"),
        ("karpenter:\n  node_classes:", "missing-value", 6, "karpenter.node_classes", "{} for none"),
        ("karpenter:\n  node_pools: ~", "missing-value", 6, "karpenter.node_pools", "{} for none"),
        ("network:\n  flow_logs:", "missing-value", 6, "network.flow_logs", "true or false"),
        ("network:\n  nat:", "missing-value", 6, "network.nat", "single"),
        ("tags:\n  colour: #fff", "missing-value", 6, "tags.colour", '""'),
        ("nodeGroups: {}", "unknown-key", 5, "nodeGroups", "did you mean node_groups?"),
        ("network:\n  zone: a", "unknown-key", 6, "network.zone", "did you mean zones?"),
        ("access:\n  keys: []", "unknown-key", 6, "access.keys", "access.ssh.keys"),
        ("node_pool: {}", "unknown-key", 5, "node_pool", "karpenter.node_pools"),
        ("shared: &a {}", "unknown-key", 5, "shared", "x-"),
        ("x-unused: 1", "unknown-key", 5, "x-unused", "remove it"),
        ("state: {prefix: a}", "missing-key", 5, "state.bucket", "S3 bucket"),
        ("state: {buckett: abc}", "unknown-key", 5, "state.buckett", "did you mean bucket?"),
        ("network: {nat: perzones}", "invalid-value", 5, "network.nat", "did you mean per_zone?"),
        ("network: {cidr: 10.0.0.1/16}", "invalid-value", 5, "network.cidr", "10.0.0.0/16"),
        ("network: {cidr: “10.0.0.0/16”}", "invalid-value", 5, "network.cidr", "curly"),
        ("network:\n  zones:\n  - us-east-1a\n  - b", "invalid-value", 8, "network.zones[1]", "zone name"),
        ("network:\n  zones: us-east-1a, us-east-1b", "invalid-value", 6, "network.zones[0]", "[a, b]"),
        ("node_groups:\n  a b: {}", "invalid-value", 6, 'node_groups["a b"]', "not a valid name"),
        ("node_groups: [a]", "invalid-value", 5, "node_groups", "expected a mapping"),
        ("node_groups: {a: {min_size: true}}", "invalid-value", 5, "node_groups.a.min_size", "whole number"),
        ("node_groups: {a: {min_size: -1}}", "invalid-value", 5, "node_groups.a.min_size", "at least 0"),
        ("node_groups: {a: {disk_gib: 050}}", "ambiguous-value", 5, "node_groups.a.disk_gib", "octal"),
        ("karpenter: maybe", "invalid-value", 5, "karpenter", "true, false or a mapping"),
        ("name: other", "duplicate-key", 5, "name", "line 1"),
        ('tags: {é: a, "e\\u0301": b}', "duplicate-key", 5, "tags.é", "line 5"),
        ("tags: {a: '${TfToken[TOKEN.1]}'}", "invalid-text", 5, "tags.a", "token"),
        ("tags: {a: 'x -8.109562212591386e+298'}", "invalid-text", 5, "tags.a", "token"),
        ("tags: {a: -1.888154589708815e+289}", "invalid-text", 5, "tags.a", "token"),
        ('tags: {a: "\\0"}', "invalid-text", 5, "tags.a", "NUL"),
        ('tags: {a: "\\ud800"}', "invalid-text", 5, "tags.a", "surrogate"),
        ('tags: {"\\ud800": a}', "invalid-text", 5, 'tags["\\ud800"]', "surrogate"),
        ("tags:\n\ta: b", "yaml-tab", 6, "", "tab"),
        ("tags:\n  a: b\n   c: d", "yaml-syntax", 7, "", "align"),
        ('tags: {a: "b}\n\n', "yaml-syntax", 5, "", "close the quotes"),
        ("tags:\n  a:\u00a0b\n  c: d", "yaml-syntax", 6, "", "no-break space"),
        ("```", "yaml-syntax", 5, "", "Markdown"),
        ("// note\ntags: {}", "yaml-syntax", 5, "", "comment"),
        ("<<<<<<< HEAD\ntags: {}", "yaml-syntax", 5, "", "merge conflict"),
        ("tags: *missing", "yaml-syntax", 5, "", "anchor"),
        ("tags: &a {b: *a}", "yaml-syntax", 5, "", "anchor"),
        ("tags: !include tags.yaml", "yaml-syntax", 5, "", "!include"),
        ("tags: {{ tags }}", "yaml-syntax", 5, "", "template"),
        ("---\nname: b", "yaml-syntax", 6, "", "second document"),
        ("tags: {a: \x07}", "file-encoding", 5, "", "U+0007"),
    ],
)
def test_a_mistake_gets_one_finding_with_its_place_and_cause(tmp_path, text, code, line, path, words):
    file = write(tmp_path, text)
    (finding,) = refusals(file)
    assert (finding.code, finding.file, finding.line, finding.path) == (code, str(file), line, path)
    assert words in str(finding)


def test_all_mistakes_come_at_once(tmp_path):
    text = f"""
        name: atlas!
        regoin: us-east-1
        auth:
          admins: [{ADMIN}, [], nobody]
          mode: api
          mode: api
    """
    assert places(refusals(write(tmp_path, text, start=""))) == [
        ("invalid-value", 1, "name"),
        ("missing-key", 1, "cluster"),
        ("unknown-key", 2, "regoin"),
        ("invalid-value", 4, "auth.admins[1]"),
        ("invalid-value", 4, "auth.admins[2]"),
        ("duplicate-key", 6, "auth.mode"),
    ]


def alias_explosion(leaf, levels):
    rows = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, levels)]
    return "\n".join([f"x-0: &a0 {leaf}", *rows]).encode()


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        pytest.param(b"", "file-empty", "empty", id="empty"),
        pytest.param(b"# soon\n---\n", "file-empty", "comments", id="comments"),
        pytest.param(b"- a\n", "invalid-value", "a list", id="list"),
        pytest.param(b"// note\n{\n  a: b}", "yaml-syntax", "kind of comment", id="json with a comment"),
        pytest.param("a: b\nc: é\n".encode("cp1252"), "file-encoding", ":2:", id="cp1252"),
        pytest.param(b"#" * (2**20 + 1), "file-limit", "1 MB", id="large"),
        pytest.param(b"- " * 100_000, "file-limit", "32 levels", id="deep"),
        pytest.param(
            b"a: &a " + b"[" * 20 + b"]" * 20 + b"\nb: " + b"[" * 20 + b"*a" + b"]" * 20,
            "file-limit",
            "32 levels",
            id="deep by alias",
        ),
        pytest.param(alias_explosion("a", 12), "file-limit", "aliases", id="many values by alias"),
        pytest.param(alias_explosion("a" * 20_000, 3), "file-limit", "aliases", id="much text by alias"),
    ],
)
def test_files_that_are_no_configuration(tmp_path, content, code, words):
    (tmp_path / "a.yaml").write_bytes(content)
    (finding,) = refusals(tmp_path / "a.yaml")
    assert finding.code == code
    assert words in str(finding)


@QUICK
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_arrives_in_nfc(tmp_path, text):
    assume(not looks_like_token(text))
    config = load_config(write(tmp_path, f"tags: {{a: {json.dumps(text)}}}"))
    assert config.tags == {"a": unicodedata.normalize("NFC", text)}


@settings(QUICK, max_examples=200)
@given(
    st.sampled_from(list(key_paths(PlatformConfig))),
    st.sampled_from(
        [None, True, -1, 1.5, "", "x", "\0", [], [None], [[]], [{}], {}, {"?": None}, {"a": [1]}]
    ),
)
def test_any_value_at_any_key_loads_or_is_explained(tmp_path, path, value):
    data = section = platform().model_dump(exclude_defaults=True)
    *parents, key = (step.replace("<name>", "a") for step in path)
    for parent in parents:
        section = section.setdefault(parent, {})
    section[key] = value
    try:
        load_config(write(tmp_path, start=json.dumps(data)))
        return
    except ConfigError as error:
        findings = error.findings
    assert findings
    assert all(finding.line and finding.path and finding.fix for finding in findings)
    assert not any("object at" in str(finding) for finding in findings)
