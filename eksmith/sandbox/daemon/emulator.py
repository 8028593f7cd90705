"""What the daemon does in moto directly: create what must exist before a deploy, and look up keys and instances."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from moto.ec2.exceptions import InvalidInstanceIdError
from moto.ec2.models import ec2_backends
from moto.efs.models import FileSystem, efs_backends
from moto.iam.models import get_account_id_from, iam_backends
from moto.route53.models import FakeZone, route53_backends
from moto.s3.exceptions import BucketAlreadyExists
from moto.s3.models import s3_backends
from moto.sts.models import sts_backends
from moto.utilities.utils import get_partition

from eksmith.sandbox.aws import caller_arn
from eksmith.sandbox.aws.call import STATE_LOCK
from eksmith.sandbox.aws.permissions.callers import ADMINISTRATORS
from eksmith.sandbox.kubernetes.tokens import Key
from eksmith.sandbox.prerequisites import PRINCIPAL_ARN

_SESSION_NAME = "sandbox"
_SESSION_SECONDS = 12 * 3600


def seed(
    region: str,
    caller: str,
    principals: Sequence[str],
    bucket_regions: Mapping[str, str],
    owner: str,
    administrators: Sequence[str] = (),
    hosted_zones: Sequence[str] = (),
    file_systems: Sequence[str] = (),
) -> dict[str, str]:
    """Create what is absent, in the account of `owner`. Return the caller's keys, named as in a credentials file."""
    account = owner.split(":")[4]
    with STATE_LOCK:
        ADMINISTRATORS.update(administrators)
        for arn in [*principals, caller]:
            _ensure_principal(arn, region)
        _create_spot_role_once(account, get_partition(region))
        for bucket, bucket_region in bucket_regions.items():
            s3 = s3_backends[account][get_partition(bucket_region)]
            if bucket not in s3.buckets:
                with suppress(BucketAlreadyExists):
                    s3.create_bucket(bucket, bucket_region)
        for zone_id in hosted_zones:
            _ensure_zone(zone_id, account, region)
        for file_system_id in file_systems:
            _ensure_file_system(file_system_id, account, region)
        return _keys(caller, region)


def _ensure_zone(zone_id: str, account: str, region: str) -> None:
    """The configuration gives no domain, so the zone gets one that is made from its id."""
    zones = route53_backends[account][get_partition(region)].zones
    zones.setdefault(zone_id, FakeZone(f"{zone_id.lower()}.example.", zone_id, False, zone_id))  # type: ignore[abstract]


def _ensure_file_system(file_system_id: str, account: str, region: str) -> None:
    efs = efs_backends[account][region]
    if file_system_id not in efs.file_systems_by_id:
        efs.file_systems_by_id[file_system_id] = FileSystem(  # type: ignore[abstract]
            account, region, file_system_id, file_system_id, efs, "", True, "", "", 0, "", False
        )


@cache
def _create_spot_role_once(account: str, partition: str) -> None:
    """The account starts as one that has used Spot. Only once, so that the role can be taken away again."""
    iam_backends[account][partition].create_service_linked_role("spot.amazonaws.com", "", "")


def find_key(access_key_id: str) -> Key | None:
    arn = caller_arn(access_key_id)
    if arn is None:
        return None
    key = iam_backends[get_account_id_from(access_key_id)][arn.split(":")[1]].access_keys.get(access_key_id)
    return Key(arn, key.secret_access_key) if key else None


def private_dns_name(cluster_arn: str, instance_id: str) -> str | None:
    region, account = cluster_arn.split(":")[3:5]
    try:
        return str(ec2_backends[account][region].get_instance(instance_id).private_dns_name)
    except InvalidInstanceIdError:
        return None


def _parts(arn: str) -> dict[str, str]:
    match = PRINCIPAL_ARN.fullmatch(arn)
    if match is None:
        raise ValueError(f"{arn} is not a role or a user")
    return match.groupdict()


def _ensure_principal(arn: str, region: str) -> None:
    parts = _parts(arn)
    iam = iam_backends[parts["account"]][parts["partition"]]
    if parts["kind"] == "user":
        if parts["name"] not in iam.users:
            iam.create_user(region, parts["name"], parts["path"])
    elif all(role.name != parts["name"] for role in list(iam.roles.values())):
        trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "*"}}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [trust]})
        iam.create_role(parts["name"], policy, parts["path"], None, "", [], str(_SESSION_SECONDS))


def _keys(arn: str, region: str) -> dict[str, str]:
    parts = _parts(arn)
    if parts["kind"] == "user":
        iam = iam_backends[parts["account"]][parts["partition"]]
        key = next(iter(iam.list_access_keys(parts["name"])), None) or iam.create_access_key(parts["name"])
        return {"aws_access_key_id": key.access_key_id, "aws_secret_access_key": key.secret_access_key}
    sts = sts_backends[parts["account"]][parts["partition"]]
    ours = (s for s in list(sts.assumed_roles) if (s.role_arn, s.session_name) == (arn, _SESSION_NAME))
    session = next(ours, None) or sts.assume_role(region, _SESSION_NAME, arn, "", _SESSION_SECONDS, "")
    return {
        "aws_access_key_id": session.access_key_id,
        "aws_secret_access_key": session.secret_access_key,
        "aws_session_token": session.session_token,
    }
