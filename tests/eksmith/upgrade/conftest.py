"""A cluster in the emulator, built by AWS calls. Kubernetes is a dictionary."""

import json

import pytest
from typer.testing import CliRunner

from eksmith.aws import ClusterApi
from eksmith.cli import app
from eksmith.sandbox.aws.eks.store import CLUSTERS
from tests.support.owned_cluster import Objects, workload


class Cluster:
    def __init__(self, aws, version):
        self.aws, self.eks, self.objects = aws, aws.eks, Objects({"/api/v1/nodes": []})
        self.described = aws.cluster(version=version)
        self.name, self.stored = self.described["name"], CLUSTERS[self.described["arn"]]

    def run(self, *arguments):
        return CliRunner().invoke(
            app, ["upgrade", *arguments, "--cluster", self.name, "--region", "us-east-1"]
        )

    def report(self, *arguments):
        """With the exit status as `exit`, and the results that aren't ok as `found`."""
        done = self.run(*arguments, "--format", "json")
        assert done.stdout, done.exception
        report = json.loads(done.stdout)
        return report | {
            "exit": done.exit_code,
            "found": [r for r in report["results"] if r["status"] != "ok"],
        }

    def move_to(self, version):
        self.eks.update_cluster_version(name=self.name, version=version)

    def add_addon(self, name, version):
        self.eks.create_addon(clusterName=self.name, addonName=name, addonVersion=version)

    def add_node(self, version, labels=None, **info):
        status = {"nodeInfo": {"kubeletVersion": version, **info}}
        self.objects["/api/v1/nodes"].append(
            {"metadata": {"name": "n1", "labels": labels or {}}, "status": status}
        )

    def run_karpenter(self, version):
        image = f"public.ecr.aws/karpenter/controller:{version}@sha256:12ab"
        self.objects["/apis/apps/v1/deployments"] = [workload("karpenter", image=image)]

    def add_budget(self, *, healthy=2, allowed=0, observed=1, **spec):
        status = {"currentHealthy": healthy, "desiredHealthy": 2, "expectedPods": 2}
        self.objects["/apis/policy/v1/poddisruptionbudgets"] = [
            {
                "metadata": {"name": "web", "namespace": "shop", "generation": 1},
                "spec": spec,
                "status": status | {"disruptionsAllowed": allowed, "observedGeneration": observed},
            }
        ]

    def add_insight(self, status, version, **details):
        self.stored.insights["planted"] = {
            "id": "planted",
            "name": f"Deprecated APIs removed in Kubernetes v{version}",
            "category": "UPGRADE_READINESS",
            "kubernetesVersion": version,
            "insightStatus": {"status": status, "reason": "Planted."},
            "recommendation": "Update your manifests.",
            **details,
        }


@pytest.fixture
def cluster_at(aws, monkeypatch):
    def build(version):
        built = Cluster(aws, version)
        monkeypatch.setattr(ClusterApi, "connect", lambda *_: built.objects)
        return built

    return build
