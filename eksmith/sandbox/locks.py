"""File locks that show whether a process is running. The kernel releases a lock when its last holder exits."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def acquire(path: Path, *, shared: bool = False, wait: bool = True) -> int:
    """A descriptor that holds the lock until closed.

    Without `wait` it only tries, and may raise BlockingIOError or FileNotFoundError. A try creates no file,
    or the daemon's polling would refill a folder that someone is deleting.
    """
    descriptor = os.open(path, os.O_RDWR | (os.O_CREAT if wait else 0), 0o600)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


@contextmanager
def holding(path: Path, *, wait: bool = True) -> Iterator[int]:
    descriptor = acquire(path, wait=wait)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Asking takes the lock for an instant, so ask only while holding the control lock."""
    try:
        with holding(path, wait=False):
            return False
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
