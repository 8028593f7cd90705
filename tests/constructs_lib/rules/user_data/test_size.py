import pytest

from tests.support.config_files import public_line
from tests.support.node_settings import AMI, group, node_class
from tests.support.rule_cases import Case

KEYS = {"access": {"ssh": {"keys": [public_line() for _ in range(30)]}}}


def script(size):
    return "#!/bin/sh\n" + "true\n" * (size // 5)


CASES = [
    Case("user-data-size", group(user_data=script(14500)), group(user_data=script(13500))),
    Case("user-data-size", node_class(user_data=script(14000)), node_class(user_data=script(13000))),
    Case(
        "user-data-size",
        group(user_data=script(15000), ami_id=AMI),
        group(user_data=script(14000), ami_id=AMI),
    ),
    Case("user-data-size", group(user_data=script(12000)) | KEYS, KEYS, says="the SSH keys"),
    Case(
        "user-data-size",
        node_class(user_data=script(13000)) | {"access": {"ssh": {"key_pair": "ops"}}},
        group(user_data=script(13000)) | {"access": {"ssh": {"key_pair": "ops"}}},
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
