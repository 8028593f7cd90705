"""Whatever text the rules accept reaches AWS, Kubernetes and the node as it was written."""

import base64
import json
import tomllib

import pytest

from constructs_lib.config.access import SshConfig
from constructs_lib.config.findings import has_errors
from constructs_lib.config.karpenter import KarpenterConfig
from constructs_lib.rules import check
from tests.properties.texts import ANY_TEXT, AWKWARD, IAM_TAG_TEXT, LABEL_TEXT, texts
from tests.support.config_files import platform, public_line
from tests.support.evaluation import evaluate_all, manifests, parse_yaml, user_data
from tests.support.karpenter_api import PATHS, karpenter_api
from tests.support.synth import synth
from tests.support.user_data import ScratchRoot, mime_parts

KEY = public_line()
COPY_SELF = '#!/bin/bash\ncp "$0" arrived; exit\n'
BATCH = 40  # within the limit of 50 tags


def batches(cases):
    return [cases[start : start + BATCH] for start in range(0, len(cases), BATCH)]


@pytest.fixture(scope="module", params=[5, pytest.param(100, marks=pytest.mark.long)])
def count(request):
    return request.param


def any_texts(count):
    """The quick run has some of the awkward texts; test_literals.py has them all."""
    return batches(texts(ANY_TEXT, count, first=AWKWARD if count > BATCH else AWKWARD[::8]))


def for_helm(cases):
    kept = [text for text in cases if not has_errors(check(KarpenterConfig(values={"text": text})))]
    assert len(kept) >= len(cases) // 3
    return kept


def plain_script(cases):
    return COPY_SELF + "|".join(t for t in cases if t.isascii() and "\r" not in t and "\n--" not in t)


def as_map(cases):
    return dict(zip(cases, reversed(cases), strict=True))


def tags_of_instances(template):
    return template["tag_specifications"][0]["tags"]


def assert_holds(found, wanted):
    assert {key: found.get(key) for key in wanted} == wanted


def test_tags_usernames_and_values(count, tmp_path):
    for cases in map(for_helm, any_texts(count)):
        mapping = as_map(cases)
        names = [text for text in cases if text.strip()]
        users = [
            {"arn": f"arn:aws:iam::123456789012:user/u{index:02}", "username": text, "groups": [text]}
            for index, text in enumerate(names)
        ]
        stacks = synth(
            platform(
                auth={"admins": ["arn:aws:iam::123456789012:role/admin"], "users": users},
                node_groups={"asg": {"type": "self_managed", "tags": mapping}},
                addons={"coredns": {"values": {"texts": mapping}}},
                karpenter={"values": {"texts": mapping}, "node_classes": {"default": {"tags": mapping}}},
            )
        )
        auth, nodes, karpenter = stacks["auth"], stacks["nodes"], stacks["karpenter"]
        entries = [e for e in auth.all("aws_eks_access_entry").values() if ":user/" in e["principal_arn"]]
        (chart,) = (r for r in karpenter.all("helm_release").values() if r["name"] == "karpenter")
        requests = [
            (auth, [[entry["user_name"], *entry["kubernetes_groups"]] for entry in entries]),
            (auth, auth.one("kubernetes_config_map_v1")["data"]["mapUsers"]),
            (nodes, tags_of_instances(nodes.one("aws_launch_template"))),
            (nodes, nodes.one("aws_autoscaling_group")["tag"]),
            (nodes, nodes.one("aws_eks_addon")["configuration_values"]),
            (karpenter, chart["values"][0]),
        ]
        entries, aws_auth, instance_tags, group_tags, addon, values = evaluate_all(tmp_path, requests)
        assert entries == [[text, text] for text in names]
        assert [[row["username"], *row["groups"]] for row in parse_yaml(aws_auth)] == entries
        assert_holds(instance_tags, mapping)
        assert_holds({tag["key"]: tag["value"] for tag in group_tags}, mapping)
        assert json.loads(addon)["texts"] == mapping
        assert parse_yaml(values)["texts"] == mapping
        assert_holds(manifests(tmp_path, stacks.values())[0]["spec"]["tags"], mapping)


def test_labels_and_the_tags_that_reach_iam(count, tmp_path):
    """The rules allow these few characters, but those still spell numbers and booleans."""
    tag_texts = list({text.lower(): text for text in texts(IAM_TAG_TEXT, count * 4)}.values())
    for tag_cases, label_cases in zip(
        batches(tag_texts)[:4], batches(texts(LABEL_TEXT, count * 4)), strict=False
    ):
        tags, labels = as_map(tag_cases), as_map(label_cases)
        config = platform(
            tags=tags,
            node_groups={"managed": {"labels": labels}, "asg": {"type": "self_managed", "labels": labels}},
            karpenter={"node_pools": {"default": {"labels": labels}}},
        )
        stacks = synth(config)
        nodes = stacks["nodes"]
        wanted = [
            nodes.one("aws_eks_node_group")["labels"],
            nodes.json["provider"]["aws"][0]["default_tags"][0]["tags"],
            *map(tags_of_instances, nodes.all("aws_launch_template").values()),
        ]
        ((group_labels, *all_tags),) = evaluate_all(tmp_path, [(nodes, wanted)])
        node_class, pool = manifests(tmp_path, stacks.values())
        for found in [*all_tags, node_class["spec"]["tags"]]:
            assert_holds(found, tags)
        assert group_labels == pool["spec"]["template"]["metadata"]["labels"] == labels
        _, node_config = mime_parts(user_data(tmp_path, [nodes])["atlas-asg"])[-1]
        (flag,) = json.loads(node_config)["spec"]["kubelet"]["flags"]
        assert dict(pair.split("=") for pair in flag.removeprefix("--node-labels=").split(",")) == labels


def test_scripts_settings_and_keys_comments(count, tmp_path):
    """A managed group's user data is known at synth. The other two kinds hold tokens."""
    for number, cases in enumerate(any_texts(count)):
        keys = [key for text in cases if not has_errors(check(SshConfig(keys=[key := f"{KEY} {text}"])))]
        assert len(keys) >= len(cases) // 3
        # MIME carries the first as it is, and the second encoded.
        scripts = {
            "plain": plain_script(for_helm(cases)),
            "encoded": COPY_SELF + "|".join([*cases, "é"]),
        }
        motd = "|".join(for_helm(cases))
        escaped = "".join(f"\\U{ord(character):08x}" for character in motd)
        machines = {name: {"user_data": script} for name, script in scripts.items()}
        toml = {"os": "bottlerocket", "user_data": f'[settings]\nmotd = "{escaped}"'}
        config = platform(
            node_groups={
                **{f"managed-{name}": machine for name, machine in machines.items()},
                **{
                    f"asg-{name}": m | {"type": "self_managed"}
                    for name, m in (machines | {"toml": toml}).items()
                },
            },
            karpenter={
                "node_classes": {f"class-{name}": m for name, m in (machines | {"toml": toml}).items()}
            },
            access={"ssh": {"keys": keys}},
        )
        found = user_data(tmp_path, synth(config).values())
        for kind in ("managed", "asg", "class"):
            for name, script in scripts.items():
                node = ScratchRoot(tmp_path / f"{number}-{kind}-{name}")
                assert [result.returncode for result in node.boot(found[f"atlas-{kind}-{name}"])] == [0, 0]
                assert (node.folder / "arrived").read_bytes().decode() == script
                assert node.authorized_keys.read_bytes().decode() == "".join(f"{k}\n" for k in sorted(keys))
        for kind in ("asg", "class"):
            settings = tomllib.loads(found[f"atlas-{kind}-toml"])["settings"]
            assert settings["motd"] == motd
            admin = json.loads(base64.b64decode(settings["host-containers"]["admin"]["user-data"]))
            assert admin["ssh"]["authorized-keys"] == sorted(keys)


@pytest.mark.long
@pytest.mark.sandbox
def test_through_the_helm_provider_to_an_api_server(tmp_path):
    classes = {
        f"c{number}": {"tags": as_map(cases), "user_data": plain_script(cases)}
        for number, cases in enumerate(map(for_helm, any_texts(120)))
    }
    stack = synth(platform(karpenter={"node_classes": classes, "node_pools": {}}), tmp_path / "out")[
        "node-classes"
    ]
    sent = {manifest["metadata"]["name"]: manifest for manifest in manifests(tmp_path / "sent", [stack])}
    blocks = [
        block for block in stack.all("helm_release").values() if block["name"].startswith("node-class-")
    ]
    evaluated = evaluate_all(tmp_path / "values", [(stack, block["values"][0]) for block in blocks])
    releases = {}
    for block, values in zip(blocks, evaluated, strict=True):
        file = tmp_path / f"{block['name']}.yaml"
        file.write_bytes(values.encode())
        chart = str(stack.folder / block["chart"])
        releases[block["name"]] = {"name": block["name"], "chart": chart, "values": [f'${{file("{file}")}}']}
    with karpenter_api(tmp_path) as api:
        api.install("classes", releases)
        for name, node_class in classes.items():
            spec = api.client.get(f"{PATHS['EC2NodeClass']}/{name}")["spec"]
            assert_holds(spec["tags"], node_class["tags"])
            assert spec["userData"] == sent[name]["spec"]["userData"]
