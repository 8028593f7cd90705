import pytest

from tests.support.rule_cases import Case
from tests.support.settings import ADMIN, auth, role


def nodes(arn=None, **more):
    return auth(roles=[{"arn": arn or role("farm"), "node_type": "linux", **more}])


CASES = [
    Case("node-role-rights", nodes(groups="devs"), nodes(), at="auth.roles[0].groups"),
    Case("node-role-rights", nodes(ADMIN), nodes(), says="auth.admins"),
    Case(
        "node-role-rights", nodes() | {"access": {"operator_roles": role("farm")}}, nodes(), says="operator"
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
