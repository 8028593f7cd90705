"""What user data is rendered from."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from constructs_lib.config.nodes import Taint, sorted_taints

Encoder = Callable[[str], str]

_LABELS, _TAINTS = "--node-labels", "--register-with-taints"
LIMIT_BYTES = 16384
"""EC2's limit on user data, before base64."""
FROM_KEY = "# From eksmith's key "
"""Starts a comment that says which key of the configuration a piece of user data comes from."""


class UserDataError(ValueError):
    """The user's own user data can't work on this operating system."""


def to_base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


@dataclass(frozen=True, kw_only=True)
class Login:
    """Who can log in over SSH."""

    user: str = "ec2-user"
    keys: Sequence[str] = ()
    instance_connect: bool = True

    @property
    def sorted_keys(self) -> list[str]:
        """One order, so that reordering the keys rolls no node."""
        return sorted(set(self.keys))


@dataclass(frozen=True, kw_only=True)
class Join:
    """What a node needs in order to join the cluster by itself."""

    cluster_name: str
    endpoint: str
    certificate_authority: str
    service_cidr: str
    dns_ip: str
    ip_family: str = "ipv4"
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: Sequence[Taint] = ()

    @property
    def kubelet_flags(self) -> list[str]:
        labels = ",".join(f"{key}={value}" for key, value in sorted(self.labels.items()))
        taints = ",".join(f"{t.key}={t.value}:{t.effect}" for t in sorted_taints(list(self.taints)))
        flags = {_LABELS: labels, _TAINTS: taints}
        return [f"{flag}={value}" for flag, value in flags.items() if value]


@dataclass(frozen=True, kw_only=True)
class BootSettings:
    """The settings of a node group or node class that reach the node through user data."""

    kubelet: Mapping[str, Any] = field(default_factory=dict)
    """By the field names of a KubeletConfiguration."""
    raid0: bool = False
    admin_container: bool = False


@dataclass(frozen=True, kw_only=True)
class UserDataInputs:
    """Rendered user data, taken apart again so that a plan can say which input changed."""

    keys: tuple[str, ...] = ()
    login_user: str | None = None
    """None if no SSH key is installed, since user data then doesn't name the user."""
    instance_connect: bool = False
    """Only where user data turns it on."""
    cluster: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: tuple[str, ...] = ()
    """Each as `key=value:effect`."""
    boot: Mapping[str, object] = field(default_factory=dict)
    """What `BootSettings` were rendered as, by the key of the configuration."""
    own: object = None
    """The user's part, in a form that is equal where the node would see no difference."""

    def with_kubelet_flags(self, flags: Sequence[str]) -> Self:
        """The inverse of `Join.kubelet_flags`."""
        lists = {flag: value.split(",") for flag, _, value in (each.partition("=") for each in flags)}
        labels = {key: value for key, _, value in (each.partition("=") for each in lists.get(_LABELS, ()))}
        return replace(self, labels=labels, taints=tuple(lists.get(_TAINTS, ())))
