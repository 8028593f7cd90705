"""The four keys that every configuration needs: the name, the region, the admins and the API's CIDR ranges."""

from collections.abc import Sequence
from dataclasses import dataclass

from constructs_lib.config.values import table_at
from eksmith.importing.fields import PLACEHOLDER
from eksmith.importing.result import Result

_PLACEHOLDERS = {"name": "my-cluster", "region": "us-east-1"}


@dataclass(frozen=True, kw_only=True)
class Answers:
    name: str | None = None
    region: str | None = None
    admins: Sequence[str] = ()
    public_access_cidrs: Sequence[str] = ()


def add_essentials(result: Result, answers: Answers) -> list[str]:
    """Sets them from the options, the `--into` file or the imported files. Returns what is left to fill in."""
    to_do = []
    for key, answer in (("name", answers.name), ("region", answers.region)):
        written = result.settings.pop(key, None)
        if key in result.into and not answer:
            if written not in (None, result.into[key]):
                result.note(f"The {key} stays {result.into[key]}, although the imported file has {written}.")
        elif known := answer or (None if PLACEHOLDER.search(written or "") else written):
            result.settings[key] = known
        else:
            result.settings[key] = _PLACEHOLDERS[key]
            result.comments[key,] = "TODO: replace this placeholder"
            why = (
                f"the imported files have only {written}" if written else f"the imported files have no {key}"
            )
            to_do.append(
                f"{key}: {_PLACEHOLDERS[key]} is a placeholder, because {why}. Edit it, or pass --{key}."
            )
    if table_at(result.into, ("cluster",)).get("existing") is True:
        return to_do
    earlier, imported = (
        table_at(each, ("auth",)).get("admins", []) for each in (result.into, result.settings)
    )
    if imported or answers.admins:
        result.section("auth")["admins"] = list(dict.fromkeys([*earlier, *imported, *answers.admins]))
    elif not (earlier or table_at(result.into, ("aws",)).get("assume_role")):
        result.section("auth")["admins"] = []
        result.comments["auth", "admins"] = "TODO: the ARN of the IAM role that you deploy with"
        to_do.append("auth.admins: add the ARN of the IAM role that you deploy with, or pass --admin.")
    if ranges := list(answers.public_access_cidrs):
        result.section("cluster")["public_access_cidrs"] = [] if ranges == ["none"] else ranges
        result.comments.pop(("cluster", "public_access_cidrs"), None)
    elif "public_access_cidrs" in table_at(result.into, ("cluster",)):
        imported = table_at(result.settings, ("cluster",)).pop("public_access_cidrs", None)
        if imported not in (None, result.into["cluster"]["public_access_cidrs"]):
            result.note(
                f"cluster.public_access_cidrs stays as it is, although the imported file has {imported}."
            )
    elif "public_access_cidrs" not in result.section("cluster"):
        result.section("cluster")["public_access_cidrs"] = None
        result.comments["cluster", "public_access_cidrs"] = "TODO: such as [203.0.113.7/32]"
        to_do.append(
            "cluster.public_access_cidrs: add the CIDR ranges that may reach the Kubernetes API, or pass "
            "--public-access-cidr. Write [] for a private endpoint only."
        )
    return to_do
