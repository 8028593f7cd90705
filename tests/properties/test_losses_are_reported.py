"""Whatever is done to the reference file or an example, a plan that loses something has a risk for it."""

import copy
import random

import pytest
from pydantic import ValidationError

from constructs_lib import PlatformConfig, load_config
from constructs_lib.config.findings import has_errors
from constructs_lib.names import RESTORE_STEP
from constructs_lib.rules import check
from eksmith.plan.app import read_stacks
from eksmith.plan.reports import text
from eksmith.plan.risks import risks_of
from eksmith.plan.risks.harmless import harmless_losses
from tests.support.comparison import between, synthesized
from tests.support.examples import CONFIGURATIONS, SHARES_EXAMPLES, stacks_of

MUTATIONS = 6
MAY_BE_HARMLESS = {
    *("terraform_data", "kubernetes_secret_v1", "aws_ssm_parameter", "kubernetes_annotations"),
    *("aws_vpc_security_group_ingress_rule", "aws_eks_access_entry", "aws_eks_access_policy_association"),
    *("kubernetes_config_map_v1", "kubernetes_config_map_v1_data"),
}
SWITCHES = [
    ("karpenter", False),
    ("node_groups", {"other": {}}),
    ("addons", {"coredns": False, "kube-proxy": False}),
    ("access", {"ssm": False}),
    ("access", {"eice": False}),
]
"""Features that are on unless a file says otherwise, so that no removal of a key turns them off."""


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutate(settings, chance):
    if chance.random() < 0.15:
        settings.update([copy.deepcopy(chance.choice(SWITCHES))])
        return
    # Another name or region is another platform, and no loss in this one.
    holder, key = chance.choice([each for each in places(settings) if each[1] not in ("name", "region")])
    value = holder.pop(key)
    if isinstance(holder, dict) and chance.random() < 0.5:
        if isinstance(value, dict):
            holder[f"{key}2"] = value
        else:
            holder[key] = (
                not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else f"{value}2"
            )


def mutant(config, chance):
    settings, done = config.model_dump(mode="json", exclude_unset=True), 0
    while done < MUTATIONS:
        tried = copy.deepcopy(settings)
        mutate(tried, chance)
        try:
            if not has_errors(check(PlatformConfig(**tried))):
                settings, done = tried, done + 1
        except ValidationError:
            continue
    return PlatformConfig(**settings)


def addresses(stacks):
    found = {(stack.name, f"{type}.{name}") for stack in stacks for type, name, _ in stack.blocks("resource")}
    # That step has no instance between deploys.
    return {each for each in found if each[1] != RESTORE_STEP}


def checked_losses(old, new):
    plan = between(old, new)
    lost = {(each.stack, each.address) for each in plan.resources if each.is_lost}
    kept = {(each.stack, each.address) for each in plan.resources if each.is_forgotten}
    assert addresses(old) - addresses(new) - kept <= lost

    risks = [risk for risk in risks_of(plan) if risk.kind not in ("will-fail", "exposure")]
    reported = {(each.stack, each.address) for risk in risks for each in (risk, *risk.also)}
    harmless = harmless_losses(plan)
    assert {each.type for each in harmless} <= MAY_BE_HARMLESS
    assert lost - reported <= {(each.stack, each.address) for each in harmless}
    assert not risks or "No risks found" not in text.render(plan, risks)
    return lost & reported


@pytest.mark.long
@SHARES_EXAMPLES
def test_every_loss_is_harmless_or_in_a_risk():
    losses = set()
    for file in CONFIGURATIONS:
        config = load_config(file)
        changed = mutant(config, random.Random(file.name))
        original, mutated = read_stacks(stacks_of(file)[0].folder.parents[1]), synthesized(changed)
        try:
            losses |= checked_losses(original, mutated) | checked_losses(mutated, original)
            assert risks_of(between(original, original)) == []
            has_public_nodes = any(group.is_public for group in config.node_groups.values())
            first_risks = {risk.kind for risk in risks_of(between([], original))}
            assert first_risks == ({"exposure"} if has_public_nodes else set())
        except AssertionError as error:
            error.add_note(f"{file.name} against {changed.model_dump_json(exclude_unset=True)}")
            raise
    assert len({address.partition(".")[0] for _, address in losses}) >= 20, (
        "the mutations have become too mild"
    )
