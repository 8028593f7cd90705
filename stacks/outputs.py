"""What each stack exports, whatever the configuration. Later stacks read these and nothing else.

Each output has the value that it takes when its feature is off, or its stack is empty. None is null,
since Terraform drops those. Names are public: add, but never rename or remove.
"""

from collections.abc import Mapping

OutputValue = str | Mapping[str, str]

OUTPUTS: dict[str, dict[str, OutputValue]] = {
    "vpc": {
        "vpc_id": "",
        "vpc_cidr": "",
        "public_subnet_ids": {},
        "private_subnet_ids": {},
        "intra_subnet_ids": {},
        "nat_public_ips": {},
    },
    "cluster": {
        "cluster_name": "",
        "cluster_arn": "",
        "cluster_version": "",
        # Given an empty host, the Kubernetes and Helm providers would dial localhost.
        "cluster_endpoint": "https://cluster-not-deployed.invalid",
        "cluster_certificate_authority": "",
        "cluster_role_arn": "",
        "cluster_security_group_id": "",
        "api_security_group_id": "",
        "node_security_group_id": "",
        "service_cidr": "172.20.0.0/16",
        "oidc_issuer": "",
        "oidc_provider_arn": "",
        "kms_key_arn": "",
        "log_group_name": "",
        "creator_is_admin": "false",
        "node_role_arns": {},
        "node_role_names": {},
        "node_instance_profiles": {},
        "workload_role_arns": {},
        "update_kubeconfig_command": "",
    },
    "auth": {"mode": "", "masters_role_arn": ""},
    "ssm": {"operator_policy_arn": "", "relay_instance_id": "", "transcript_log_group_name": ""},
    "eice": {"endpoint_id": "", "security_group_id": "", "operator_policy_arn": ""},
    "nodes": {
        "node_group_names": {},
        "auto_scaling_group_names": {},
        "launch_template_ids": {},
        "fargate_profile_arns": {},
        "cluster_autoscaler_role_arn": "",
    },
    "karpenter": {"version": "", "controller_role_arn": "", "interruption_queue_name": ""},
    "node-classes": {"node_class_releases": {}, "node_pool_releases": {}},
}
