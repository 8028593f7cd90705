"""The key `ami`, which finds an AMI by name, tags or SSM parameter."""

from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.machines import AmiConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.rules.engine import Problem, checks, rule

_MOST_TERMS, _MOST_TAGS = 30, 20  # limits of the EC2NodeClass CRD

INVALID = Rule(
    code="ami-search-invalid",
    severity="error",
    summary="`ami` must find an AMI in exactly one way: by name and tags, by SSM parameter, or by ids.",
    later="a key would be ignored, or no AMI would be found",
)


@checks(INVALID)
def one_way(ami: AmiConfig) -> Iterator[Problem]:
    ways = {"name or tags": ami.is_search, "ssm_parameter": ami.ssm_parameter, "ids": ami.ids}
    given = [way for way, value in ways.items() if value]
    if not given:
        yield Problem((), "`ami` doesn't say which AMI to use", "set name, tags or ssm_parameter")
    elif len(given) > 1:
        yield Problem(
            (),
            f"`ami` can find the AMI by {given[0]} or by {given[1]}, but not by both",
            "remove one of the two",
        )
    elif ami.owners and not ami.is_search:
        yield Problem(("owners",), "owners applies only to a search by name or tags", "remove owners")
    for key, most in (("ids", _MOST_TERMS), ("owners", _MOST_TERMS), ("tags", _MOST_TAGS)):
        if len(getattr(ami, key)) > most:
            yield Problem((key,), f"`ami` can have at most {most} {key}", "remove some")
    if not all([*ami.tags, *ami.tags.values()]):
        yield Problem(("tags",), "a tag's key or value is empty", "fill it in; to match any value, write '*'")


@checks(INVALID)
def beside_other_keys(machine: MachineConfig) -> Iterator[Problem]:
    if machine.ami and machine.ami_id:
        yield Problem(("ami",), "ami and ami_id can't both be set", "remove ami or ami_id")
    elif machine.ami and machine.ami.ids and isinstance(machine, NodeGroupConfig):
        yield Problem(("ami", "ids"), "a node group can have only one AMI", "set ami_id instead")


@rule(
    "ami-owner-missing",
    "warning",
    "A search for an AMI by name should set `owners`.",
    later="an AMI of another account, such as Canonical's or your image builder's, would not be found",
)
def owner(ami: AmiConfig) -> Iterator[Problem]:
    if ami.name and not ami.owners:
        message = (
            "without `owners`, only your own AMIs and Amazon's are searched, because anyone can publish an "
            "AMI with this name"
        )
        yield Problem(("name",), message, "set owners to self, amazon or the publisher's account id")


@rule(
    "ami-moves",
    "warning",
    "A node class should name one exact AMI, so that its nodes change only when you deploy.",
    later="Karpenter would replace the nodes as soon as it found another AMI, with no plan and no deploy",
)
def moves(machine: MachineConfig) -> Iterator[Problem]:
    ami = machine.ami
    if ami and not isinstance(machine, NodeGroupConfig):
        is_exact = ami.name and not {"*", "?"} & set(ami.name)
        if ami.ssm_parameter or (ami.is_search and not is_exact):
            fix = "use an exact name or `ids`; if you publish only tested AMIs, suppress this warning"
            yield Problem(
                ("ami",), "this doesn't name one exact AMI, so it can match a new one at any time", fix
            )


@rule(
    "ami-parameter-region",
    "error",
    "The SSM parameter in `ami.ssm_parameter` must be in the cluster's region.",
    later="the SSM parameter would not be found",
)
def parameter_region(ami: AmiConfig, platform: PlatformConfig) -> Iterator[Problem]:
    arn = (ami.ssm_parameter or "").split(":")
    if (
        arn[0] == "arn"
        and len(arn) > 5
        and arn[3] != platform.region
        and not is_token(arn[3] + platform.region)
    ):
        yield Problem(
            ("ssm_parameter",),
            f"this SSM parameter is in {arn[3]}, but the cluster is in {platform.region}",
            f"use a parameter in {platform.region}",
        )
