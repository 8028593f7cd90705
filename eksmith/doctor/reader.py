"""Asks AWS and Kubernetes each question once. A refusal is remembered like an answer."""

import json
from collections.abc import Callable, Hashable
from datetime import datetime
from typing import Any, TypeVar, cast

from botocore.exceptions import BotoCoreError, ClientError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eksmith.aws import ApiUnavailableError, Aws, ClusterApi
from eksmith.aws.failures import error_code, is_denied
from eksmith.doctor.check import CannotTellError

T = TypeVar("T")

UNREADABLE = (ClientError, BotoCoreError, ApiUnavailableError, CannotTellError)
_ABSENT = ("NoSuchEntity", "NotFoundException", "ResourceNotFoundException")
_IAM_PREFIXES = {"efs": "elasticfilesystem"}


class RefusedReadError(ApiUnavailableError):
    """The API is in reach, and refused one read."""

    def __init__(self, reason: str, verb: str, path: str) -> None:
        super().__init__(reason)
        parts = path.partition("?")[0].strip("/").split("/")
        group, rest = ("", parts[2:]) if parts[0] == "api" else (f".{parts[1]}", parts[3:])
        place = f" in the namespace {rest[1]}" if rest[0] == "namespaces" else ""
        self.fix = f"Ask for the Kubernetes permission to {verb} {rest[2 if place else 0]}{group}{place}."


class Reader:
    def __init__(self, aws: Aws, cluster_name: str) -> None:
        self._aws, self._cluster_name = aws, cluster_name
        self._answers: dict[Hashable, object] = {}

    def once(self, question: Hashable, ask: Callable[[], T], *, service: str = "") -> T:
        """`service` is the one that `ask` calls, so that a denial can name the IAM permission."""
        if question not in self._answers:
            try:
                self._answers[question] = ask()
            except UNREADABLE as error:
                self._answers[question] = _with_permission(error, service)
        answer = self._answers[question]
        if isinstance(answer, Exception):
            raise answer.with_traceback(None)
        return cast(T, answer)

    def one(self, service: str, operation: str, **arguments: object) -> Any:
        question = (service, operation, json.dumps(arguments))
        return self.once(
            question, lambda: getattr(self._aws.client(service), operation)(**arguments), service=service
        )

    def optional(self, service: str, operation: str, key: str, **arguments: object) -> Any:
        """None if there is no such thing."""
        try:
            return self.one(service, operation, **arguments)[key]
        except ClientError as error:
            if error_code(error) in _ABSENT:
                return None
            raise

    def every(self, service: str, operation: str, key: str, **arguments: object) -> list[Any]:
        question = (service, operation, json.dumps(arguments))
        return self.once(
            question, lambda: list(self._aws.paged(service, operation, key, **arguments)), service=service
        )

    def resource(self, path: str) -> Any:
        return self._from_api("get", path, lambda api: api.get(path))

    def resources(self, path: str) -> list[Any]:
        return self._from_api("list", path, lambda api: list(api.items(path)))

    def _from_api(self, verb: str, path: str, read: Callable[[ClusterApi], T]) -> T:
        def ask() -> T:
            api = self._api()
            try:
                return read(api)
            except ApiUnavailableError as error:
                # A cause is a connection that failed, which no permission fixes.
                if error.__cause__:
                    raise
                raise RefusedReadError(str(error), verb, path) from error

        return self.once((verb, path), ask)

    def _api(self) -> ClusterApi:
        def connect() -> ClusterApi:
            api = ClusterApi.connect(self._aws, self._cluster_name)
            api.get("/version")  # So that an API out of reach costs one timeout, and not one a question.
            return api

        return self.once("api", connect)


def _with_permission(error: Exception, service: str) -> Exception:
    if not (service and isinstance(error, ClientError) and is_denied(error)):
        return error
    action = f"{_IAM_PREFIXES.get(service, service)}:{error.operation_name}"
    return CannotTellError(f"AWS denied {action}", f"Ask for the IAM permission {action}.")


def parsed_yaml(text: str | None) -> Any:
    """None if it is empty or isn't YAML."""
    try:
        return YAML(typ="safe", pure=True).load(text or "")
    except (YAMLError, ValueError):
        return None


def tags_of(resource: Any) -> dict[str, str]:
    return {tag["Key"]: tag["Value"] for tag in resource.get("Tags", [])}


def condition_of(kubernetes_object: Any, kind: str) -> Any:
    conditions = kubernetes_object.get("status", {}).get("conditions") or []
    return next((condition for condition in conditions if condition.get("type") == kind), None)


def created_at(kubernetes_object: Any) -> datetime:
    return datetime.fromisoformat(kubernetes_object["metadata"]["creationTimestamp"])


def last_seen(event: Any) -> datetime:
    repeated = event.get("series", {}).get("lastObservedTime") or event.get("lastTimestamp")
    return datetime.fromisoformat(repeated) if repeated else created_at(event)
