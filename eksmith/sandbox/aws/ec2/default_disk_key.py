"""The account's default EBS key, which moto can set but neither read nor reset."""

from moto.kms.models import kms_backends

from eksmith.sandbox.aws.call import Call, Document, Handlers

_AWS_KEY = "alias/aws/ebs"


def get_default_key(call: Call) -> Document:
    key_arn, kms = call.ec2.default_kms_key_id, kms_backends[call.account][call.region]
    # moto makes its stand-in for AWS's key when a volume first needs it, and calls that key a customer's.
    is_own = key_arn and not (kms.alias_exists(_AWS_KEY) and kms.describe_key(_AWS_KEY).arn == key_arn)
    return {"KmsKeyId": key_arn if is_own else _AWS_KEY}


def reset_default_key(call: Call) -> Document:
    call.ec2.default_kms_key_id = ""
    return get_default_key(call)


HANDLERS: Handlers = {"GetEbsDefaultKmsKeyId": get_default_key, "ResetEbsDefaultKmsKeyId": reset_default_key}
