"""The launch template of a node group, managed or not. Each new version rolls the group's nodes."""

from collections.abc import Mapping, Sequence

from cdktf_cdktf_provider_aws.data_aws_key_pair import DataAwsKeyPair
from cdktf_cdktf_provider_aws.data_aws_ssm_parameter import DataAwsSsmParameter
from cdktf_cdktf_provider_aws.launch_template import (
    LaunchTemplate,
    LaunchTemplateIamInstanceProfile,
    LaunchTemplateMetadataOptions,
    LaunchTemplateMonitoring,
    LaunchTemplateTagSpecifications,
)
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.access import SshConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.names import GROUP_TAG, fit
from constructs_lib.node_os import Join, os_of
from constructs_lib.node_os.machines import ami_hardware_of, ami_release_of
from constructs_lib.nodes.ami_search import group_ami
from constructs_lib.nodes.block_devices import template_devices
from constructs_lib.nodes.custom_ami import check_custom_ami
from constructs_lib.nodes.disk_key import grant_own_keys
from constructs_lib.nodes.machine import instance_tags, user_data_of
from constructs_lib.nodes.placement import place_group
from constructs_lib.terraform.conditions import must_hold, refuse_unless
from constructs_lib.terraform.text import encode_base64, expression, literal, literal_map, optional_literal


def node_launch_template(
    scope: Construct,
    *,
    cluster: ClusterRef,
    name: str,
    config: NodeGroupConfig,
    security_group_ids: Sequence[str],
    ssh: SshConfig,
    tags: Mapping[str, str],
    disk_kms_key: str | None,
    instance_profile: str | None = None,
) -> LaunchTemplate:
    hardware = ami_hardware_of(config)
    image_id = group_ami(scope, config, config.ami, hardware.architecture) if config.ami else config.ami_id
    if image_id is None and config.joins_by_itself:
        kubernetes = config.version or cluster.version
        parameter = os_of(config).image_id_parameter(hardware, kubernetes, ami_release_of(config))
        image_id = DataAwsSsmParameter(scope, "image", name=parameter).insecure_value
    join = _join(cluster, config) if config.joins_by_itself else None
    user_data = user_data_of(scope, config, ssh, join=join)
    all_tags = literal_map(
        instance_tags(cluster.name, {"Name": f"{cluster.name}-{name}"}, tags, config.tags, {GROUP_TAG: name})
    )
    template = LaunchTemplate(
        scope,
        "template",
        name_prefix=fit(f"{cluster.name}-{name}", 90) + "-",
        update_default_version=True,
        image_id=image_id,
        key_name=_key_name(scope, config, ssh),
        user_data=encode_base64(scope, user_data) or None,
        # Once a template names any group, EKS no longer adds its own.
        vpc_security_group_ids=[cluster.security_group_id, *security_group_ids],
        iam_instance_profile=LaunchTemplateIamInstanceProfile(name=instance_profile)
        if instance_profile
        else None,
        metadata_options=LaunchTemplateMetadataOptions(
            http_endpoint="enabled",
            http_protocol_ipv6="enabled" if cluster.ip_family == "ipv6" else None,
            http_tokens=config.metadata.tokens,
            http_put_response_hop_limit=config.metadata.hop_limit,
        ),
        monitoring=LaunchTemplateMonitoring(enabled=True) if config.detailed_monitoring else None,
        block_device_mappings=template_devices(config, disk_kms_key),
        depends_on=[*grant_own_keys(scope, cluster=cluster, name=name, group=config)] or None,
        tag_specifications=[
            LaunchTemplateTagSpecifications(resource_type=kind, tags=all_tags)
            for kind in ("instance", "volume", "network-interface")
        ],
    )
    check_custom_ami(scope, config, hardware.architecture)
    place_group(scope, template, config, owner=f"{cluster.resource_prefix}.group-{name}")
    return template


def _key_name(scope: Construct, config: NodeGroupConfig, ssh: SshConfig) -> str | None:
    """EC2 refuses to launch Windows with an ED25519 key pair, which `access.ssh` may name for the Linux nodes."""
    if not (ssh.key_pair and config.is_windows):
        return optional_literal(ssh.key_pair)
    pair = DataAwsKeyPair(scope, "key_pair", key_name=literal(ssh.key_pair))
    if config.ssh and config.ssh.key_pair:
        message = (
            "Windows nodes can't launch with the key pair ${self.key_name}, because it is an ED25519 key."
            " Set the node group's ssh.key_pair to an RSA key pair."
        )
        pair.lifecycle = refuse_unless(must_hold('self.key_type != "ed25519"', message))
        return pair.key_name
    return expression(f'{pair.key_type} == "ed25519" ? null : {pair.key_name}')


def _join(cluster: ClusterRef, config: NodeGroupConfig) -> Join:
    return Join(
        cluster_name=cluster.name,
        endpoint=cluster.endpoint,
        certificate_authority=cluster.certificate_authority,
        service_cidr=cluster.service_cidr,
        dns_ip=cluster.dns_ip,
        ip_family=cluster.ip_family,
        labels=config.labels,
        taints=config.taints,
    )
