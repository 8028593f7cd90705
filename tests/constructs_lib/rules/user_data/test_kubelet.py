import json

import pytest

from tests.support.node_settings import AMI, group, kubernetes, node_class, taint
from tests.support.rule_cases import Case, merged

HEAD = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
ROLE = "--node-labels=node-role.kubernetes.io/web=1"
SOFT = "--eviction-soft=memory.available<1Gi"
GRACE = "--eviction-soft-grace-period="
PAUSE = "--pod-infra-container-image=pause"


def node_config(*flags, **config):
    return f"{HEAD}spec: {json.dumps({'kubelet': {'flags': flags, 'config': config}})}\n"


def linux(*flags, **config):
    return group(user_data=node_config(*flags, **config))


def rocket(line, machine=group, **more):
    return machine(os="bottlerocket", user_data=f"[settings.kubernetes]\n{line}\n", **more)


def script(arguments):
    return group(os="al2", user_data=f"echo 'export KUBELET_EXTRA_ARGS=\"{arguments}\"' >/etc/profile.d/a.sh")


SECOND = f"{HEAD}---\n{node_config(ROLE)}"
LOW = node_config(imageGCLowThresholdPercent=60)
BY_ID = node_class(user_data=HEAD + "spec: {featureGates: {InstanceIdNodeName: true}}")
THEIR_KARPENTER = {"cluster": {"existing": True}, "karpenter": {"existing": {"node_role": "theirs"}}}
CASES = [
    *(
        Case("kubelet-invalid", wrong, right, says=says)
        for wrong, right, says in (
            (linux(kubeReserved={"memory": "1GB"}), linux(kubeReserved={"memory": "1G"}), "quantity"),
            (linux("--system-reserved=mem=1Gi"), linux("--system-reserved=pid=1000,cpu=.5"), "reserve"),
            (rocket('kube-reserved.memory = "1GB"'), rocket('kube-reserved.memory = "1Gi"'), "quantity"),
            (linux(containerLogMaxSize="10MB"), linux("--container-log-max-size=10Mi"), "quantity"),
            (linux("--eviction-hard=memory.free<5%"), linux("--eviction-hard=pid.available<5%"), "signal"),
            (linux(shutdownGracePeriod="30"), linux(shutdownGracePeriod="1.5m"), "duration"),
            (linux(cpuManagerPolicy="Static"), rocket('cpu-manager-policy = "Static"'), "lower case"),
            (
                rocket('kube-reserved.memory = "1GB"', node_class),
                rocket('kube-reserved.memory = "1GB"', node_class, kubelet={"kube_reserved": {"cpu": "1"}}),
                "quantity",
            ),
            (
                linux(SOFT, f"{GRACE}nodefs.available=1m"),
                linux(SOFT, f"{GRACE}memory.available=1m", f"{GRACE}nodefs.available=1m"),
                "no grace period",
            ),
        )
    ),
    Case(
        "kubelet-flag-unknown",
        linux("--node-label=a=b"),
        linux("--node_labels=a=b", "-v2"),
        says="--node-labels?",
    ),
    Case("kubelet-flag-unknown", linux("--use-max-pods=false"), linux("--container-runtime=remote")),
    Case("user-data-ignored", linux(maxPod=20), linux(kubeReservedCgroup="/a"), says="maxPods?"),
    Case("user-data-invalid", linux(podPidsLimit=1.5), linux(podPidsLimit=1e4)),
    Case("label-reserved", linux(ROLE), linux('--node-labels="node.kubernetes.io/a=1,b="')),
    Case("label-reserved", linux("--node-labels", "a=1,k8s.io/b=1"), linux("--node-labels a=1")),
    Case("label-reserved", rocket('node-labels."k8s.io/a" = "1"'), rocket('node-labels."a.io/a" = "1"')),
    Case("label-reserved", group(user_data=SECOND, user_data_format="node_config"), group(user_data=SECOND)),
    Case("label-invalid", linux("--node-labels=a=$(hostname)"), linux("--node-labels=a=b")),
    Case("label-invalid", linux("--node-labels=a"), linux("--node-labels=a="), says="has no ="),
    Case(
        "taint-invalid",
        linux("--register-with-taints=a=b:NO_SCHEDULE"),
        linux("--register-with-taints=a:NoExecute"),
    ),
    Case("taint-invalid", linux(registerWithTaints=[{"key": "a"}]), linux(registerWithTaints=[taint("a")])),
    Case("taint-invalid", rocket('node-taints.a = "NoSchedule"'), rocket('node-taints.a = ":NoSchedule"')),
    Case("kubelet-invalid", linux("max-pods=20"), linux("--max-pods", "20")),
    Case("kubelet-invalid", linux("--max-pods=$N"), linux("--max-pods=20")),
    Case(
        "kubelet-invalid",
        rocket("image-gc-high-threshold-percent = 80"),
        rocket("image-gc-high-threshold-percent = '81'"),
    ),
    Case(
        "kubelet-invalid",
        linux("--image-gc-high-threshold=70"),
        linux("--image-gc-high-threshold=70", imageGCLowThresholdPercent=60),
    ),
    Case(
        "kubelet-invalid",
        node_class(user_data=LOW, kubelet={"image_gc_high_threshold_percent": 60}),
        node_class(user_data=LOW, kubelet={"image_gc_high_threshold_percent": 70}),
    ),
    Case(
        "kubelet-invalid",
        linux(evictionSoft={"memory.available": "1Gi"}),
        linux("--eviction-soft-grace-period=memory.available=1m", evictionSoft={"memory.available": "1Gi"}),
    ),
    Case(
        "kubelet-invalid",
        linux(shutdownGracePeriodCriticalPods="90s"),
        linux(shutdownGracePeriodCriticalPods="90s", shutdownGracePeriod="1m30s"),
    ),
    Case("kubelet-invalid", rocket("container-log-max-files = 1"), rocket("container-log-max-files = 2")),
    Case(
        "kubelet-flag-removed", linux("--container-runtime=remote"), linux("--container-runtime-endpoint=x")
    ),
    Case("kubelet-flag-removed", linux(PAUSE) | kubernetes("1.35"), linux(PAUSE) | kubernetes("1.34")),
    Case("user-data-kubelet", group(user_data=node_config(PAUSE), ami_id=AMI), linux(PAUSE)),
    Case("user-data-kubelet", group(user_data=SECOND), linux(ROLE)),
    Case(
        "user-data-kubelet", script(f"--v=2 {ROLE}"), script("--node-labels=a=$(imds id),b=1 --max-pods=$N")
    ),
    Case("user-data-kubelet", script("--network-plugin=cni"), script("--v=2")),
    Case(
        "user-data-overruled",
        group(user_data=node_config("--register-with-taints=a:NoSchedule"), taints=[taint("b")]),
        rocket('node-taints.a = ":NoSchedule"', taints=[taint("b")]),
    ),
    Case(
        "user-data-overruled",
        node_class(user_data=node_config(maxPods=20), kubelet={"max_pods": 30}),
        node_class(user_data=node_config(maxPods=20), kubelet={"max_pods": 20}),
    ),
    Case(
        "user-data-overruled",
        node_class(user_data=node_config(maxPods=20)),
        node_class(user_data=node_config("--max-pods=20")),
        says="set kubelet.max_pods",
    ),
    Case("user-data-overruled", rocket("max-pods = 20", node_class), rocket("max-pods = 20")),
    Case("user-data-invalid", linux(maxPods="20"), node_class(user_data=node_config(maxPods="20"))),
    Case(
        "user-data-node-name",
        BY_ID,
        node_class(user_data=HEAD + "spec: {featureGates: {InstanceIdNodeName: false}}"),
    ),
    Case(
        "user-data-node-name", BY_ID, merged(BY_ID, node_class(spec={"role": "theirs"})), says="hostname_type"
    ),
    Case(
        "user-data-node-name",
        merged(merged(BY_ID, THEIR_KARPENTER), node_class(own_role=True)),
        merged(BY_ID, THEIR_KARPENTER),
    ),
    Case(
        "user-data-node-name",
        rocket('hostname-override-source = "instance-id"'),
        rocket('hostname-override-source = "private-dns-name"'),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
