"""Karpenter's controller: its role, its queue and its two charts."""

from collections.abc import Iterator, Sequence

from constructs import Construct

from constructs_lib.catalog.karpenter import CRD_CHART, ENTRY, follows_zonal_shifts
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.cluster.workload_role import WorkloadRole
from constructs_lib.config.karpenter import KarpenterConfig, NodeClassConfig
from constructs_lib.config.values import Values, value_at
from constructs_lib.config.workloads import WorkloadRoleConfig
from constructs_lib.karpenter.interruptions import InterruptionQueue
from constructs_lib.node_os.disks import own_keys
from constructs_lib.policies.karpenter import controller_statements
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.helm import install_chart


class Karpenter(BaseConstruct):
    """Karpenter's controller, with its IAM role, interruption queue and CRDs. Add `NodeClass` and `NodePool`
    too.

    The stack needs `helm_provider`. The cluster needs the Pod Identity agent, and two nodes that Karpenter
    doesn't manage.

    Args:
        node_role_arn: The ARN of the role that Karpenter gives to its nodes.
        config: The settings of `karpenter`.
        class_role_arns: The ARNs of other roles that it may give to nodes, for node classes with their own
            role.
        isolated: Whether the VPC has no route to the internet.
        disk_kms_key: The ARN of the KMS key of the nodes' disks, which the controller must be allowed to use.
        keep_crds: Whether the CRDs stay when Karpenter is removed. Set it with EKS Auto Mode, whose own nodes
            are NodeClaims too.

    Attributes:
        release: The controller's `helm_release`.
        crds: The `helm_release` of the CRDs.
        role: The controller's `WorkloadRole`.
        interruptions: The construct with the SQS `queue` and its EventBridge rules.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        node_role_arn: str,
        config: KarpenterConfig | None = None,
        class_role_arns: Sequence[str] = (),
        isolated: bool = False,
        disk_kms_key: str | None = None,
        keep_crds: bool = False,
        permissions_boundary: str | None = None,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        after = dependables(self, depends_on)
        config = config or KarpenterConfig()
        self._check(config, ("karpenter",), except_for="karpenter-no-pools")
        if config.existing:
            raise ValueError(
                f"{self.node.path}: karpenter.existing is set, but this construct installs Karpenter."
                " Remove it, and use only NodeClass and NodePool"
            )
        for key, construct in (("node_classes", "NodeClass"), ("node_pools", "NodePool")):
            if key in config.model_fields_set and getattr(config, key):
                fix = f"give each to a {construct}, and remove them here"
                self._warn_unused(
                    ("karpenter", key), "the Karpenter construct installs only the controller", fix
                )
        self.interruptions = InterruptionQueue(self, "interruptions", cluster=cluster)
        # terraform-aws-eks and eksctl may have given kube-system/karpenter a role without installing anything.
        account = ENTRY.name if cluster.resource_prefix == cluster.name else f"eksmith-{ENTRY.name}"
        self.role = WorkloadRole(
            self,
            "controller",
            cluster=cluster,
            name=ENTRY.name,
            config=WorkloadRoleConfig(namespace=ENTRY.namespace, service_account=account),
            statements=controller_statements(
                partition=cluster.partition,
                region=cluster.region,
                cluster_name=cluster.name,
                cluster_arn=cluster.arn,
                node_role_arn=node_role_arn,
                class_role_arns=class_role_arns,
                queue_arn=self.interruptions.queue.arn,
                disk_kms_key=disk_kms_key,
                class_keys=[key for each in config.classes.values() for key in _disk_keys(each)],
                ami_parameters=[name for each in config.classes.values() for name in _ami_parameters(each)],
                zonal_shift=follows_zonal_shifts(config),
                create_spot_role=config.create_spot_service_linked_role,
            ),
            permissions_boundary=permissions_boundary,
        )
        self.crds = install_chart(
            self,
            "crds",
            chart=CRD_CHART,
            repository=config.chart_repository,
            version=config.version,
            values=[{"additionalAnnotations": {"helm.sh/resource-policy": "keep"}}] if keep_crds else (),
            depends_on=after,
        )
        values: Values = {
            "serviceAccount": {"name": account},
            "settings": {
                "clusterEndpoint": cluster.endpoint,
                "interruptionQueue": self.interruptions.queue.name,
                "isolatedVPC": isolated,
            },
        }
        self.release = install_chart(
            self,
            "controller_chart",
            chart=ENTRY.name,
            repository=config.chart_repository,
            version=config.version,
            values=[
                *ENTRY.values_for(cluster.name, cluster.region),
                values,
                _without_digest(config.values),
                config.values,
                _with_region(config.values, cluster.region),
            ],
            secret_values=config.secret_values,
            depends_on=[self.crds, *self.role.in_effect()],
        )


def _disk_keys(node_class: NodeClassConfig) -> Iterator[str]:
    yield from (key for _, key in own_keys(node_class))
    # A policy can name a key only by its ARN.
    in_spec = _in_spec(node_class, "blockDeviceMappings", "ebs", "kmsKeyID")
    yield from (key for key in in_spec if ":key/" in key)


def _ami_parameters(node_class: NodeClassConfig) -> Iterator[str]:
    if node_class.ami and node_class.ami.ssm_parameter:
        yield node_class.ami.ssm_parameter
    yield from _in_spec(node_class, "amiSelectorTerms", "ssmParameter")


def _in_spec(node_class: NodeClassConfig, field: str, *path: str) -> Iterator[str]:
    """The text at `path` in each item of a list in `spec`."""
    items = node_class.spec.get(field)
    for item in items if isinstance(items, list) else ():
        if isinstance(value := value_at(item, path), str):
            yield value


def _without_digest(own: Values) -> Values:
    """The chart's digest would overrule another tag, and a mirror filled by `docker push` may not have it."""
    controller = own.get("controller")
    image = controller.get("image") if isinstance(controller, dict) else None
    is_moved = isinstance(image, dict) and ("repository" in image or "tag" in image)
    return {"controller": {"image": {"digest": ""}}} if is_moved else {}


def _with_region(own: Values, region: str) -> Values:
    """Pods can't ask the metadata service for the region. Helm replaces lists, so this keeps the user's."""
    controller = own.get("controller")
    variables = controller.get("env") if isinstance(controller, dict) else None
    variables = list(variables) if isinstance(variables, list) else []
    if not any(isinstance(each, dict) and each.get("name") == "AWS_REGION" for each in variables):
        variables.append({"name": "AWS_REGION", "value": region})
    return {"controller": {"env": variables}}
