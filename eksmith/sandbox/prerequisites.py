"""What a configuration expects to exist: principals, a state bucket, a profile, zones, file systems and charts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from eksmith.errors import UserError

if TYPE_CHECKING:
    from constructs_lib import PlatformConfig

PRINCIPAL_ARN = re.compile(
    r"arn:(?P<partition>aws[a-z-]*):iam::(?P<account>\d{12}):(?P<kind>role|user)"
    r"(?P<path>/(?:[!-~]+/)?)(?P<name>[\w+=,.@-]{1,64})"
)


@dataclass(frozen=True)
class Prerequisites:
    region: str = "us-east-1"
    caller: str = "arn:aws:iam::123456789012:user/sandbox"
    principals: Sequence[str] = ()
    administrators: Sequence[str] = (caller,)
    """Those who may do anything in the account."""
    profiles: Sequence[str] = ()
    bucket_regions: dict[str, str] = field(default_factory=dict)
    hosted_zones: Sequence[str] = ()
    file_systems: Sequence[str] = ()
    chart_versions: dict[str, str] = field(default_factory=dict)
    loaded: bool = True

    @classmethod
    def load(cls, config: Path | None, environment: Mapping[str, str]) -> Self:
        from constructs_lib import ConfigError, load_configs
        from constructs_lib.config.identity import Identity

        try:
            configs = load_configs(config)
        except ConfigError:
            return cls(loaded=False)
        identities = [Identity.resolve(each.aws, environment) for each in configs]
        roles = [each.assume_role or "" for each in identities]
        principals = [arn for each in configs for arn in _principals(each)] + roles
        caller = _caller(configs[0], roles[0] if PRINCIPAL_ARN.fullmatch(roles[0]) else None)
        administrators = [arn for each in configs for arn in (*each.admins, each.auth.creator)] + roles
        return cls(
            region=configs[0].region,
            caller=caller or cls.caller,
            principals=list(filter(PRINCIPAL_ARN.fullmatch, principals)),
            administrators=list(filter(None, administrators)) or cls.administrators,
            profiles=[each.profile for each in identities if each.profile],
            bucket_regions={c.state.bucket: c.state.region or c.region for c in configs if c.state},
            hosted_zones=[zone for each in configs for zone in _hosted_zones(each)],
            file_systems=list(filter(None, (each.controllers.efs.file_system_id for each in configs))),
            chart_versions={k: v for each in reversed(configs) for k, v in _chart_versions(each).items()},
        )


def require_principal(arn: str) -> str:
    if not PRINCIPAL_ARN.fullmatch(arn):
        raise UserError(
            f"{arn!r} isn't the ARN of an IAM role or user. "
            "Write it like arn:aws:iam::123456789012:role/developer."
        )
    return arn


def _principals(config: "PlatformConfig") -> list[str]:
    auth = config.auth
    mapped = [role.arn for role in auth.roles] + [user.arn for user in auth.users]
    singles = filter(None, [auth.creator, config.ci.plan_role])
    return [*config.admins, *mapped, *config.access.operator_roles, *singles]


def _caller(config: "PlatformConfig", assume_role: str | None) -> str | None:
    if assume_role:
        # Someone with no access of their own, so anything that forgets to assume the role fails.
        return ":".join([*assume_role.split(":")[:5], "user/sandbox"])
    return next(filter(PRINCIPAL_ARN.fullmatch, [*config.auth.admins, *config.admins]), None)


def _hosted_zones(config: "PlatformConfig") -> list[str]:
    acme = config.controllers.cert_manager.acme
    return [*config.controllers.external_dns.hosted_zones, *(acme.hosted_zones if acme else [])]


def _chart_versions(config: "PlatformConfig") -> dict[str, str]:
    from constructs_lib.catalog import CONTROLLERS, chart_name

    ours = {
        chart: entry.config_in(config).version for entry in CONTROLLERS.values() for chart in entry.charts
    }
    return ours | {chart_name(each): each.version for each in config.charts.values() if each.version}
