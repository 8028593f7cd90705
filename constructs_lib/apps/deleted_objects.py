"""Makes a deploy recreate the objects of Helm releases that someone deleted by hand.

Terraform can't unpack Helm's list of a release's objects, and reading every kind would slow each plan. So a step
records the objects in ConfigMaps that they own, and Kubernetes drops an owner once it is deleted. One read per
namespace then shows what is missing. docs/plans.md says what is covered.
"""

import json
from collections.abc import Sequence

from cdktf import TerraformResource, TerraformStack
from cdktf_cdktf_provider_helm.release import Release

from constructs_lib.apps import deleted_objects_script
from constructs_lib.apps.deleted_objects_script import INDEX_KEY, LABEL
from constructs_lib.catalog import enabled_controllers
from constructs_lib.catalog.entries import SYSTEM_NAMESPACE
from constructs_lib.cluster.api_steps import step_provisioner
from constructs_lib.cluster.restore_step import (
    READS_OBJECTS,
    SEES_OBJECTS,
    STEP_SECRET,
    add_locals,
    add_restore_step,
    declare_reads,
    objects_in,
)
from constructs_lib.config.identity import Identity
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.names import DELETED_OBJECTS, RECORD_STEP, RECREATE_STEP, RELEASES_UNREADABLE, digest
from constructs_lib.state.in_use import APPS_IN_USE
from constructs_lib.terraform.addresses import address
from constructs_lib.terraform.conditions import warn_unless


def warn_plan_role(stack: TerraformStack, config: PlatformConfig) -> None:
    """Warns that the plan role can't see the releases. An empty stack needs it too: it may be losing its last chart."""
    declare_reads(stack, APPS_IN_USE, cluster_name=config.name, plan_role=config.ci.plan_role)
    if config.ci.plan_role:
        message = f"{RELEASES_UNREADABLE}, so changes made by hand in this stack are unknown. A deploy may undo them."
        warn_unless(stack, "objects", {SEES_OBJECTS: message})


def recreate_deleted_objects(
    stack: TerraformStack,
    releases: Sequence[Release],
    config: PlatformConfig,
    identity: Identity,
    *,
    guard: TerraformResource,
) -> None:
    """Covers `releases`, and the controllers that earlier stacks install. Call `warn_plan_role` first."""
    versions = {
        name: f"${{{address(each)}.metadata.revision}}"
        for each in releases
        if not is_token(name := f"{each.namespace_input or 'default'}/{each.name_input}")
        and each.count is None
        and each.for_each is None
    }
    # Their own stacks must plan nothing new for a file that worked before, so they are covered from here.
    for entry in (entry for entry in enabled_controllers(config) if entry.adds_nodes):
        settings = entry.config_in(config).model_dump_json(include={"version", "values", "chart_repository"})
        versions |= {f"{entry.namespace}/{chart}": digest(settings) for chart in entry.charts}

    stack.add_override("locals.watched_releases", sorted(versions))
    # The provider can't list across namespaces, so the index says which ones to read.
    reads = {
        "object_index": {"count": f"${{{READS_OBJECTS} ? 1 : 0}}", "namespace": SYSTEM_NAMESPACE},
        "object_records": {
            "for_each": f'${{toset([for o in local.recorded_objects : o.record if o.record != "{SYSTEM_NAMESPACE}"])}}',
            "namespace": "${each.key}",
        },
    }
    for name, read in reads.items():
        kind = {"api_version": "v1", "kind": "ConfigMap", "label_selector": LABEL}
        stack.add_override(f"data.kubernetes_resources.{name}", read | kind)
    index = objects_in("object_index")
    records = f"concat({index}, {objects_in('object_records')})"
    add_locals(
        stack,
        {
            "recorded_objects": f'merge([for c in {index} : try(jsondecode(c.data["{INDEX_KEY}"]), {{}})]...)',
            "living_uids": f"flatten([for c in {records} : try([for o in c.metadata.ownerReferences : o.uid], [])])",
            "deleted_objects": "[for name, o in local.recorded_objects : name"
            " if contains(local.watched_releases, o.release) && !contains(local.living_uids, o.uid)]",
        },
    )

    def provisioner(action: str, **environment: str) -> list[object]:
        owner = {
            "name": f"${{{address(guard)}.metadata[0].name}}",
            "uid": f"${{{address(guard)}.metadata[0].uid}}",
        }
        shared = {
            "EKSMITH_RELEASES": "${jsonencode(local.watched_releases)}",
            "EKSMITH_GUARD": json.dumps(owner),
        }
        return step_provisioner(
            stack,
            deleted_objects_script,
            action,
            cluster_name=config.name,
            region=config.region,
            identity=identity,
            environment=shared | environment,
        )

    deleted = "${jsonencode(local.deleted_objects)}"
    add_restore_step(
        stack,
        RECREATE_STEP,
        {DELETED_OBJECTS: deleted},
        count="${length(local.deleted_objects) > 0 ? 1 : 0}",
        provisioner=provisioner("recreate", EKSMITH_DELETED=deleted, **STEP_SECRET),
    )
    # Helm can't install into a namespace that was deleted, so the step comes first.
    for each in releases:
        each.depends_on = list(dict.fromkeys([*(each.depends_on or []), RECREATE_STEP]))
    stack.add_override(
        f"resource.{RECORD_STEP}", {"triggers_replace": versions, "provisioner": provisioner("record")}
    )
