"""Bottlerocket's settings as `tomllib` reads them, once Terraform has filled in the cluster's details."""

import base64
import json
import tomllib
from itertools import product

import pytest

from tests.support.config_files import public_line
from tests.support.evaluation import KEY_PAIR, user_data
from tests.support.synth import reference, synth
from tests.support.terraform import UPSTREAM

KEY = f'{public_line()} Zoë "${{admin}}"'
MOTD = "Grüß '${dich}' \\ %{x}\n"
OWN = f"[settings]\nmotd = {json.dumps(MOTD)}\n[settings.kubernetes]\nmax-pods = 20\n"
SCHEDULING = {
    "labels": {"example.com/tier": "1e5"},
    "taints": [{"key": "example.com/only", "effect": "NoSchedule"}],
}
CUSTOM = {"ami_id": "ami-0123456789abcdef0", "login_user": "ops"}
GROUPS = {
    "managed": {},
    "custom": CUSTOM,
    "asg": {"type": "self_managed"},
    "custom-asg": {"type": "self_managed", **CUSTOM},
}
CLASSES = {"default": {}, "custom-class": CUSTOM}
LOGINS = {
    "keys-and-pair": {"keys": [KEY], "key_pair": "team"},
    "keys": {"keys": [KEY], "instance_connect": False},
    "pair": {"keys": [], "key_pair": "team"},
    "instance-connect": {"keys": []},
    "nobody": {"keys": [], "instance_connect": False},
}
SHAPES = [
    pytest.param(login, own, id=f"{login}-{bool(own)}", marks=[pytest.mark.long] if position else [])
    for position, (login, own) in enumerate(product(LOGINS, [OWN, ""]))
]


@pytest.mark.parametrize(("login", "own"), SHAPES)
def test_every_shape_parses_to_what_was_asked_for(login, own, tmp_path):
    ssh, machine = LOGINS[login], {"os": "bottlerocket", "user_data": own, "ami_version": None}
    config = reference(
        node_groups={name: machine | SCHEDULING | group for name, group in GROUPS.items()},
        karpenter={"node_classes": {name: machine | each for name, each in CLASSES.items()}},
        access={"ssh": ssh, "eice": login != "nobody"},
    )
    found = user_data(tmp_path, synth(config).values())
    keys = [*ssh["keys"], *([KEY_PAIR] if "key_pair" in ssh else [])]
    for name, shape in (GROUPS | CLASSES).items():
        settings = tomllib.loads(found[f"{config.name}-{name}"]).get("settings", {})
        assert settings.get("motd") == (MOTD if own else None)
        assert settings.get("kubernetes", {}) == {
            **({"max-pods": 20} if own else {}),
            **(joining(config.name) if name in GROUPS and shape else {}),
        }
        if login == "nobody":
            assert "host-containers" not in settings
            continue
        admin = json.loads(base64.b64decode(settings["host-containers"]["admin"]["user-data"], validate=True))
        assert admin["user"] == shape.get("login_user", "ec2-user")
        assert sorted(admin["ssh"]["authorized-keys"]) == sorted(keys)
        assert ("authorized-keys-command" in admin["ssh"]) == ssh.get("instance_connect", True)


def joining(name):
    return {
        "cluster-name": name,
        "api-server": UPSTREAM["cluster"]["cluster_endpoint"],
        "cluster-certificate": UPSTREAM["cluster"]["cluster_certificate_authority"],
        "cluster-dns-ip": "10.100.0.10",
        "node-labels": SCHEDULING["labels"],
        "node-taints": {"example.com/only": [":NoSchedule"]},
    }
