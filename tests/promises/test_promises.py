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
    "name", [pytest.param(name, marks=[pytest.mark.long] * (name != "platform")) for name in EXAMPLES]
)
def test_an_upgrade_moves_no_resource_and_rolls_no_node(name):
    assert_kept(name, deployment(EXAMPLES[name]))
