"""Karpenter's CRDs on a real API server. Without EKSMITH_SANDBOX_CRDS, stand-ins check only kinds and metadata."""

import os

import pytest

from constructs_lib import load_config
from eksmith.sandbox.kubernetes.client import KubernetesError
from tests.support.evaluation import manifests
from tests.support.examples import CONFIGURATIONS, PROGRAMS, name_of, stacks_of
from tests.support.karpenter_api import karpenter_api
from tests.support.synth import merged

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

MANIFESTS_OF_PROGRAMS = {
    "bootstrap": 0,
    "dev_and_prod": 4,
    "existing_cluster": 2,
    "override": 2,
    "own_project": 0,
    "typed_platform": 2,
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with karpenter_api(tmp_path_factory.mktemp("crds")) as api:
        yield api


@pytest.mark.parametrize("example", [*CONFIGURATIONS, *PROGRAMS], ids=lambda path: path.name)
def test_every_manifest_is_accepted(api, example, tmp_path):
    found = manifests(tmp_path, stacks_of(example))
    if example in PROGRAMS:
        assert len(found) == MANIFESTS_OF_PROGRAMS[name_of(example)]
    else:
        karpenter = load_config(example).karpenter
        assert len(found) == len(karpenter.classes) + len(karpenter.pools)
    for manifest in found:
        assert api.dry_run(manifest)["metadata"]["name"] == manifest["metadata"]["name"]


def test_an_unknown_field_is_refused(api, tmp_path):
    section = "spec" if os.environ.get("EKSMITH_SANDBOX_CRDS") else "metadata"
    node_class, pool = manifests(tmp_path, stacks_of(CONFIGURATIONS[0]))
    for manifest in (node_class, pool):
        with pytest.raises(KubernetesError, match="unknown field"):
            api.dry_run(merged(manifest, {section: {"misspelt": 1}}))
