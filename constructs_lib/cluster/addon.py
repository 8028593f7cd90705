"""An EKS add-on."""

from collections.abc import Sequence

from cdktf import IResolvable
from cdktf_cdktf_provider_aws.eks_addon import EksAddon, EksAddonPodIdentityAssociation
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.values import Values, nested, overlay
from constructs_lib.config.workloads import STANDARD_ADDONS, AddonConfig
from constructs_lib.names import role_name
from constructs_lib.policies.document import configured, trust_pod_identity
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.role import Role
from constructs_lib.terraform.secrets import read_secrets
from constructs_lib.terraform.text import expression, literal_json, literal_map, term


class Addon(BaseConstruct):
    """An EKS add-on, with an IAM role if `config.role` asks for one.

    Args:
        name: The add-on's name in EKS, such as `vpc-cni`.
        config: The settings of one item of `addons`.
        default_values: Configuration values to start from. A top-level key in `config.values` replaces the
            same key here.

    Attributes:
        addon: The `aws_eks_addon`.
        role: The `Role` of the add-on's pods, or None.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        name: str,
        config: AddonConfig | None = None,
        default_values: Values | None = None,
        permissions_boundary: str | None = None,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        after = dependables(self, depends_on)
        config = config or AddonConfig()
        self._check(config, ("addons", name))
        if not config.default_role:
            message = "only a Platform gives an add-on a default role"
            self._warn_unused(("addons", name, "default_role"), message, "remove it")
        self.role: Role | None = None
        associations = []
        if config.role:
            self.role = Role(
                self,
                "role",
                name=role_name(cluster.resource_prefix, f"addon-{name}"),
                partition=cluster.partition,
                trust=trust_pod_identity(),
                policies=config.role.policies,
                statements=[configured(statement) for statement in config.role.statements],
                permissions_boundary=permissions_boundary,
            )
            after += self.role.permissions
            associations.append(
                EksAddonPodIdentityAssociation(
                    role_arn=self.role.arn, service_account=config.role.service_account
                )
            )
        values = (default_values or {}) | config.values
        secrets = {
            key: expression(f"jsonencode({term(s)})")
            for key, s in read_secrets(self, config.secret_values).items()
        }
        for key, secret in secrets.items():
            values = overlay(values, nested(key, secret))
        text = literal_json(values)
        for secret in secrets.values():
            text = text.replace(f'"{secret}"', secret)  # jsonencode brings the quotes
        # Given no values, the provider keeps the old ones; but some add-ons take none, not even `{}`.
        takes_values = values or name in STANDARD_ADDONS or "values" in config.model_fields_set
        self.addon = EksAddon(
            self,
            "Default",
            cluster_name=cluster.id,
            addon_name=name,
            addon_version=config.version,
            configuration_values=text if takes_values else None,
            pod_identity_association=associations or None,
            preserve=config.preserve or None,
            tags=literal_map(config.tags) or None,
            resolve_conflicts_on_create="OVERWRITE",
            resolve_conflicts_on_update="OVERWRITE",
            depends_on=after,
        )
        # They were added last. A program may add more afterwards.
        self._waits_for_role = (
            (self.addon.depends_on or [])[-len(self.role.permissions) :] if self.role else []
        )

    def _other_associations(self) -> list[EksAddonPodIdentityAssociation] | IResolvable:
        """Those that a program put on the add-on, beside the association of `role` or in its place."""
        given = self.addon.pod_identity_association_input or []
        if not isinstance(given, list):
            return given
        return [each for each in given if not self.role or each.role_arn != self.role.arn]

    def _remove_role(self) -> None:
        """For a default role, when code gives the service account another afterwards."""
        if self.role:
            after = self.addon.depends_on or []
            self.addon.depends_on = [each for each in after if each not in self._waits_for_role]
            if others := self._other_associations():
                self.addon.put_pod_identity_association(others)
            else:
                self.addon.reset_pod_identity_association()
            self.node.try_remove_child("role")
            self.role = None
