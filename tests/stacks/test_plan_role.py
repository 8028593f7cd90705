import pytest

from tests.stacks.test_auth import mappings
from tests.support.synth import differences, reference, reference_stacks, synth
from tests.support.terraform import evaluate, validate

PLAN = "arn:aws:iam::123456789012:role/ci/plan"


def planned_by_ci(mode="api_and_config_map"):
    return synth(reference(ci={"plan_role": PLAN}, auth={"mode": mode}))


@pytest.mark.parametrize("mode", ["api", "api_and_config_map"])
def test_its_entry_reads_kube_system_and_has_no_group(mode):
    stack = planned_by_ci(mode)["auth"]
    assert stack.all("aws_eks_access_entry")["auth_role_123456789012_plan"]["kubernetes_groups"] == []
    scopes = {
        each["policy_arn"].rpartition("/")[2]: each["access_scope"]
        for each in stack.all("aws_eks_access_policy_association").values()
        if "_plan." in each["principal_arn"]
    }
    kube_system = {"type": "namespace", "namespaces": ["kube-system"]}
    assert scopes == {"AmazonEKSViewPolicy": kube_system, "AmazonEKSSecretReaderPolicy": kube_system}
    assert not stack.all("kubernetes_role_v1")


def test_without_entries_it_is_bound_to_a_role_that_only_reads(tmp_path):
    stack = planned_by_ci("config_map")["auth"]
    role, binding = stack.one("kubernetes_role_v1"), stack.one("kubernetes_role_binding_v1")
    assert mappings(stack, tmp_path)["role/plan"]["groups"] == [each["name"] for each in binding["subject"]]
    assert binding["role_ref"]["name"] == role["metadata"]["name"]
    assert binding["metadata"]["namespace"] == role["metadata"]["namespace"] == "kube-system"
    assert {verb for rule in role["rule"] for verb in rule["verbs"]} == {"get", "list"}


@pytest.mark.long
def test_it_passes_both_deployer_checks_and_changes_only_the_auth_stack(tmp_path):
    stacks = planned_by_ci()
    assert {kind for kind, _ in differences(reference_stacks(), stacks)} == {"auth"}
    conditions = {
        f"{kind} {name}": stacks[kind]
        .all("aws_caller_identity", "data")["deployer"]["lifecycle"]["postcondition"][0]["condition"]
        .replace("self.arn", f'"arn:aws:sts::123456789012:assumed-role/{name}/GitHubActions"')
        for kind in ("cluster", "auth")
        for name in ("plan", "plan-2")
    }
    assert {key for key, passes in evaluate(tmp_path, conditions).items() if passes} == {
        "cluster plan",
        "auth plan",
    }


@pytest.mark.long
def test_terraform_validates_its_rbac(tmp_path):
    validate(synth(reference(ci={"plan_role": PLAN}, auth={"mode": "config_map"}), tmp_path)["auth"].folder)
