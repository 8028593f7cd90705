"""The control plane's health, and the addresses that its new network interfaces need."""

from collections.abc import Iterator

from eksmith.doctor.check import Check, Fault
from eksmith.doctor.checks.cluster import STATUS
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command
from eksmith.upgrade.goal import Goal

# EKS may choose any of the subnets. Source: the EKS user guide, "Update existing cluster to new Kubernetes version".
_ADDRESSES = 5


def _judge_idle(facts: Facts, name: str) -> Iterator[Fault]:
    if facts.cluster["status"] == "UPDATING":
        fix = f"Wait for it to finish. List the updates with: {aws_command(facts, 'eks list-updates', name=name)}."
        yield Fault("EKS is already updating the cluster.", [f"{name} is UPDATING"], fix)


def _judge_subnet(facts: Facts, subnet_id: str) -> Iterator[Fault]:
    is_our_vpc = bool(facts.built and not facts.built.network.existing)
    if (subnet := facts.vpc.subnets.get(subnet_id)) is None:
        fix = "Run `cdktf deploy '*'` to create it again." if is_our_vpc else _other_subnets_fix(facts)
        yield Fault("One of the control plane's subnets was deleted.", [f"{subnet_id} doesn't exist"], fix)
    elif (free := subnet["AvailableIpAddressCount"]) < _ADDRESSES:
        fix = "Delete the network interfaces that you no longer need in that subnet."
        yield Fault(
            f"The control plane needs {_ADDRESSES} free IP addresses in each of its subnets.",
            [f"{subnet_id} has {free}"],
            fix if is_our_vpc else f"{fix}\n{_other_subnets_fix(facts, 'Or give')}",
        )


def _other_subnets_fix(facts: Facts, start: str = "Give") -> str:
    advice = f"{start} the control plane other subnets in the same zones"
    if facts.built:
        return f"{advice}: set network.existing.intra_subnets, and deploy."
    options = {"name": facts.name, "resources_vpc_config": "subnetIds=SUBNET,SUBNET"}
    return f"{advice} with: {aws_command(facts, 'eks update-cluster-config', **options)}."


def checks(_: Goal) -> list[Check]:
    return [
        STATUS,
        Check("cluster-idle", "no update of the cluster is running", lambda facts: [facts.name], _judge_idle),
        Check(
            "free-addresses",
            f"each subnet of the control plane has at least {_ADDRESSES} free IP addresses",
            lambda facts: facts.cluster["resourcesVpcConfig"]["subnetIds"],
            _judge_subnet,
        ),
    ]
