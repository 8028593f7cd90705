"""What an import deploys, beside what it was given. The differences allowed are those of docs/import.md."""

import email
import json

import pytest

from constructs_lib.names import CLUSTER_TAG
from constructs_lib.rules import check_files
from eksmith.importing.report import import_files
from tests.support.examples import SHARES_EXAMPLES
from tests.support.imported_karpenter import (
    ANSWERS,
    FILES,
    current_text,
    imported_objects,
    imported_stacks,
    originals_in,
)
from tests.support.validation import diagnostics

pytestmark = SHARES_EXAMPLES
each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)

OF_THE_CLUSTER = ("role", "instanceProfile", "subnetSelectorTerms", "securityGroupSelectorTerms")
KARPENTERS_DEFAULTS = {
    "spec.disruption.consolidateAfter": "0s",
    "spec.disruption.consolidationPolicy": "WhenEmptyOrUnderutilized",
    "spec.disruption.budgets": [{"nodes": "10%"}],
    "spec.template.spec.expireAfter": "720h",
    "spec.metadataOptions.httpEndpoint": "enabled",
    "spec.metadataOptions.httpProtocolIPv6": "disabled",
    "spec.metadataOptions.httpPutResponseHopLimit": 1,
    "spec.metadataOptions.httpTokens": "required",
}
OUR_DEFAULTS = {"spec.associatePublicIPAddress": False, f"spec.tags.{CLUSTER_TAG}": "atlas"}
KARPENTERS_DISKS = {
    "bottlerocket": {"/dev/xvda": "4Gi", "/dev/xvdb": "20Gi"},
    "windows": {"/dev/sda1": "50Gi"},
    "al2": {"/dev/xvda": "20Gi"},
    "custom": {},
}


def fields_of(value, path=""):
    if path.endswith("blockDeviceMappings"):
        value = {each["deviceName"]: each for each in value}
    if path.endswith("requirements"):
        return {path: sorted(json.dumps(each, sort_keys=True) for each in value)}
    if not isinstance(value, dict):
        return {path: str(value) if ".limits." in path else value}
    inner = (fields_of(each, f"{path}.{key}".lstrip(".")) for key, each in value.items())
    return {key: each for fields in inner for key, each in fields.items()}


def meaning(manifest):
    """Each field, with the defaults written out."""
    spec = {key: value for key, value in manifest["spec"].items() if key not in (*OF_THE_CLUSTER, "userData")}
    if manifest["kind"] == "EC2NodeClass":
        alias = spec["amiSelectorTerms"][0].get("alias", "")
        family = spec["amiFamily"] = spec.get("amiFamily", alias.partition("@")[0]).lower()
        sizes = next(sizes for start, sizes in KARPENTERS_DISKS.items() if family.startswith(start))
        default = [{"deviceName": name, "ebs": {"volumeSize": size}} for name, size in sizes.items()]
        spec["blockDeviceMappings"] = [
            each
            | {"ebs": {"encrypted": True, "volumeType": "gp3", "deleteOnTermination": True} | each["ebs"]}
            for each in spec.get("blockDeviceMappings", default)
        ]
    else:  # one example has a version in its group, which Karpenter would refuse
        spec = json.loads(json.dumps(spec).replace("karpenter.k8s.aws/v1", "karpenter.k8s.aws"))
    return KARPENTERS_DEFAULTS | OUR_DEFAULTS | fields_of(manifest | {"spec": spec})


def parts_of(user_data):
    """Without MIME's boundaries, which eksmith chooses anew."""
    if not user_data.startswith(("MIME-Version", "Content-Type")):
        return [user_data.strip()]
    parts = email.message_from_string(user_data).get_payload()
    return [part.get_payload(decode=True).decode().strip() for part in parts]


@each_file
def test_all_is_carried_over_and_passes_check(file, tmp_path):
    (tmp_path / file.name).write_text(current_text(file), encoding="utf-8")
    report = import_files([tmp_path / file.name], ANSWERS)
    (tmp_path / "platform.yaml").write_text(report.yaml, encoding="utf-8")
    assert (report.unsupported, report.to_do) == ([], [])
    assert [each for each in check_files(tmp_path / "platform.yaml") if each.severity == "error"] == []


@each_file
def test_the_objects_match_the_originals(file):
    originals = originals_in(file)
    assert originals
    for original in originals:
        ours = imported_objects()[original["kind"], original["metadata"]["name"]]
        assert meaning(ours) == meaning(original)
        theirs, deployed = (parts_of(each["spec"].get("userData", "")) for each in (original, ours))
        for part in theirs:
            assert any(part in each for each in deployed)


@pytest.mark.long
def test_terraform_validates_the_stacks(tmp_path):
    assert diagnostics(tmp_path, imported_stacks()) == []
