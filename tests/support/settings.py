"""Short ways to write the settings of a rule's case."""

ZONES = ["us-east-1a", "us-east-1b"]
ADMIN = "arn:aws:iam::123456789012:role/admin"


def role(name, account="123456789012"):
    return f"arn:aws:iam::{account}:role/{name}"


def network(**settings):
    return {"network": settings}


def cluster(**settings):
    return {"cluster": settings}


def auth(**settings):
    return {"auth": settings}


def access(**settings):
    return {"access": settings}


def existing_vpc(**settings):
    subnets = {"us-east-1a": "subnet-0000000a", "us-east-1b": "subnet-0000000b"}
    return {"vpc_id": "vpc-00000001", "private_subnets": subnets} | settings


def peer(number=1, **settings):
    ids = {"vpc_id": f"vpc-0000000{number}", "route_table_ids": [f"rtb-0000000{number}"]}
    return ids | {"cidr": f"10.{number}.0.0/16"} | settings


def workload(**settings):
    return {"namespace": "apps", "service_account": "app", "policies": ["ReadOnlyAccess"]} | settings


def workloads(**roles):
    return {"workload_roles": roles}


def crowded_platform(name="atlas", key="a"):
    """A valid platform with one of nearly everything, each under `key`."""
    key_arn = "arn:aws:kms:ap-southeast-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"
    statement = {"actions": ["s3:GetObject"], "resources": ["arn:aws:s3:::bucket/*"]}
    return {
        "name": name,
        "region": "ap-southeast-1",
        "aws": {"allowed_accounts": ["123456789012"], "assume_role": role("deployer")},
        "network": {
            "cidr": "10.0.0.0/16",
            "zones": ["ap-southeast-1a", "ap-southeast-1b"],
            "endpoints": ["logs"],
            "flow_logs": True,
            "peering": {key: peer()},
        },
        "cluster": {
            "public_access_cidrs": ["44.1.2.0/24"],
            "service_cidr": "172.20.0.0/16",
            "version": "1.36",
        },
        "auth": {
            "admins": [ADMIN],
            "creator": ADMIN,
            "masters_role": {"trusted_principals": [ADMIN]},
            "roles": [{"arn": role("dev"), "groups": ["devs"], "access_policies": [{"policy": "view"}]}],
        },
        "nodes": {
            "policies": ["ReadOnlyAccess"],
            "disk_kms_key": key_arn,
            "ingress": {key: {"ports": "80", "from_cidrs": ["10.8.0.0/16"]}},
        },
        "node_groups": {key: {"max_size": 3}, f"{key[:-1]}z": {"type": "self_managed"}},
        "fargate_profiles": {key: {"selectors": [{"namespace": "jobs"}]}},
        "addons": {"aws-ebs-csi-driver": {"role": {"service_account": "ebs", "statements": [statement]}}},
        "workload_roles": {key: workload()},
        "cluster_autoscaler": True,
        "karpenter": {
            "version": "1.14.1",
            "create_spot_service_linked_role": True,
            "node_classes": {key: {}},
        },
        "access": {
            "ssm": {"relay": True},
            "operator_roles": [role("ops")],
            "ssh": {"from_cidrs": ["10.9.0.0/16"]},
        },
    }
