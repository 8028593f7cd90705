"""The daemon's stand-in nodes."""

import base64
import threading
from collections.abc import Mapping
from typing import Any

from eksmith.errors import UserError
from eksmith.sandbox.aws.call import STATE_LOCK
from eksmith.sandbox.aws.ec2.instances import CONSOLES
from eksmith.sandbox.aws.eks.store import CLUSTERS, Cluster
from eksmith.sandbox.aws.reachability import role_of
from eksmith.sandbox.folder import SandboxFolder
from eksmith.sandbox.kubernetes.control_planes import LocalControlPlanes
from eksmith.sandbox.node import joining, launch
from eksmith.sandbox.node.machine import Machine
from eksmith.sandbox.node.records import StandInNode
from eksmith.sandbox.node.user_data import BootPlan, plan_boot

_DEFAULT_USER = "ec2-user"


class NodeManager:
    def __init__(self, folder: SandboxFolder, control_planes: LocalControlPlanes) -> None:
        self._folder, self._control_planes = folder, control_planes
        self._machines: dict[str, Machine] = {}
        self._booting = threading.Lock()

    def start(
        self,
        *,
        cluster_name: str,
        region: str,
        group: str | None,
        pool: str | None,
        join: bool,
        login_users: Mapping[str, str],
    ) -> StandInNode:
        """`login_users` are those of the groups, or for a pool those of the node classes."""
        cluster = _find_cluster(cluster_name, region)
        api = self._control_planes.client(cluster.arn)
        sources = self._read_pool(cluster, pool) if pool else None
        with STATE_LOCK:
            wanted = (
                launch.from_pool(cluster, *sources) if sources else launch.from_group(cluster, group or "")
            )
            instance = launch.run(cluster, wanted)
            role = role_of(instance)
        source = sources[1]["metadata"]["name"] if sources else group or ""
        machine = self.machine(instance, login_users.get(source, _DEFAULT_USER))

        name = instance.private_dns_name
        problem = joining.refusal(cluster, api, instance, role) if join else "it was started not to join"
        if problem is None:
            joining.register(cluster, api, instance, wanted)
        outcome = f"Unable to register node {name}: {problem}" if problem else f"Registered node {name}"
        machine.write_journal("kubelet", outcome)
        for unit in ("nodeadm-config", "nodeadm-run"):
            machine.write_journal(unit, "nodeadm doesn't run on a stand-in node")
        return StandInNode(
            instance_id=instance.id,
            name=name,
            private_ip=instance.private_ip,
            zone=instance.availability_zone,
            kind=wanted.kind,
            group=pool or group or "",
            login_user=machine.plan.user,
            joined=problem is None,
            kubelet_log=outcome,
            disk=str(machine.container.disk),
        )

    def machine(self, instance: Any, user: str = _DEFAULT_USER) -> Machine:
        """Any other instance, such as the relay host, boots when someone first logs in to it."""
        if instance.id in self._machines:
            return self._machines[instance.id]
        with self._booting:
            if instance.id not in self._machines:
                name, log = instance.private_dns_name, self._folder.logs / f"sshd-{instance.id}.log"
                machine = Machine(
                    self._folder.nodes / instance.id, log, instance.id, name, _boot_plan(instance, user)
                )
                CONSOLES[instance.id] = f"Booting {name}, a stand-in node.\n{machine.boot()}"
                self._machines[instance.id] = machine
            return self._machines[instance.id]

    def _read_pool(self, cluster: Cluster, name: str) -> tuple[Any, Any]:
        api = self._control_planes.client(cluster.arn)
        remedy = "Deploy the node-classes stack first."
        pools = api.items("/apis/karpenter.sh/v1/nodepools")
        pool = next((each for each in pools if each["metadata"]["name"] == name), None)
        if pool is None:
            raise UserError(f"The sandbox's {cluster.name} has no NodePool {name!r}. {remedy}")
        class_name = pool["spec"]["template"]["spec"]["nodeClassRef"]["name"]
        node_class = api.find(f"/apis/karpenter.k8s.aws/v1/ec2nodeclasses/{class_name}")
        if node_class is None:
            raise UserError(f"The sandbox's {cluster.name} has no EC2NodeClass {class_name!r}. {remedy}")
        return pool, node_class


def _find_cluster(name: str, region: str) -> Cluster:
    for cluster in list(CLUSTERS.values()):
        if (cluster.name, cluster.arn.split(":")[3]) == (name, region):
            return cluster
    raise UserError(f"The sandbox has no cluster {name}. Deploy it: eksmith sandbox run -- cdktf deploy '*'")


def _boot_plan(instance: Any, user: str) -> BootPlan:
    ec2 = instance.ec2_backend
    image, key_pair = ec2.amis.get(instance.image_id), ec2.key_pairs.get(instance.key_name)
    user_data = base64.b64decode(str(instance.user_data or "")).decode(errors="replace")
    return plan_boot(
        user_data, image.name if image else "", user, [key_pair.material_public.decode()] if key_pair else []
    )
