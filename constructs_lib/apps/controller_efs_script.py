"""Run by Terraform before it deletes a file system, with whichever `python3` is at hand."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster.api_step_support import Aws, StepError, run
else:  # In a stack's folder, where PYTHONPATH leads to the copy.
    from api_step_support import Aws, StepError, run


def require_no_volumes(aws: Aws, file_system_id: str) -> None:
    """Each claim has an access point, which outlives it under the policy Retain."""
    if points := aws("efs", "describe-access-points", "--file-system-id", file_system_id)["AccessPoints"]:
        raise StepError(
            f"The file system {file_system_id} was not deleted, because it has the data of {len(points)} volume(s)."
            " To delete the data, set controllers.efs.reclaim_policy: Delete and destroy again."
            " To keep it, see 'Keep a file system' in docs/controllers.md."
        )


if __name__ == "__main__":
    run(lambda _, aws: require_no_volumes(aws, os.environ["EKSMITH_FILE_SYSTEM"]))
