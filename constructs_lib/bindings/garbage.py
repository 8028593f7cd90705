"""Keeps Python's cycle collector from walking, again and again, the classes and constructs that a synth keeps."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from constructs_lib.bindings import lazy

if lazy.is_wanted():
    # Otherwise the interpreter walks them several times more as it ends.
    atexit.register(gc.freeze)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many lasting objects. The collector's settings are as before afterwards."""
    if not (lazy.is_wanted() and gc.isenabled()):
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # Moves the new objects to the oldest generation, which is seldom walked.
            gc.freeze()
            gc.unfreeze()
        gc.enable()
