"""What a writer of one log group needs."""

from constructs_lib.policies.document import Statement, allow


def log_writer_statements(log_group_arn: str) -> list[Statement]:
    writes = ["logs:CreateLogStream", "logs:DescribeLogStreams", "logs:PutLogEvents"]
    return [allow("Write", writes, [f"{log_group_arn}:*"]), allow("Find", ["logs:DescribeLogGroups"], ["*"])]
