"""Stops a deploy if the cluster doesn't match the configuration, before later stacks add to it."""

from collections.abc import Iterator, Mapping

from cdktf import Postcondition, TerraformResource

from constructs_lib.catalog import addon_entry, enabled_controllers, enabled_drivers, pod_identity_agent
from constructs_lib.cluster import existing_script
from constructs_lib.cluster.addon import Addon
from constructs_lib.cluster.api_steps import step_provisioner
from constructs_lib.config import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.names import CLUSTER_CHECK
from constructs_lib.rules.addons.accelerators import with_device_plugin
from constructs_lib.rules.iam.pod_identity import pod_identity_methods
from constructs_lib.terraform.conditions import must_hold
from constructs_lib.terraform.dependencies import follow
from constructs_lib.terraform.ids import slug
from constructs_lib.terraform.text import literal, term
from stacks.base import PlatformStack


def cluster_conditions(config: PlatformConfig, vpc_id: str) -> Iterator[Postcondition]:
    """For the cluster's data source."""
    yield must_hold(
        f'contains(["", self.vpc_config[0].vpc_id], {term(vpc_id)})',
        f"The cluster {config.name} is in ${{self.vpc_config[0].vpc_id}}, but the vpc stack uses {vpc_id}."
        " Check `region`, the credentials and network.existing.vpc_id.",
    )
    if "version" in config.cluster.model_fields_set:
        yield must_hold(
            f"self.version == {term(config.cluster.version)}",
            f"cluster.version is {config.cluster.version}, but the cluster {config.name} runs ${{self.version}}."
            " Set cluster.version to ${self.version}. eksmith doesn't upgrade an existing cluster, and the nodes"
            " that it added use the cluster's version.",
        )
    if config.node_groups or config.karpenter.classes or "ip_family" in config.cluster.model_fields_set:
        family = "self.kubernetes_network_config[0].ip_family"
        yield must_hold(
            f"{family} == {term(config.cluster.ip_family)}",
            f"cluster.ip_family is {config.cluster.ip_family}, but the cluster {config.name} uses ${{{family}}}."
            f" Set cluster.ip_family to ${{{family}}}.",
        )


def add_check_steps(stack: PlatformStack, addons: Mapping[str, Addon]) -> None:
    """Adds the checks that no data source can make. Each step runs once, on the deploy that first needs it.

    `addons` are those of this stack, which must wait for their check.
    """
    config, methods = stack.config, pod_identity_methods(stack.config)
    needed = {
        existing_script.require_agent: "pod_identity" in methods
        and pod_identity_agent.ENTRY.name not in config.enabled_addons,
        existing_script.require_oidc_provider: "irsa" in methods,
        existing_script.require_no_karpenter: config.karpenter.is_installed,
        existing_script.require_karpenter: config.karpenter.existing and config.karpenter.classes,
    }
    for check in filter(needed.get, needed):
        _add_step(stack, check.__name__, check.__name__)
    for release in _releases(config):
        id = f"release_{slug(release)}"
        _add_step(stack, id, existing_script.require_no_release.__name__, EKSMITH_RELEASE=release)
    for entry in (*map(addon_entry, config.enabled_addons), *(each for each, _ in enabled_drivers(config))):
        account = entry.permissions.service_account if entry.permissions else entry.service_account
        id, names = f"copy_{slug(entry.name)}", " ".join(filter(None, [entry.name, account]))
        step = _add_step(stack, id, existing_script.require_no_copy.__name__, EKSMITH_ADDON=names)
        if step and entry.name in addons:
            follow(addons[entry.name], [step])
    dns = config.controllers.external_dns
    if dns.enabled and not is_token(owner := str(dns.values.get("txtOwnerId", config.name))):
        action = existing_script.require_own_records.__name__
        _add_step(stack, action, action, EKSMITH_DNS_OWNER=literal(owner))


def _releases(config: PlatformConfig) -> Iterator[str]:
    """The releases of `apps`, as namespace/name. An empty namespace means that a release in any would clash."""
    for entry in enabled_controllers(with_device_plugin(config)):
        if not entry.adds_nodes:
            yield f"{entry.namespace if entry.may_repeat else ''}/{entry.name}"
    yield from (
        f"{each.namespace}/{name}" for name, each in config.charts.items() if not is_token(each.namespace)
    )


def _add_step(stack: PlatformStack, id: str, action: str, **environment: str) -> TerraformResource | None:
    if stack.node.try_find_child(id + CLUSTER_CHECK):  # An app may be synthesized twice.
        return None
    run = step_provisioner(
        stack,
        existing_script,
        action,
        cluster_name=stack.config.name,
        region=stack.config.region,
        identity=stack.identity,
        environment=environment,
    )
    step = TerraformResource(stack, id + CLUSTER_CHECK, terraform_resource_type="terraform_data")
    step.add_override("provisioner", run)
    return step
