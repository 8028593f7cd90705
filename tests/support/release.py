"""The last release, taken from the repository's history, and what today's output may add to its output."""

import subprocess
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from tests.support.repository import REPOSITORY

RELEASE = "4792efc5c803f57338d3ef3c2135caf106e65efd"


@dataclass(frozen=True, kw_only=True)
class Addition:
    """Something that the release's output lacks. `*` in the first two stands for any text."""

    stack: str
    """As in `*-cluster`."""
    path: str
    """In the stack's JSON, as in `resource.aws_iam_role.apps` or `output.pod_subnet_ids`. Empty for a whole stack."""
    reason: str
    """Why it replaces nothing and rolls no node."""
    in_place: bool = False
    """It also admits another value for an argument that the release set, or none."""

    def admits(self, stack, path):
        return fnmatchcase(stack, self.stack) and fnmatchcase(path, self.path)

    def explains(self, stack, address):
        """Whether it is, or is part of, what a plan lists under this address."""
        name = address.partition("[")[0]
        block = name if name.startswith(("output.", "data.")) else f"resource.{name}"
        own_block = ".".join(self.path.split(".")[: block.count(".") + 1])
        return fnmatchcase(stack, self.stack) and fnmatchcase(block, own_block)


_GUARD = "The state guard only reads, and either stops a plan or leaves it as it was."
_LEFTOVER_LOGS = "It only imports a log group that the state lacks."

_KEEPS_CONTROLLER = "A provisioner that runs only when the controller is removed. It is in no plan or state."
_RESTORES_OBJECTS = (
    "It only reads, and plans a step only for a pool or class that was deleted or edited by hand."
)

ADDITIONS = [
    Addition(
        stack="*-cluster",
        path="data.aws_caller_identity.fargate_node_account",
        reason="It only reads the account's id.",
    ),
    Addition(
        stack="*-cluster",
        path="resource.aws_iam_role.fargate_node.assume_role_policy",
        reason="IAM updates a trust policy in place. It had `*` for the account, and now has the cluster's own.",
        in_place=True,
    ),
    Addition(
        stack="*",
        path="resource.aws_iam_policy.*operator*.policy",
        reason="IAM adds a version of the policy, which allows the reads that doctor and upgrade now make.",
        in_place=True,
    ),
    *(
        Addition(
            stack=f"{example}/*-karpenter",
            path=path,
            reason="The same chart in private ECR, now with credentials. Helm upgrades in place, to the same objects.",
            in_place=True,
        )
        for example in ("china", "govcloud")
        for path in (
            "files.*eksmith_helm_plugins*",
            "provider.helm*plugins_path",
            "resource.helm_release.karpenter_*.chart",
            "resource.helm_release.karpenter_*.repository",
        )
    ),
    *(
        Addition(stack="*-karpenter", path=path, reason=_KEEPS_CONTROLLER)
        for path in (
            "resource.helm_release.karpenter_controller_chart.provisioner",
            "removed",
            "files.*_step*",
        )
    ),
    *(
        Addition(stack="*-node-classes", path=path, reason=_RESTORES_OBJECTS)
        for path in (
            "check*",
            "data.aws_*",
            "data.kubernetes_resources.*",
            "files.*_step*",
            "locals*",
            "resource.kubernetes_secret_v1.restore_object",
        )
    ),
    Addition(stack="*-cluster", path="data.aws_cloudwatch_log_group*", reason=_LEFTOVER_LOGS),
    Addition(
        stack="*-nodes",
        path="data.aws_ami*",
        reason="It only reads a custom AMI, and stops a plan whose nodes could never join.",
    ),
    Addition(stack="*-cluster", path="import", reason=_LEFTOVER_LOGS),
    Addition(
        stack="*-nodes",
        path="resource.aws_eks_node_group.*.timeouts",
        reason="It is only how long Terraform waits, and no change to a group.",
    ),
    Addition(
        stack="*-bootstrap",
        path="resource.aws_iam_role_policy.plan_inline*.policy",
        reason="IAM updates the plan role's policy in place. It may now also read add-on versions and prices.",
        in_place=True,
    ),
    Addition(
        stack="*-vpc",
        path="data.aws_ssm_parameters_by_path.apps_in_use",
        reason="It only reads, and stops a plan only once an apps stack has been deployed.",
    ),
    *(
        Addition(
            stack=stack, path=path, reason="An output, which is empty without a pod range, and its default."
        )
        for stack, path in (
            ("*-vpc", "output.pod_subnet_ids"),
            ("*", "data.terraform_remote_state.*.defaults.pod_subnet_ids"),
        )
    ),
    *(
        Addition(
            stack="*",
            path=path,
            reason="The script's path has a hash of its text. Only provisioners name it, and no plan has them.",
            in_place=True,
        )
        for path in (
            "files.*/api_step_script.py",
            "resource.terraform_data.*api_ready.provisioner.0.local-exec.interpreter.1",
            "resource.terraform_data.*aws_auth_keep.provisioner.0.local-exec.interpreter.1",
        )
    ),
    Addition(stack="*", path="data.*.state_guard*", reason=_GUARD),
    Addition(stack="*-vpc", path="resource.aws_vpc.vpc.lifecycle*", reason=_GUARD),
    Addition(stack="*-cluster", path="resource.aws_iam_role.cluster_role.lifecycle", reason=_GUARD),
]


@cache
def _folder():
    return tempfile.TemporaryDirectory(prefix="eksmith-release-")


@cache
def release_source():
    archive = subprocess.run(["git", "-C", REPOSITORY, "archive", RELEASE], capture_output=True)
    assert archive.returncode == 0, (
        f"This clone lacks the release, {RELEASE}. Run `git fetch --unshallow`.\n{archive.stderr.decode()}"
    )
    subprocess.run(["tar", "-x", "-C", _folder().name], input=archive.stdout, check=True)
    # As released, this example's kubelets can't start, and a check now says so. Both sides get it corrected.
    broken = Path(_folder().name, "examples/bottlerocket-arm.yaml")
    broken.write_text(broken.read_text().replace("threshold-percent = 80", "threshold-percent = 90"))
    return Path(_folder().name)


def unexplained(stack_name, plan):
    """What a plan on the release's state does beyond ADDITIONS: each address, and its action."""
    return {
        address: action
        for address, action in plan.items()
        if action not in ("create", "update", "read")
        or not any(each.explains(stack_name, address) for each in ADDITIONS)
    }
