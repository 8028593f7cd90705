import os
import signal
import subprocess

import pytest

from eksmith.sandbox.supervisor import supervised
from tests.support.sandbox import is_alive


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["sh", "-c", "exit 7"], 7),
        (["sh", "-c", "kill -TERM $$"], -signal.SIGTERM),
        (["sh", "-c", "kill -KILL $$"], -signal.SIGKILL),
        (["./no-such-program"], 127),
    ],
)
def test_it_ends_as_the_command_does(command, status):
    with supervised(command, os.environ, output=subprocess.DEVNULL) as process:
        assert process.wait(30) == status


def test_leaving_the_block_ends_the_command_and_its_children():
    with supervised(
        ["sh", "-c", "sleep 60 & echo $$ $!; wait"], os.environ, output=subprocess.PIPE
    ) as process:
        pids = [int(pid) for pid in process.stdout.readline().split()]
        assert list(map(is_alive, pids)) == [True, True]
    assert list(map(is_alive, pids)) == [False, False]
