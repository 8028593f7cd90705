"""EKS add-ons that need nodes. Most are in the `nodes` stack, and those that need a controller in `apps`."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from cdktf import App, TerraformStack
from cdktf_cdktf_provider_aws.eks_pod_identity_association import EksPodIdentityAssociation

from constructs_lib.catalog import addon_entry
from constructs_lib.catalog.roles import with_default_role
from constructs_lib.cluster.addon import Addon
from constructs_lib.terraform.arguments import arguments_of
from constructs_lib.terraform.dependencies import Dependency
from stacks.base import PlatformStack


def add_addons(stack: PlatformStack, names: Sequence[str], after: Sequence[Dependency]) -> dict[str, Addon]:
    """Each add-on depends on `after`, and on the add-ons among `names` that it needs."""
    config = stack.config
    needs = {name: [each for each in addon_entry(name).needs if each in names] for name in names}
    addons: dict[str, Addon] = {}
    for name in TopologicalSorter(needs).static_order():
        addons[name] = Addon(
            stack,
            f"addon_{name}",
            cluster=stack.cluster_ref,
            name=name,
            config=with_default_role(config, name),
            default_values=addon_entry(name).default_values(config),
            permissions_boundary=config.aws.permissions_boundary,
            depends_on=[*after, *(addons[each].addon for each in needs[name])],
        )
    return addons


def has_role_from_program(stack: PlatformStack, name: str, addon: Addon) -> bool:
    """Whether the program gave the add-on's service account an IAM role by its own resources or arguments."""
    if addon._other_associations():
        return True
    arguments = arguments_of(addon.addon)
    if arguments.get("service_account_role_arn") or len(arguments.get("pod_identity_association") or ()) > 1:
        return True
    entry = addon_entry(name)
    account = (entry.namespace, entry.permissions and entry.permissions.service_account)
    return any(
        (each.namespace_input, each.service_account_input) == account and _is_in_cluster_of(stack, each)
        for each in App.of(stack).node.find_all()
        if isinstance(each, EksPodIdentityAssociation)
    )


def _is_in_cluster_of(stack: PlatformStack, association: EksPodIdentityAssociation) -> bool:
    """The cluster's name may be a token, and the app may have several platforms."""
    owner = TerraformStack.of(association)
    is_same_platform = isinstance(owner, PlatformStack) and owner.config.name == stack.config.name
    return is_same_platform or association.cluster_name_input == stack.config.name
