"""Configurations that state their own answer in a line `# expected: ...`.

One for each answer is here. EKSMITH_TEST_CASES may name a folder of more.
"""

import os
import re
from pathlib import Path

import pytest

from constructs_lib.rules import check_files
from tests.support.rule_cases import MINIMAL

START = "".join(f"{key}: {value}\n" for key, value in MINIMAL.items())
CASES = {
    "no-room": f"# expected: error\n{START}node_groups: {{a: {{min_size: 3, max_size: 1}}}}",
    "misspelt-policy": f"# expected: warning\n{START}nodes: {{policies: AmazonS3ReadOnly}}",
    "old-family": f"# expected: accepted\n{START}node_groups: {{a: {{instance_types: f1.2xlarge}}}}",
}
if folder := os.environ.get("EKSMITH_TEST_CASES"):
    files = sorted(Path(folder).glob("*.yaml"))
    assert files, f"{folder} has no *.yaml"
    CASES |= {file.name: file.read_text(encoding="utf-8") for file in files}

# The worst finding that `check` may give. What a plan or a construct does is for other tests.
ALLOWED = {
    "error": {"error"},
    "warning": {"warning"},
    "accepted": {"warning", None},
    "works by construction": {"warning", None},
    "refused by a plan": {"warning", None},
}


@pytest.mark.parametrize("name", CASES)
def test_check_gives_the_answer_that_the_file_states(tmp_path, name):
    (expected,) = re.findall(r"^# expected: (.+)$", CASES[name], re.MULTILINE)
    file = tmp_path / "platform.yaml"
    file.write_text(CASES[name], encoding="utf-8")
    findings = check_files(file)
    worst = min((finding.severity for finding in findings), key=["error", "warning"].index, default=None)
    assert worst in ALLOWED[expected], [str(finding) for finding in findings]
