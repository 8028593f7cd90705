"""Keeps Python's cycle collector from walking, again and again, the classes and constructs that a synth keeps."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Otherwise the interpreter walks them several times more as it ends.
atexit.register(gc.freeze)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many lasting objects. The collector's settings are as before afterwards."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # Moves the new objects to the oldest generation, which is seldom walked.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
