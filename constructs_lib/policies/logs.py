"""The permissions to write to one CloudWatch log group."""

from constructs_lib.policies.document import Statement, allow


def log_writer_statements(log_group_arn: str) -> list[Statement]:
    writes = ["logs:CreateLogStream", "logs:DescribeLogStreams", "logs:PutLogEvents"]
    return [allow("Write", writes, [f"{log_group_arn}:*"]), allow("Find", ["logs:DescribeLogGroups"], ["*"])]
