"""CONTRIBUTING.md says what to do when one of these fails."""

import pytest

from tests.promises.record import promised
from tests.promises.surface import EXAMPLES, deployment, interface


def assert_kept(name, facts):
    facts = set(facts)
    assert sorted(promised(name) - facts) == [], "these were promised, and no longer hold"
    assert sorted(facts - promised(name)) == [], "these are new: run python -m tests.promises.record"


def test_the_interface_only_grows():
    assert_kept("interface", interface())


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(each, id=each.stem, marks=[pytest.mark.long] * (each.stem != "platform"))
        for each in EXAMPLES
    ],
)
def test_an_upgrade_moves_no_resource_and_rolls_no_node(example):
    assert_kept(example.stem, deployment(example))
