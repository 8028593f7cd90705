"""Changes to the reference configuration, each with the exact kinds of risk that it has."""

from tests.support.config_files import public_line

SYSTEM, CLASS, POOL = "node_groups.system", "karpenter.node_classes.default", "karpenter.node_pools.default"
BASE = {"cluster": {"version": "1.35"}}
"""Laid over the reference file first, to leave room for an upgrade."""


def at(path, value):
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


ONE_OF_EACH_KIND = {
    "harmless": (at(f"{POOL}.limits.cpu", 200), set()),
    "ssh-key": (at("access.ssh.keys", [public_line()]), {"node-roll", "karpenter-drift"}),
    "instance-type": (at(f"{SYSTEM}.instance_types", ["m6i.large"]), {"node-group-replacement"}),
    "pool-removed": (at("karpenter.node_pools", {}), {"capacity-loss"}),
    "role-removed": (at("auth.roles", []), {"access-loss"}),
    "api-opened": (at("cluster.public_access_cidrs", ["0.0.0.0/0"]), {"exposure"}),
    "retention": (at("cluster.log_retention_days", 7), {"data-loss"}),
    "auth-step": (at("auth.mode", "api"), {"irreversible"}),
    "karpenter-off": (at("karpenter", False), {"will-fail", "capacity-loss"}),
    "bounds": (at(SYSTEM, {"min_size": 3, "desired_size": 3}), {"will-fail"}),
    "service-range": (
        at("cluster.service_cidr", "172.21.0.0/16"),
        {"cluster-replacement", "node-roll", "karpenter-drift"},
    ),
    "nat": (at("network.nat", "per_zone"), {"network-replacement"}),
}

MORE = {
    "group-label": (at(f"{SYSTEM}.labels.team", "a"), set()),
    "wider-pool": (at(f"{POOL}.architectures", ["x86_64", "arm64"]), set()),
    "new-admin": (
        at("auth.admins", [f"arn:aws:iam::123456789012:role/{n}" for n in ("platform-admin", "b")]),
        set(),
    ),
    "private-ssh": (at("access.ssh.from_cidrs", ["10.9.0.0/16"]), set()),
    "disk": (at(f"{SYSTEM}.disk_gib", 80), {"node-roll"}),
    "tags": (at("tags.team", "a"), {"node-roll", "karpenter-drift"}),
    "narrower-pool": (at(f"{POOL}.capacity_types", ["spot"]), {"karpenter-drift"}),
    "class-ami": (at(f"{CLASS}.ami_version", "v20260923"), {"karpenter-drift"}),
    "self-managed": (at(f"{SYSTEM}.type", "self_managed"), {"node-group-replacement"}),
    "group-renamed": (at("node_groups", {"system": ..., "core": {}}), {"capacity-loss"}),
    "ssm-off": (at("access.ssm", False), {"access-loss"}),
    "api-closed": (at("cluster.public_access_cidrs", []), {"access-loss"}),
    "public-ssh": (at("access.ssh.from_cidrs", ["0.0.0.0/0"]), {"exposure"}),
    "upgrade": (at("cluster.version", "1.36"), {"irreversible", "node-roll", "karpenter-drift"}),
    "skipped-minor": (
        {"cluster": {"version": "1.37"}, **at(f"{CLASS}.ami_version", "v20260923")},
        {"will-fail", "node-roll", "karpenter-drift"},
    ),
    "auth-backwards": (at("auth.mode", "config_map"), {"will-fail"}),
    "zone-added": (
        at("network.zones", ["us-east-1a", "us-east-1b", "us-east-1c"]),
        {"will-fail", "node-group-replacement"},
    ),
    "vpc-range": (
        at("network.cidr", "10.1.0.0/16"),
        {"network-replacement", "node-group-replacement", "karpenter-drift"},
    ),
}
