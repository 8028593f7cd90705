import pytest

from constructs_lib.config import PlatformConfig
from constructs_lib.config.findings import has_errors
from constructs_lib.rules import check
from tests.support.node_settings import AMI, node_class, pool
from tests.support.rule_cases import MINIMAL, Case, merged

TOKEN = "${TfToken[TOKEN.1]}"


def of_class(**spec):
    return node_class(spec=spec)


def of_pool(**spec):
    return pool(spec=spec)


def disk(**ebs):
    return of_class(blockDeviceMappings=[{"deviceName": "/dev/xvda", "ebs": ebs}])


def interfaces(*each):
    fields = ("networkCardIndex", "deviceIndex", "interfaceType")
    return of_class(networkInterfaces=[dict(zip(fields, values, strict=True)) for values in each])


def gate(is_on):
    values = {"settings": {"featureGates": {"staticCapacity": is_on}}}
    return merged(of_pool(replicas=2), {"karpenter": {"values": values}})


PRIMARY = (0, 0, "interface")
CASES = [
    Case("spec-invalid", of_class(ipPrefixCount="many"), of_class(ipPrefixCount=1)),
    Case("spec-invalid", of_class(amiSelectorTerms=None), of_class(blockDeviceMappings=None)),
    Case("spec-invalid", of_class(role="a", instanceProfile="b"), of_class(role="a")),
    Case("spec-invalid", of_class(amiFamily="Bottlerocket"), of_class(amiFamily="AL2023")),
    Case("spec-invalid", disk(iops=3000), disk(volumeSize="20Gi"), says="no size"),
    Case(
        "spec-invalid",
        of_class(subnetSelectorTerms=[{"id": "subnet-0a", "tags": {"a": "b"}}]),
        of_class(subnetSelectorTerms=[{"id": "subnet-0a"}, {"tags": {"a": "b"}}]),
    ),
    Case(
        "spec-invalid", pool(weight=1, spec={"replicas": 1}), pool(limits={"nodes": 2}, spec={"replicas": 1})
    ),
    Case(
        "spec-invalid",
        of_pool(template={"spec": {"nodeClassRef": {"name": "other"}}}),
        of_pool(template={"spec": {"nodeClassRef": {"name": "default"}}}),
    ),
    Case("spec-invalid", of_pool(disruption={"consolidateAfter": None}), of_pool(disruption=None)),
    Case("spec-invalid", node_class(ami_id=AMI, spec={"amiFamily": None}), of_class(amiFamily=None)),
    Case(
        "spec-invalid",
        node_class(os="windows2022_full", spec={"amiFamily": None}),
        node_class(os="windows2022", spec={"amiFamily": None}),
    ),
    Case(
        "spec-invalid",
        of_class(amiFamily=None, amiSelectorTerms=[{"id": AMI}]),
        of_class(amiFamily=None, amiSelectorTerms=[{"alias": "al2023@v20260714"}]),
    ),
    Case(
        "spec-invalid",
        of_class(subnetSelectorTerms=[{"tags": {"a": ""}}]),
        of_class(subnetSelectorTerms=[{"tags": {"a": "*"}}]),
    ),
    Case(
        "spec-invalid",
        disk(volumeSize="20Gi", volumeInitializationRate=100),
        disk(snapshotID="snap-0123456789abcdef0", volumeInitializationRate=100),
    ),
    Case("spec-invalid", of_class(connectionTracking={}), of_class(connectionTracking={"udpTimeout": 30})),
    Case(
        "spec-invalid",
        interfaces((0, 1, "efa-only")),
        interfaces(PRIMARY, (0, 1, "efa-only")),
        says="no primary",
    ),
    Case("spec-invalid", interfaces(PRIMARY, (0, 0, "efa-only")), interfaces(PRIMARY), says="the same"),
    Case(
        "spec-invalid",
        interfaces(PRIMARY, (0, 1, "efa-only"), (0, 2, "efa-only")),
        interfaces(PRIMARY, (0, 1, "efa-only"), (1, 0, "efa-only")),
        says="only one efa-only",
    ),
    Case("spec-unknown-field", of_pool(wieght=1), of_pool(weight=1), says="did you mean weight?"),
    Case("spec-loses-access", of_class(userData="#!/bin/sh"), node_class(user_data="#!/bin/sh\ndate")),
    Case(
        "spec-loses-access",
        of_class(metadataOptions={"httpEndpoint": "disabled"}),
        of_class(metadataOptions={"httpEndpoint": "enabled"}),
    ),
    Case("spec-loses-access", of_class(tags=None), of_class(tags={"a": "b"})),
    Case("spec-disk-unencrypted", disk(volumeSize="20Gi"), disk(volumeSize="20Gi", encrypted=True)),
    Case("spec-replaces-key", pool(weight=1, spec={"weight": 2}), of_pool(weight=2)),
    Case("static-pool-not-enabled", of_pool(replicas=2), of_pool(weight=2)),
    Case("static-pool-not-enabled", gate(False), gate(True)),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


@pytest.mark.parametrize(
    "settings",
    [
        of_class(amiSelectorTerms=TOKEN),
        of_class(blockDeviceMappings=[{"deviceName": "/dev/xvda", "ebs": TOKEN}]),
        of_class(subnetSelectorTerms=[{"tags": TOKEN}]),
        of_class(networkInterfaces=[TOKEN]),
        of_pool(limits=TOKEN),
    ],
)
def test_a_token_may_stand_for_a_list_or_a_mapping(settings):
    assert not has_errors(check(PlatformConfig(**merged(MINIMAL, settings))))
