"""eksctl's files for tests: the project's own, and the samples in the folder that EKSMITH_TEST_SAMPLES may name."""

import json
import os
from pathlib import Path

from ruamel.yaml import YAML

from eksmith.importing.essentials import Answers
from eksmith.importing.report import import_files
from tests.support.settings import ADMIN

OWN = sorted((Path(__file__).parents[1] / "eksmith/importing/eksctl/files").glob("*.yaml"))
SAMPLES = []
if folder := os.environ.get("EKSMITH_TEST_SAMPLES"):
    SAMPLES = sorted(Path(folder, "eksctl").glob("*.yaml"))
    assert SAMPLES, f"{folder} has no eksctl/*.yaml"
ANSWERS = Answers(admins=[ADMIN], public_access_cidrs=["44.1.2.0/24"])


def written(folder, *documents):
    file = folder / "eksctl.yaml"
    file.write_text("\n---\n".join(map(json.dumps, documents)))
    return file


def cluster_config(**keys):
    start = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig"}
    return start | {"metadata": {"name": "shop", "region": "eu-west-1"}} | keys


def imported(file, answers=ANSWERS, into=None):
    """The settings, and the paths that aren't carried over."""
    report = import_files([file], answers, into)
    return YAML(typ="safe").load(report.yaml), [each.path for each in report.unsupported]
