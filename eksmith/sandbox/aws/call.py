"""One parsed AWS request, as the extension's handlers see it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from moto.core.exceptions import ServiceException
from moto.ec2.models import ec2_backends
from moto.iam.models import iam_backends
from moto.utilities.utils import get_partition
from werkzeug.wrappers import Response

from eksmith.sandbox.aws.control_planes import ControlPlanes

Document = dict[str, Any]

# moto's backends aren't thread-safe, and its S3 checks a lock file and writes it in two steps.
STATE_LOCK = threading.Lock()


class AwsError(ServiceException):
    """A refusal. Its HTTP status comes from the service's model."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)


class Forward(Protocol):
    def __call__(self, extra_fields: Mapping[str, str] = ...) -> Response:
        """Let moto answer, after adding any fields to a form-encoded request.

        If moto refuses, the handler ends there and the client gets the refusal.
        """


@dataclass(frozen=True)
class Call:
    params: Document
    account: str
    region: str
    access_key_id: str
    control_planes: ControlPlanes
    forward: Forward

    @property
    def partition(self) -> str:
        return get_partition(self.region)

    @property
    def dns_suffix(self) -> str:
        return "amazonaws.com.cn" if self.partition == "aws-cn" else "amazonaws.com"

    @property
    def ec2(self) -> Any:
        return ec2_backends[self.account][self.region]

    @property
    def iam(self) -> Any:
        return iam_backends[self.account][self.partition]

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition}:{service}:{self.region}:{self.account}:{resource}"

    def pick(self, *names: str) -> Document:
        """Those of the named parameters that the client sent."""
        return {name: self.params[name] for name in names if name in self.params}


Handlers = Mapping[str, Callable[[Call], Document | Response]]


@contextmanager
def other_requests_running() -> Iterator[None]:
    """Give up the state lock, within a handler, while it waits for something slow."""
    STATE_LOCK.release()
    try:
        yield
    finally:
        STATE_LOCK.acquire()
