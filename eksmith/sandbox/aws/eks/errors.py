"""EKS's error codes.

The wording is ours. Terraform retries some of AWS's own messages for minutes, to wait for IAM to
propagate, and here there is nothing to wait for.
"""

from eksmith.sandbox.aws.call import AwsError


def invalid_parameter(message: str) -> AwsError:
    return AwsError("InvalidParameterException", message)


def invalid_request(message: str) -> AwsError:
    return AwsError("InvalidRequestException", message)


def in_use(message: str) -> AwsError:
    return AwsError("ResourceInUseException", message)


def not_found(message: str) -> AwsError:
    return AwsError("ResourceNotFoundException", message)
