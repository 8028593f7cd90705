import pytest

from constructs_lib.facts.versions import TABLE_DATE, eks_releases
from eksmith.sandbox.aws.versions import STANDARD_SUPPORT, SUPPORTED
from tests.support.rule_cases import Case
from tests.support.settings import (
    cluster,
)


def karpenter(version):
    return {"karpenter": {"version": version}}


def provider(version):
    return {"aws": {"provider_version": version}}


CASES = [
    Case("version-ended", cluster(version="1.31"), cluster(version="1.32")),
    Case("version-ended", cluster(version="1.4"), cluster(version="1.100")),
    Case("version-extended", cluster(version="1.34"), cluster(version="1.35"), says="2027-12-02"),
    Case("version-unknown", cluster(version="1.37"), cluster(version="1.36")),
    Case("version-unknown", karpenter("1.15.0"), karpenter("1.14.9")),
    Case("karpenter-version", karpenter("0.37.0"), cluster(version="1.37"), says="v1 APIs"),
    Case("karpenter-version", karpenter("1.12.9"), karpenter("1.13.0"), says="use Karpenter 1.13 or later"),
    Case(
        "karpenter-version",
        karpenter("1.9.0") | cluster(version="1.37"),
        karpenter("1.9.0") | cluster(version="1.35"),
    ),
    Case("provider-version", provider("6.9.0"), provider("6.25.0")),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


def test_the_table_agrees_with_the_sandbox():
    releases = eks_releases()
    assert tuple(v for v in releases if releases[v].extended_ends > TABLE_DATE) == SUPPORTED
    assert tuple(v for v in releases if releases[v].standard_ends > TABLE_DATE) == STANDARD_SUPPORT
