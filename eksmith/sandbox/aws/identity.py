"""Who holds an access key."""

from typing import Any

from moto.iam.models import iam_backends
from moto.sts.models import sts_backends


def caller_arn(access_key_id: str) -> str | None:
    """The ARN that GetCallerIdentity gives for a key, or None if IAM and STS never issued it."""
    holder = _holder(access_key_id)
    return str(holder.arn) if holder else None


def principal_arn(access_key_id: str) -> str | None:
    """The IAM user or role behind a key: a session stands for its role."""
    holder = _holder(access_key_id)
    return str(getattr(holder, "role_arn", holder.arn)) if holder else None


def user_id(access_key_id: str) -> str:
    """The `aws:userid` of a key's holder: a user's id, or a role's id and the session's name."""
    holder = _holder(access_key_id)
    return str(getattr(holder, "user_id", None) or getattr(holder, "id", ""))


def _holder(access_key_id: str) -> Any:
    # Reads copies and takes no lock: the API server may ask while a request is waiting for it.
    for sts in _backends(sts_backends):
        for session in list(sts.assumed_roles):
            if session.access_key_id == access_key_id:
                return session
    for iam in _backends(iam_backends):
        for user in list(iam.users.values()):
            if any(key.access_key_id == access_key_id for key in list(user.access_keys)):
                return user
    return None


def _backends(service: Any) -> list[Any]:
    return [backend for account in list(service.values()) for backend in list(account.values())]
