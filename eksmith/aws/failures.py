"""botocore's errors as one line each, with the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore import exceptions

from eksmith.errors import UserError

_DENIED = {"AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "AuthorizationError"}
_EXPIRED = {"ExpiredToken", "ExpiredTokenException", "RequestExpired"}
_INVALID = {"AuthFailure", "InvalidClientTokenId", "SignatureDoesNotMatch", "UnrecognizedClientException"}
_SIGN_IN = "Sign in again, for instance with `aws sso login` or `aws login`."


def error_code(error: Exception) -> str:
    return (
        error.response.get("Error", {}).get("Code", "") if isinstance(error, exceptions.ClientError) else ""
    )


def is_denied(error: Exception) -> bool:
    """The caller lacks permission for this call. Failing to assume the role is not that: nothing will work."""
    return error_code(error) in _DENIED and not getattr(error, "operation_name", "").startswith("AssumeRole")


def explain(error: exceptions.BotoCoreError | exceptions.ClientError) -> str:
    if isinstance(error, exceptions.ClientError):
        return _explain_refusal(error)
    if isinstance(error, exceptions.NoCredentialsError):
        return (
            "There are no AWS credentials. Sign in, then give --profile, or set aws.profile or AWS_PROFILE."
        )
    if isinstance(error, exceptions.ProfileNotFound):
        return f"{error}. Correct aws.profile or the kubeconfig, or override it with --profile or EKSMITH_AWS_PROFILE."
    if isinstance(error, exceptions.SSOError | exceptions.TokenRetrievalError):
        return "Your AWS session has expired. Sign in again with `aws sso login`."
    if isinstance(error, exceptions.LoginRefreshRequired | exceptions.LoginTokenLoadError):
        return "Your AWS session has expired. Sign in again with `aws login`."
    if isinstance(error, exceptions.RefreshWithMFAUnsupportedError):
        return "Your MFA session has ended. Run this again, and enter a new code."
    if isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError):
        return f"{error}. Check your network and proxy settings."
    return " ".join(str(error).split())


def _explain_refusal(error: exceptions.ClientError) -> str:
    code = error_code(error)
    if code in _EXPIRED:
        return f"Your AWS credentials have expired. {_SIGN_IN}"
    if code in _INVALID:
        return f"AWS doesn't accept your credentials ({code}). {_SIGN_IN}"
    if is_denied(error):
        return (
            f"AWS denied {error.operation_name}. Add your role to access.operator_roles if eksmith built the"
            " cluster, or else allow that action in your role's IAM policy."
        )
    message = " ".join(error.response.get("Error", {}).get("Message", "").split())
    if code in _DENIED and "MultiFactorAuthentication" in message:
        return "AWS refused the MFA code. Wait for the next one, since each works once, or check mfa_serial."
    if code in _DENIED:
        return (
            f"You aren't allowed to assume the role ({message}). If it is aws.assume_role or the kubeconfig's, set"
            " EKSMITH_ASSUME_ROLE to another role, or empty for none. Otherwise check role_arn in your profile."
        )
    return f"AWS refused {error.operation_name} ({code}): {message}"


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise UserError(explain(error)) from error
