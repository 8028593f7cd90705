import pytest

from eksmith.errors import UserError
from eksmith.plan.app import Project, Stack
from eksmith.plan.states import StateReader


@pytest.mark.parametrize("content", [b"{", b"[1]", b"\x1f\x8b\xff\xfe", None])
def test_a_state_that_cant_be_read_is_a_plain_error(tmp_path, content):
    file = tmp_path / "shop.tfstate"
    if content is None:
        file.mkdir()
    else:
        file.write_bytes(content)
    stack = Stack("shop", tmp_path, frozenset(), {"terraform": {"backend": {"local": {"path": str(file)}}}})
    with pytest.raises(UserError, match="Can't read the state" if content is None else "Restore it"):
        StateReader(Project(tmp_path, {}, {}), terraform=None).read(stack)
