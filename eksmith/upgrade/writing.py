"""Makes the next step's edits."""

from pathlib import Path

from constructs_lib.config import ConfigError
from constructs_lib.reader.editing import Edit
from eksmith.errors import UserError
from eksmith.upgrade.steps import Step


def write_step(step: Step, file: Path) -> str:
    """Returns the diff. It never edits a base, because other clusters may extend it, and they weren't checked."""
    try:
        edit = Edit(file)
        for change in step.changes:
            edit.set(change.path, change.new, in_leaf=True)
        edit.write()
    except ConfigError as error:
        raise UserError(f"Nothing was written.\n{error}") from error
    return edit.diff()
