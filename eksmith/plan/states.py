"""Reading a stack's state without locking or writing it."""

import json
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eksmith.errors import UserError
from eksmith.plan.app import Project, Stack
from eksmith.plan.terraform import Terraform

if TYPE_CHECKING:
    from eksmith.state.bucket import Bucket

_PLAIN_S3_SETTINGS = {
    "bucket",
    "key",
    "region",
    "profile",
    "assume_role",
    "encrypt",
    "kms_key_id",
    "use_lockfile",
}


def is_plain_s3(kind: str, settings: Mapping[str, Any]) -> bool:
    """Whether this backend can be reached without Terraform."""
    is_plain_role = set(settings.get("assume_role", {})) <= {"role_arn"}
    return kind == "s3" and set(settings) <= _PLAIN_S3_SETTINGS and is_plain_role


class StateReader:
    """Stacks that share a bucket share its client, and so sign in once."""

    def __init__(self, project: Project, terraform: Terraform) -> None:
        self._project, self._terraform = project, terraform
        self._buckets: dict[str, Bucket] = {}
        self._signing_in = threading.Lock()

    def read(self, stack: Stack) -> dict[str, Any]:
        """Empty if the stack has never been deployed."""
        kind, settings = stack.backend
        if kind == "local":
            file = _local_file(self._project, stack, settings)
            try:
                content = file.read_bytes() if file.exists() else b""
            except OSError as error:
                raise UserError(f"Can't read the state {file}: {error.strerror}.") from error
        elif is_plain_s3(kind, settings):
            content = self._bucket(settings).read(settings["key"])
        else:
            content = _pulled(stack, self._terraform).encode()
        try:
            return dict(json.loads(content.strip() or b"{}"))
        except (ValueError, TypeError) as error:
            raise UserError(
                f"The stack's state isn't a JSON object ({error}). Restore it from a backup."
            ) from error

    def _bucket(self, settings: Mapping[str, Any]) -> "Bucket":
        from eksmith.state.bucket import Bucket

        common = json.dumps({**settings, "key": None}, sort_keys=True)
        with self._signing_in:
            if common not in self._buckets:
                self._buckets[common] = Bucket(settings)
            return self._buckets[common]


def upstream_stacks(project: Project, stack: Stack, stacks: Sequence[Stack]) -> dict[str, str]:
    """For each of a stack's remote states that is another stack of this app, that stack's name."""
    by_place = {_place(project, each, *each.backend): each.name for each in stacks if each.name != stack.name}
    places = {
        name: _place(project, stack, body["backend"], body.get("config", {}))
        for name, body in stack.remote_states.items()
    }
    return {name: by_place[place] for name, place in places.items() if place in by_place}


def in_reading_order(project: Project, stacks: Sequence[Stack]) -> list[Stack]:
    """Each stack follows those whose state it reads, whether or not the app declares that it needs them."""
    found = {
        stack.name: replace(
            stack, follows=stack.follows | set(upstream_stacks(project, stack, stacks).values())
        )
        for stack in stacks
    }
    try:
        order = list(
            TopologicalSorter({name: sorted(each.follows) for name, each in found.items()}).static_order()
        )
    except CycleError:  # Stacks that read each other's state get what is deployed.
        return list(stacks)
    return [found[name] for name in order]


def _place(project: Project, stack: Stack, kind: str, settings: Mapping[str, Any]) -> str:
    if kind == "local":
        return str(_local_file(project, stack, settings))
    naming = ("bucket", "container_name", "key", "prefix", "path", "address", "organization", "workspaces")
    return json.dumps([kind, *(settings.get(key) for key in naming)], sort_keys=True)


def _local_file(project: Project, stack: Stack, settings: Mapping[str, Any]) -> Path:
    """A relative path starts where cdktf would have run Terraform."""
    return Path(project.output, "stacks", stack.name, settings.get("path", "terraform.tfstate")).resolve()


def _pulled(stack: Stack, terraform: Terraform) -> str:
    folder = stack.folder.with_name(f"{stack.folder.name}.state")
    shutil.copytree(stack.folder, folder)
    terraform.run(folder, "init", "-lock=false", "-no-color")
    return terraform.run(folder, "state", "pull")


def outputs_of(state: Mapping[str, Any]) -> dict[str, Any]:
    return {name: output["value"] for name, output in state.get("outputs", {}).items()}


def state_with(outputs: Mapping[str, Any]) -> dict[str, Any]:
    """A state that holds these outputs and nothing else."""
    typed = {
        name: {"value": value, "type": _type_of(value)}
        for name, value in outputs.items()
        if value is not None
    }
    return {"version": 4, "terraform_version": "1.10.0", "serial": 1, "lineage": "planned", "outputs": typed}


def _type_of(value: Any) -> Any:
    if isinstance(value, dict):
        return ["object", {key: _type_of(each) for key, each in value.items()}]
    if isinstance(value, list):
        return ["tuple", [_type_of(each) for each in value]]
    return "bool" if isinstance(value, bool) else "number" if isinstance(value, int | float) else "string"
