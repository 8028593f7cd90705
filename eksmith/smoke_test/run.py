"""What comes before the steps and after them: the notice, the question, the folder and the report."""

import os
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from constructs_lib.config import Identity, PlatformConfig
from constructs_lib.facts.prices import HOURS_A_MONTH
from eksmith.aws import explained
from eksmith.aws.choice import Choice, choose_cluster
from eksmith.aws.lending import lent_profiles
from eksmith.aws.session import Aws, eksmith_command
from eksmith.aws.target import Target, open_target
from eksmith.cost import from_config
from eksmith.cost.estimate import dollars
from eksmith.cost.pricing import estimate
from eksmith.errors import UserError
from eksmith.smoke_test import configuration, tools
from eksmith.smoke_test.masking import secrets_in
from eksmith.smoke_test.programs import Programs, stop_requests
from eksmith.smoke_test.report import Outcome, as_markdown, verdict
from eksmith.smoke_test.steps import SmokeTest
from eksmith.terminal import columns
from eksmith.toolchain.toolchain import ENGINE_VARIABLE, LOCATION_VARIABLE

_STATUSES = {Outcome.PASSED: 0, Outcome.FAILED: 1, Outcome.INTERRUPTED: 130}
_NOT_CLEAN = 3


def start(
    api_cidrs: Sequence[str],
    region: str | None,
    profile: str | None,
    folder: Path | None,
    minutes: int,
    yes: bool,
) -> int:
    """Gives the exit status."""
    name = configuration.new_name()
    folder = (folder or Path(f"eksmith-{name}")).absolute()
    if os.path.lexists(folder):
        raise UserError(f"{folder} exists already. Give --folder a new one.")
    choice = choose_cluster(cluster=name, region=region, profile=profile)
    environment = tools.environment()
    _say("Checking the tools and your credentials ...")
    versions = tools.checked_versions(environment)
    with explained():
        aws = Aws(choice.identity, choice.region)
        text = configuration.configuration(name, aws, configuration.caller_of(aws), api_cidrs)
    config = configuration.preview(text)
    warnings = configuration.warnings_of(config)
    _say("\n".join([_notice(config, folder, versions), *warnings]))
    if not yes:
        if not sys.stdin.isatty():
            raise UserError(
                "Nothing was deployed, since there is no terminal to ask on. To go ahead, add --yes."
            )
        typer.confirm("Deploy it? AWS will bill you for it.", abort=True, err=True)
    configuration.write(folder, text)
    _say(f"If this command is killed, destroy the platform with:\n  {_destroy_command(folder, environment)}")
    target = Target.of(aws, config)
    return _run(
        lambda test: test.run(minutes * 60), target, config, folder / "report.md", environment, versions
    )


def finish(folder: Path) -> int:
    """Destroys what an earlier run left, and gives the exit status."""
    folder = folder.absolute()
    config = configuration.read(folder)
    choice = Choice(
        name=config.name,
        region=config.region,
        identity=Identity.resolve(config.aws, {}),
        accounts=tuple(config.aws.allowed_accounts),
        is_named_file=True,
        written=config,
    )
    report = folder / "destroy-report.md"
    try:
        environment = tools.environment()
        return _run(SmokeTest.finish, open_target(choice), config, report, environment, tools.own_versions())
    except (UserError, KeyboardInterrupt) as error:
        # Their usual exit statuses would say that nothing is left.
        _say(f"error: {str(error) or 'Interrupted.'}")
        _say(f"Nothing was destroyed, so AWS may still bill you for {config.name}. Run this command again.")
        return _NOT_CLEAN


def _notice(config: PlatformConfig, folder: Path, versions: Mapping[str, str]) -> str:
    cost = estimate(from_config.inventory_of(config), datetime.now(UTC).date(), may_ask_aws=True)
    rows = [
        ("Account", config.aws.allowed_accounts[0]),
        ("Region", config.region),
        ("Signed in as", config.auth.admins[0]),
        ("Name", config.name),
        ("API open to", ", ".join(config.cluster.public_access_cidrs or ())),
        ("Folder", str(folder)),
        ("Tools", ", ".join(f"{name} {version}" for name, version in versions.items())),
        (
            "Cost",
            f"about {dollars(cost.total.usd / HOURS_A_MONTH)} an hour until it is destroyed, plus traffic and logs",
        ),
    ]
    return "\n".join(
        [
            "\nThis deploys a VPC and an EKS cluster with its nodes, logs in to a node, and destroys it all.\n",
            *(f"  {line}" for line in columns(rows)),
            "",
            *map(str, cost.sources),
        ]
    )


def _run(
    steps: Callable[[SmokeTest], None],
    target: Target,
    config: PlatformConfig,
    report: Path,
    environment: Mapping[str, str],
    versions: Mapping[str, str],
) -> int:
    folder, aws = report.parent, target.aws
    facts = {
        "Date": str(datetime.now(UTC).date()),
        "Region": aws.region,
        "Kubernetes": config.cluster.version,
    }
    if any(name.startswith("AWS_ENDPOINT_URL") for name in environment):
        facts["Endpoint"] = "set by AWS_ENDPOINT_URL, so this may not be AWS itself"
    with (
        TemporaryDirectory() as scratch,
        lent_profiles({aws.identity.profile: aws.region}, Path(scratch)) as lent,
        stop_requests() as stop,
    ):
        with explained():
            private = secrets_in(aws.credential_environment() | lent) | _names(config, folder)
        test = SmokeTest(target, Programs(folder, {**environment, **lent}, _say), stop)
        steps(test)
        text = as_markdown(test.results, {**facts, **versions}, private)
        with suppress(OSError):
            typer.echo(f"\n{text}")
        try:
            report.write_text(text, encoding="utf-8")
            _say(f"The report is in {report}. Share only that file: the logs and the state aren't masked.")
        except OSError as error:
            _say(f"Can't write {report}: {error.strerror}.")
        if not test.is_clean:
            _say(
                f"error: {config.name} may still be running, and AWS bills for it. Keep {folder}, which has its"
                " Terraform state. Fix the error in the report, then finish the destroy with:"
                f"\n  {_destroy_command(folder, environment)}"
            )
            return _NOT_CLEAN
    return _STATUSES[verdict(test.results)]


def _names(config: PlatformConfig, folder: Path) -> dict[str, str]:
    """The texts that would identify who ran the test, each with what replaces it."""
    names = {arn.rpartition("/")[2]: "<name>" for arn in config.auth.admins}
    profiles = (config.aws.profile, os.environ.get("AWS_PROFILE"))
    names |= {profile: "<profile>" for profile in profiles if profile and profile != "default"}
    paths = {os.environ.get("HOME", ""): "~", str(folder): "<folder>"}
    return names | {path: shown for path, shown in paths.items() if len(path) > 1}


def _destroy_command(folder: Path, environment: Mapping[str, str]) -> str:
    """It works from any folder, and in a new shell."""
    variables = {name: os.environ[name] for name in ("AWS_PROFILE", ENGINE_VARIABLE) if os.environ.get(name)}
    variables[LOCATION_VARIABLE] = environment[LOCATION_VARIABLE]
    settings = [f"{name}={value}" for name, value in variables.items()]
    return shlex.join(["env", *settings, *eksmith_command(), "smoke-test", "--destroy", str(folder)])


def _say(line: str) -> None:
    # A closed terminal or pipe must not stop the destroy.
    with suppress(OSError):
        typer.echo(line, err=True)
