"""Where a stack's state is, for the stack itself and for those that read it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cdktf import (
    DataTerraformRemoteStateLocal,
    DataTerraformRemoteStateS3,
    LocalBackend,
    S3Backend,
    S3BackendAssumeRoleConfig,
    TerraformRemoteState,
    TerraformStack,
)

from constructs_lib.config import Identity, PlatformConfig, StateConfig
from constructs_lib.names import local_state_name, stack_name
from constructs_lib.state.recorded import BucketState, LocalState, RecordedState
from constructs_lib.terraform.text import literal, optional_literal
from stacks.typed_outputs import OutputValue


class StateStore:
    def __init__(self, config: PlatformConfig, identity: Identity) -> None:
        self._config, self._identity = config, identity

    def add_backend(self, stack: TerraformStack, name: str) -> None:
        """A backend's settings are plain text to Terraform; a remote state's are templates."""
        if self._config.state is None:
            LocalBackend(stack, path=_local_path(name))
            return
        state = self._config.state
        settings = self._s3_settings(state, name)
        S3Backend(stack, **settings, profile=self._identity.profile, encrypt=True, kms_key_id=state.kms_key)
        # Newer than CDKTF's typed backend.
        stack.add_override("terraform.backend.s3.use_lockfile", True)

    def read(
        self, reader: TerraformStack, kind: str, name: str, defaults: Mapping[str, OutputValue]
    ) -> TerraformRemoteState:
        """With defaults, so that a new output can be read before it exists."""
        id, defaults = f"from_{kind}", dict(defaults)
        if self._config.state is None:
            return DataTerraformRemoteStateLocal(
                reader, id, path=literal(_local_path(name)), defaults=defaults
            )
        settings = self._s3_settings(self._config.state, name)
        profile = self._identity.profile and literal(self._identity.profile)
        return DataTerraformRemoteStateS3(reader, id, **settings, profile=profile, defaults=defaults)

    def recorded(self, reader: TerraformStack, kind: str) -> RecordedState:
        """Any stack's, whatever their order and whether or not it has been deployed."""
        name = stack_name(self._config.name, kind)
        if self._config.state is None:
            return LocalState(_local_path(name))
        role = self._identity.assume_role
        settings = self._s3_settings(self._config.state, name) | {
            "assume_role": role and {"role_arn": role},
            "profile": optional_literal(self._identity.profile),
        }
        return BucketState(reader, kind, {key: value for key, value in settings.items() if value})

    def _s3_settings(self, state: StateConfig, name: str) -> dict[str, Any]:
        role = self._identity.assume_role
        return {
            "bucket": state.bucket,
            "key": f"{state.prefix.rstrip('/')}/{name}.tfstate".lstrip("/"),
            "region": state.region or self._config.region,
            "assume_role": S3BackendAssumeRoleConfig(role_arn=role) if role else None,
        }


def _local_path(name: str) -> str:
    """In the project's folder, as with plain CDKTF. Not in the output folder, which must be safe to delete."""
    return str(Path(os.environ.get("EKSMITH_STATE_DIR", "")).absolute() / local_state_name(name))
