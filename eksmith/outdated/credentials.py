"""Whether a platform can be compared with AWS."""

from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, ProfileNotFound

from eksmith.aws import Aws
from eksmith.aws.choice import Choice
from eksmith.aws.failures import explain
from eksmith.errors import UserError
from eksmith.terminal import Report, printable

_OFFLINE = "To use only eksmith's own version tables, add --offline."


def sign_in(choice: Choice, report: Report, *, is_profile_given: bool, is_one_of_many: bool) -> Aws | None:
    """None without credentials. Credentials that don't work are an error, so that a scheduled run fails visibly."""
    try:
        aws = Aws(choice.identity, choice.region)
        account = aws.client("sts").get_caller_identity()["Account"]
    except (BotoCoreError, ClientError) as error:
        if is_profile_given or not isinstance(error, NoCredentialsError | ProfileNotFound):
            raise UserError(f"{explain(error)} {_OFFLINE}") from error
        lack = str(error) if isinstance(error, ProfileNotFound) else "There are no AWS credentials"
        report(printable(f"{lack}, so eksmith compares {choice.name} with its own version tables."))
        return None
    if not choice.accounts or account in choice.accounts:
        return aws
    other = (
        f"Your credentials are for account {account}, and {choice.name} is in {', '.join(choice.accounts)}"
    )
    if not is_one_of_many:
        raise UserError(f"{other}. Choose a profile of that account with --profile. {_OFFLINE}")
    report(f"{other}, so eksmith compares it with its own version tables.")
    return None
