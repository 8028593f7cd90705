"""The platform under test: the one that `eksmith init` writes, under a new name and with a tag."""

import io
import secrets
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ruamel.yaml import YAML

from constructs_lib.config import ConfigError, PlatformConfig, load_config
from constructs_lib.reader.loading import DEFAULT_FILE
from constructs_lib.rules import check
from eksmith.aws import Aws
from eksmith.errors import UserError
from eksmith.new_project import Answers, new_configuration, write_project
from eksmith.origin import Origin

TAG = "eksmith-smoke-test"
"""On every resource, with the platform's name."""


def new_name() -> str:
    return f"smoke-{secrets.token_hex(4)}"


def caller_of(aws: Aws) -> str:
    """The IAM role or user that is signed in, as `auth.admins` needs it."""
    arn: str = aws.client("sts").get_caller_identity()["Arn"]
    kind, *names = arn.split(":", 5)[5].split("/")
    if kind == "assumed-role":
        # A session's ARN leaves out the role's path, which every IAM Identity Center role has.
        return str(aws.client("iam").get_role(RoleName=names[0])["Role"]["Arn"])
    if kind != "user":
        raise UserError(
            f"You are signed in as {arn}, which can't be a cluster's admin. Sign in as an IAM role or an IAM user."
        )
    return arn


def configuration(name: str, aws: Aws, admin: str, api_cidrs: Sequence[str]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.preserve_quotes = True
    answers = Answers(name=name, region=aws.region, admin=admin, api_cidrs=api_cidrs)
    settings = yaml.load(new_configuration(answers))
    settings["tags"] = {TAG: name}
    # In the file, so that a later `--destroy` signs in as this run did.
    identity = {"profile": aws.identity.profile, "assume_role": aws.identity.assume_role}
    settings["aws"].update({key: value for key, value in identity.items() if value})
    yaml.dump(settings, text)
    return text.getvalue()


def preview(text: str) -> PlatformConfig:
    """Refuses a mistake as `init` does, and leaves no file."""
    with TemporaryDirectory() as folder:
        write(Path(folder), text)
        return read(Path(folder))


def warnings_of(config: PlatformConfig) -> list[str]:
    """An example range is refused: EKS would refuse it too, but only after the NAT gateway was created."""
    findings = check(config)
    for each in findings:
        if each.code == "api-range-example":
            raise UserError(
                f"Nothing was deployed: {each.message}. Give this machine's public address as --api-cidr."
                " `curl https://checkip.amazonaws.com` prints it."
            )
    return [f"warning: {each.message}." for each in findings]


def write(folder: Path, text: str) -> None:
    # The Pipfile is never installed here, so an unknown origin must not stop the test.
    write_project(folder, text, None if Origin.installed() else str(Path(__file__).parents[2]))


def read(folder: Path) -> PlatformConfig:
    """Refuses any other project, so that `--destroy` can't be pointed at a platform that matters."""
    try:
        config = load_config(folder / DEFAULT_FILE)
    except ConfigError as error:
        raise UserError(f"{folder} isn't the folder of a smoke test.\n{error}") from error
    if config.tags.get(TAG) != config.name:
        raise UserError(
            f"{folder} isn't the folder of a smoke test: its platform lacks the tag {TAG}. Nothing was destroyed."
        )
    return config
