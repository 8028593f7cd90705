"""The forms of a principal's ARN that EKS compares."""


def without_role_path(arn: str) -> str:
    """A session's ARN doesn't carry its role's path, so EKS knows a role by its name alone."""
    prefix, separator, rest = arn.partition(":role/")
    return f"{prefix}{separator}{rest.rpartition('/')[2]}" if separator else arn


def canonical(arn: str) -> str:
    """The role, without its path, or the user behind a caller's ARN."""
    _, partition, _, _, account, resource = arn.split(":", 5)
    if resource.startswith("assumed-role/"):
        return f"arn:{partition}:iam::{account}:role/{resource.split('/')[-2]}"
    return without_role_path(arn)


def session_name(arn: str) -> str:
    return arn.rpartition("/")[2] if ":assumed-role/" in arn else ""
