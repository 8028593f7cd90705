"""The bucket of an S3 backend, reached as Terraform would reach it."""

from collections.abc import Mapping
from typing import Any

from constructs_lib.config import Identity
from eksmith.aws import Aws, explained, is_denied
from eksmith.aws.failures import error_code
from eksmith.errors import UserError


class Bucket:
    """`settings` are those of a backend for which `is_plain_s3` holds."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings, self._name = settings, settings["bucket"]
        identity = Identity(
            profile=settings.get("profile"), assume_role=settings.get("assume_role", {}).get("role_arn")
        )
        with explained():
            self._s3 = Aws(identity, settings.get("region", "us-east-1")).client("s3")

    def place(self, key: str) -> str:
        return f"s3://{self._name}/{key}"

    def read(self, key: str) -> bytes:
        """Empty if there is no such object."""
        with explained():
            try:
                return bytes(self._s3.get_object(Bucket=self._name, Key=key)["Body"].read())
            except self._s3.exceptions.NoSuchKey:
                return b""
            except self._s3.exceptions.NoSuchBucket as error:
                raise UserError(
                    f"The state bucket {self._name} doesn't exist. Create it, or correct `state.bucket`."
                ) from error
            except self._s3.exceptions.ClientError as error:
                if not is_denied(error):
                    raise
                raise UserError(
                    f"AWS denied reading {self.place(key)}. Allow s3:GetObject on it, and s3:ListBucket."
                ) from error

    def keys_beside(self, key: str) -> list[str]:
        folder = key[: key.rfind("/") + 1]
        with explained():
            paginator = self._s3.get_paginator("list_objects_v2")
            pages = paginator.paginate(Bucket=self._name, Prefix=folder, Delimiter="/")
            return [each["Key"] for page in pages for each in page.get("Contents", [])]

    def create(self, key: str, content: bytes) -> None:
        """Encrypted as the backend would have it. S3 itself refuses if the object exists."""
        encryption = {}
        if kms_key := self._settings.get("kms_key_id"):
            encryption = {"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": kms_key}
        elif self._settings.get("encrypt"):
            encryption = {"ServerSideEncryption": "AES256"}
        with explained():
            try:
                self._s3.put_object(
                    Bucket=self._name,
                    Key=key,
                    Body=content,
                    ContentType="application/json",
                    IfNoneMatch="*",
                    **encryption,
                )
            except self._s3.exceptions.ClientError as error:
                if error_code(error) in ("PreconditionFailed", "ConditionalRequestConflict"):
                    raise UserError(
                        f"Something else has just written {self.place(key)}, so eksmith didn't overwrite it."
                        " Check that no deploy is running, and run this again."
                    ) from error
                if is_denied(error):
                    raise UserError(
                        f"AWS denied writing {self.place(key)}. Allow s3:PutObject on it."
                    ) from error
                raise
