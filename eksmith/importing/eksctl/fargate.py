"""Fargate profiles."""

from eksmith.importing.eksctl.network import Subnets
from eksmith.importing.eksctl.source import Source, refuse_all
from eksmith.importing.result import given

_OWN_ROLE = "eksmith always creates its own pod execution role for Fargate"


def profiles(source: Source, subnets: Subnets) -> None:
    source.at("iam", "fargatePodExecutionRoleARN").refuse(_OWN_ROLE)
    private = source.written("network", "existing").get("private_subnets") or {}
    for profile in source.items("fargateProfiles"):
        if not source.is_new("fargate_profiles", profile):
            continue
        refuse_all(profile, {"podExecutionRoleARN": _OWN_ROLE})
        chosen = subnets.ids_of(profile["subnets"])
        if not set(chosen) <= set(private.values()):
            profile["subnets"].refuse(
                "a Fargate profile always uses the VPC's private subnets; choose among them with its `zones`"
            )
            chosen = []
        selectors = [
            given({"namespace": selector["namespace"].text(), "labels": selector["labels"].text_map()})
            for selector in profile["selectors"].items()
        ]
        zones = [subnets.zones[id] for id in chosen]
        settings = {"selectors": selectors, "zones": zones, "tags": profile["tags"].text_map()}
        source.add("fargate_profiles", profile["name"], given(settings))
