"""With `cluster.existing`, what the owner installed without Helm or EKS is neither replaced nor adopted."""

import json
from functools import cache
from urllib.parse import unquote

import pytest

from constructs_lib import PlatformConfig
from constructs_lib.apps.object_script import apply_crds
from constructs_lib.cluster import existing_script
from constructs_lib.cluster.api_step_script import StepError
from constructs_lib.terraform.ids import slug
from tests.support.synth import synth

AGENT = "eks-pod-identity-agent"


@cache
def stacks():
    controllers = {
        "ebs": True,
        "load_balancer": True,
        "external_dns": {"hosted_zones": ["Z0123456789ABCDEFGHIJ"]},
    }
    settings = {"cluster": {"existing": True}, "addons": {AGENT: True}, "controllers": controllers}
    return synth(PlatformConfig(name="legacy", region="us-east-1", **settings))


def commands(kind):
    steps = stacks()[kind].all("terraform_data").values()
    return [each["local-exec"] for step in steps for each in step.get("provisioner", [])]


class OneObject:
    def __init__(self, plural, name, *arguments):
        spec = {"template": {"spec": {"containers": [{"args": list(arguments)}]}}}
        self.plural, self.body = plural, {"metadata": {"name": name, "namespace": "ops"}, "spec": spec}

    def call(self, _, path):
        collection, _, name = unquote(path).partition("?fieldSelector=metadata.name=")
        matches = collection.endswith(f"/{self.plural}") and name in ("", self.body["metadata"]["name"])
        return 200, {"items": [self.body] if matches else []}


def run_checks(monkeypatch, api, addons=()):
    for step in commands("cluster"):
        for name, value in step["environment"].items():
            monkeypatch.setenv(name, value)
        getattr(existing_script, step["command"])(api, lambda *_: {"addons": addons}, "legacy")


@pytest.mark.parametrize(
    "theirs",
    [
        ("daemonsets", AGENT),
        ("serviceaccounts", "ebs-csi-controller-sa"),
        ("deployments", "aws-load-balancer-controller"),
        ("deployments", "dns", "--txt-owner-id=legacy"),
        ("deployments", "dns", "--txt-owner-id", "legacy", "--policy=sync"),
    ],
)
def test_the_owners_copy_stops_the_deploy(monkeypatch, theirs):
    with pytest.raises(StepError, match=f"legacy already has .*{theirs[1]}"):
        run_checks(monkeypatch, OneObject(*theirs))


def test_other_software_and_an_add_on_that_eks_installed_do_not(monkeypatch):
    run_checks(monkeypatch, OneObject("deployments", "dns", "--txt-owner-id=legacy-2"))
    run_checks(monkeypatch, OneObject("daemonsets", AGENT), addons=[AGENT])


def test_an_add_on_of_the_same_stack_waits_for_its_check():
    assert (
        f"terraform_data.copy_{slug(AGENT)}_check" in stacks()["cluster"].one("aws_eks_addon")["depends_on"]
    )


def test_only_new_crds_and_eksmiths_own_are_applied():
    assert {each["command"] for each in commands("apps") if "crds" in each["command"]} == {"apply-own-crds"}
    managers, applied = {"theirs": "argocd-controller", "ours": "eksmith"}, []

    class Api:
        def call(self, _, path):
            manager = managers.get(path.rpartition("/")[2])
            return (200, {"metadata": {"managedFields": [{"manager": manager}]}}) if manager else (404, None)

        def request(self, _method, _path, text, _kind):
            applied.append(json.loads(text)["metadata"]["name"])
            return 200, b"{}"

    crds = [
        {"kind": "CustomResourceDefinition", "metadata": {"name": name}, "spec": {"versions": []}}
        for name in (*managers, "new")
    ]
    apply_crds(Api(), crds, only_own=True)
    assert applied == ["ours", "new"]
