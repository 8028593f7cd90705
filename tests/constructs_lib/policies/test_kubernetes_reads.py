import re
from pathlib import Path

import eksmith
from constructs_lib.policies.kubernetes_reads import CLUSTER_READS

PATH = re.compile(r'"/(?:api|apis/([\w.]+))/v\w+/(?:namespaces/[^/"]+/)?([a-z0-9]+)')


def test_operators_may_read_just_the_kinds_that_the_commands_ask_for():
    root = Path(eksmith.__file__).parent
    packages = ("access", "aws", "doctor", "on_call", "upgrade")
    files = [file for package in packages for file in (root / package).rglob("*.py")]
    asked = {found for file in files for found in PATH.findall(file.read_text())}
    # `logs` creates one for an Auto Mode node, and operators may only read.
    asked.remove(("eks.amazonaws.com", "nodediagnostics"))
    # Only `doctor --before-destroy` lists these, and it runs as the deployer.
    asked.remove(("gateway.networking.k8s.io", "gateways"))
    assert {(read.api_group, resource) for read in CLUSTER_READS for resource in read.resources} == asked
