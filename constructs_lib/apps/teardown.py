"""Steps that run after users' objects are deleted and before a controller is, so that nothing is left in AWS.

A step does nothing when it is created, and nothing ever replaces it. `teardown_script.py` runs only on a destroy, or
from a `removed` block when the step's controller is turned off.
"""

from collections.abc import Sequence

from cdktf import TerraformResource, TerraformStack

from constructs_lib.apps import teardown_script
from constructs_lib.catalog import ADDONS
from constructs_lib.cluster.api_steps import step_provisioner
from constructs_lib.config.identity import Identity
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.names import TEARDOWN_STEP
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.text import literal_json


def teardown_steps(
    stack: TerraformStack, config: PlatformConfig, identity: Identity, *, controllers: Sequence[Dependency]
) -> list[TerraformResource]:
    """Users' objects must depend on the result."""
    steps: list[TerraformResource] = []
    removed: list[object] = []

    def provisioner(action: str, settings: object) -> list[object]:
        return step_provisioner(
            stack,
            teardown_script,
            action,
            cluster_name=config.name,
            region=config.region,
            identity=identity,
            environment={"EKSMITH_TEARDOWN": literal_json(settings)},
            on_destroy=True,
        )

    def add(key: str, action: str, is_on: bool, **settings: object) -> None:
        id = key + TEARDOWN_STEP
        if is_on:
            # Each follows the one before, so a destroy deletes Ingresses before it waits for their records.
            earlier = dependables(stack, steps[-1:] or controllers)
            step = TerraformResource(stack, id, terraform_resource_type="terraform_data", depends_on=earlier)
            step.add_override("provisioner", provisioner(action, settings))
            steps.append(step)
        else:
            run = provisioner(action, settings)
            removed.append(
                {"from": f"terraform_data.{id}", "lifecycle": {"destroy": True}, "provisioner": run}
            )

    # On a cluster that stays, an Ingress or a claim may be the owner's, so a destroy deletes none.
    clears = not config.cluster.existing
    # A provisioner that runs on a destroy may refer to no other block, so tokens are left out.
    dns = config.controllers.external_dns
    owner = str(dns.values.get("txtOwnerId", config.name))
    if dns.enabled and dns.values.get("policy", "sync") == "sync" and not is_token(owner):
        zones = sorted({zone for zone in dns.hosted_zones if not is_token(zone)})
        add("external_dns", "records", True, owner=owner, zones=zones)
    for driver in (entry.driver for entry in ADDONS.values() if entry.driver):
        storage = driver.config_in(config)
        deletes = (
            storage.enabled and storage.reclaim_policy == "Delete" and not is_token(storage.storage_class)
        )
        classes = [storage.storage_class] if deletes and clears else []
        add(driver.key, "volumes", storage.enabled, driver=driver.provisioner, classes=classes)
    balancer = config.controllers.load_balancer
    add("load_balancer", "load-balancers", balancer.enabled, destroy=balancer.enabled and clears)
    if removed:
        stack.add_override("removed", removed)
    return steps
