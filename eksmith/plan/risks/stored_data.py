"""Resources that take data with them, the user's own included."""

from collections.abc import Iterator

from eksmith.plan.model import Plan, Risk
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.wording import risk

_HOLDINGS = {
    "aws_cloudwatch_log_group": "its logs",
    "aws_db_instance": "its data",
    "aws_dynamodb_table": "its items",
    "aws_ebs_volume": "its data",
    "aws_ecr_repository": "its images",
    "aws_efs_file_system": "its files",
    "aws_kms_key": "whatever it encrypts",
    "aws_rds_cluster": "its data",
    "aws_s3_bucket": "its objects",
    "aws_secretsmanager_secret": "its secret",
}


def risks(plan: Plan) -> Iterator[Risk]:
    for resource in plan.of_type(*_HOLDINGS):
        name = resource.old("name") or resource.address
        if resource.is_lost:
            yield risk(
                RiskKind.DATA_LOSS, resource, "", f"{name} is deleted, and with it {_HOLDINGS[resource.type]}"
            )
        elif resource.action == "change":
            old, new = resource.old("retention_in_days"), resource.new("retention_in_days")
            if isinstance(new, int) and 0 < new < (old or new + 1):
                effect = f"logs in {name} that are older than {new} days are deleted"
                yield risk(RiskKind.DATA_LOSS, resource, "a retention is shorter", effect)
