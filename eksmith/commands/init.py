"""`eksmith init`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from eksmith.commands.options import KubeContext, Profile, progress
from eksmith.errors import UserError

_EXAMPLE_ADMIN = "arn:aws:iam::123456789012:role/platform-admin"
_EXAMPLE_RANGE = "203.0.113.0/24"


def init(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="The project's folder, which is created if it is missing. With --cluster, the default is "
            "the current folder.",
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The new cluster's name. Default: the folder's name."),
    ] = None,
    region: Annotated[
        str | None,
        typer.Option(
            "--region",
            metavar="REGION",
            help="The AWS region. Default: us-east-1. With --cluster, the default is AWS_REGION or the AWS"
            " profile's region.",
        ),
    ] = None,
    admin: Annotated[
        str | None,
        typer.Option(
            metavar="ARN",
            help="The IAM role or user that deploys the new cluster. Default: an example role, which works"
            " only in the sandbox.",
        ),
    ] = None,
    api_cidr: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CIDR",
            help="An address range that may reach the Kubernetes API, or `none` for a private endpoint. "
            "You can repeat it.",
        ),
    ] = None,
    ssh_key: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A public SSH key that the nodes will accept. You can repeat it."),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--source",
            metavar="SOURCE",
            help="Where the project installs eksmith from: a git+ URL, a folder or a wheel. Default: where"
            " this eksmith was installed from.",
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            rich_help_panel="Choose the cluster",
            help="Add to this existing cluster, which another tool built.",
        ),
    ] = None,
    profile: Profile = None,
    context: KubeContext = None,
    karpenter: Annotated[
        bool, typer.Option(help="With --cluster, add a Karpenter NodePool. This is on by default.")
    ] = True,
) -> None:
    """Create a project for a new or an existing cluster.

    In a terminal, it asks for the settings of a new cluster that the options leave out. With --cluster or
    --context, it reads a cluster that you already have and writes a project that adds to it. It never
    overwrites a file, and it changes nothing in AWS.

    Examples:
      eksmith init shop --region eu-west-1 --api-cidr 203.0.113.7/32
      eksmith init --cluster legacy --ssh-key ~/.ssh/id_ed25519.pub
    """
    keys = [key for file in ssh_key or [] for key in _keys_in(file)]
    if cluster or context:
        _refuse({"--name": name, "--admin": admin, "--api-cidr": api_cidr}, "is for a new cluster")
        configuration = _of_live_cluster(cluster, region, profile, context, keys, karpenter)
        _write(folder or Path(), configuration, source, "  eksmith plan\n  cdktf deploy '*'")
        return
    _refuse({"--profile": profile, "--no-karpenter": not karpenter}, "goes with --cluster")
    if folder is None:
        raise typer.BadParameter(
            "Give a folder for the new project, or --cluster NAME for a cluster that exists.",
            param_hint="DIR",
        )
    from eksmith.new_project import Answers, new_configuration

    def ask(question: str, default: str | None) -> str | None:
        return str(typer.prompt(question, default, err=True)) if sys.stdin.isatty() else default

    name = name or ask(
        "Cluster name", re.sub(r"[^A-Za-z0-9_-]+", "-", folder.resolve().name).strip("-_") or "eks"
    )
    region = region or ask("AWS region", "us-east-1")
    admin = admin or ask("The ARN of the IAM role that deploys", _EXAMPLE_ADMIN)
    example_range = _EXAMPLE_RANGE if admin == _EXAMPLE_ADMIN else None
    ranges = api_cidr or [
        ask("The address range (CIDR) that may reach the Kubernetes API, or none", example_range) or ""
    ]
    if ranges == [""]:
        raise UserError(
            "Say who may reach the Kubernetes API: --api-cidr YOUR.ADDRESS/32, or --api-cidr none."
        )
    answers = Answers(
        name=name or "",
        region=region or "",
        admin=admin or "",
        api_cidrs=[] if ranges == ["none"] else ranges,
        ssh_keys=keys,
    )
    only_sandbox = "\nplatform.yaml has an example IAM role. Replace it with yours before you deploy to AWS."
    steps = "  eksmith sandbox demo    # or, to deploy to AWS: cdktf deploy '*'" + only_sandbox * (
        admin == _EXAMPLE_ADMIN
    )
    _write(folder, new_configuration(answers), source, steps)


def _refuse(options: dict[str, object], reason: str) -> None:
    for option, value in options.items():
        if value:
            raise UserError(f"{option} {reason}. Leave it out.")


def _of_live_cluster(
    name: str | None,
    region: str | None,
    profile: str | None,
    context: str | None,
    keys: list[str],
    karpenter: bool,
) -> str:
    from eksmith.aws import explained
    from eksmith.aws.target import choose_target
    from eksmith.existing_project import existing_configuration
    from eksmith.live_cluster import LiveCluster

    target = choose_target(None, name, region, profile, context, progress)
    progress(f"Reading the cluster {target.name}.")
    with explained():
        return existing_configuration(
            LiveCluster(target),
            identity=target.aws.identity,
            ssh_keys=keys,
            karpenter=karpenter,
            report=progress,
        )


def _write(folder: Path, configuration: str, source: str | None, steps: str) -> None:
    from eksmith.new_project import write_project

    for written in write_project(folder, configuration, source):
        typer.echo(folder / written)
    progress(
        f"Next, in {folder if folder.parts else 'this folder'}, run:\n  eksmith setup && . .toolchain/activate\n{steps}"
    )


def _keys_in(file: Path) -> list[str]:
    """The keys themselves, since other machines don't have the file."""
    from constructs_lib.reader.ssh_keys import key_lines

    try:
        text = file.expanduser().read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError):
        raise UserError(
            f"Can't read {file} as text. Give a public key's file, such as ~/.ssh/id_ed25519.pub."
        ) from None
    if "PRIVATE KEY" in text or text.startswith("PuTTY-User-Key"):
        raise UserError(f"{file} is a private key. Give the public one, whose name ends in .pub.")
    return [line for _, line in key_lines(text)]
