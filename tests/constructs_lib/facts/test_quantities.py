import pytest

from constructs_lib.facts.quantities import amount_of


@pytest.mark.parametrize(
    ("quantity", "amount"),
    [
        ("500m", 0.5),
        (".5", 0.5),
        ("+2", 2),
        ("1e3", 1000),
        ("1E", 10**18),
        ("250000u", 0.25),
        ("2Gi", 2**31),
        (8, 8),
    ],
)
def test_every_spelling_that_kubernetes_accepts_has_an_amount(quantity, amount):
    assert amount_of(quantity) == pytest.approx(amount)


@pytest.mark.parametrize("text", ["1GB", "-1", "", None, "1e999"])
def test_anything_else_has_none(text):
    assert amount_of(text) is None
