"""Faults to inject into the deployed reference platform. Each undoes itself."""

import base64
import json
from contextlib import contextmanager
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from ruamel.yaml import YAML

from tests.support.sandbox import role_arn

AWS_AUTH = "/api/v1/namespaces/kube-system/configmaps/aws-auth"
CLASS = "/apis/karpenter.k8s.aws/v1/ec2nodeclasses/default"
POOL = "/apis/karpenter.sh/v1/nodepools/default"
CONTROLLER = "/apis/apps/v1/namespaces/kube-system/deployments/karpenter"
REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
EVERYWHERE = [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}]

FAULTS = {}
"""By name: the code that doctor must report, words that it must give as evidence, and the fault."""


def fault(code, words):
    def register(function):
        FAULTS[function.__name__] = (code, words, contextmanager(function))
        return FAULTS[function.__name__][2]

    return register


class Site:
    """A deployed project, with what the faults need to know of it."""

    def __init__(self, project):
        self.project, self.name = project, project.name
        self.ec2, self.eks, self.iam, self.kms = map(project.aws, ("ec2", "eks", "iam", "kms"))
        self.outputs = cache(project.outputs)
        self.api = project.kubernetes()
        self.vpc_id = self.outputs("vpc")["vpc_id"]
        self.cluster_group = self.outputs("cluster")["cluster_security_group_id"]
        self.node_group = self.outputs("cluster")["node_security_group_id"]
        self.karpenter_role = f"{self.name}-karpenter-node"
        self.managed = self.karpenter = None

    def start_nodes(self):
        self.managed = self.project.sandbox.start_node(config=self.project.config, group="system")
        self.karpenter = self.project.sandbox.start_node(config=self.project.config, pool="default")

    def play_karpenter(self):
        """No pod runs in the sandbox, so this writes what a working controller would."""
        labels = {"app": "karpenter"}
        pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
        spec = {"replicas": 2, "selector": {"matchLabels": labels}, "template": pod}
        self.api.request("POST", collection_of(CONTROLLER), {"metadata": {"name": "karpenter"}, "spec": spec})
        self.set_status(CONTROLLER, replicas=2, readyReplicas=2, availableReplicas=2)
        for path in (CLASS, POOL):
            self.set_status(path, conditions=[condition("Ready", "True")])

    def set_status(self, path, **status):
        self.api.request("PATCH", f"{path}/status", {"status": status})

    def instance_of(self, node):
        return self.ec2.describe_instances(InstanceIds=[node.instance_id])["Reservations"][0]["Instances"][0]


def collection_of(path):
    return path.rpartition("/")[0]


def condition(kind, status, message=""):
    return {
        "type": kind,
        "status": status,
        "message": message,
        "reason": kind,
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }


@contextmanager
def patched(site, path, section, **fields):
    target = f"{path}/status" if section == "status" else path
    before = site.api.get(path)[section]
    site.api.request("PATCH", target, {section: fields})
    yield
    site.api.request("PATCH", target, {section: {key: before.get(key) for key in fields}})


@contextmanager
def deleted(site, path):
    before = site.api.get(path)
    site.api.request("DELETE", path)
    yield
    metadata = {key: before["metadata"].get(key) for key in ("name", "labels", "annotations")}
    site.api.request("POST", collection_of(path), before | {"metadata": metadata})
    site.set_status(path, **before["status"])


@contextmanager
def detached(site, role, policy):
    attachment = {"RoleName": role, "PolicyArn": f"arn:aws:iam::aws:policy/{policy}"}
    site.iam.detach_role_policy(**attachment)
    yield
    site.iam.attach_role_policy(**attachment)


@contextmanager
def without_entry(site):
    entry = {"clusterName": site.name, "principalArn": role_arn(site.karpenter_role)}
    site.eks.delete_access_entry(**entry)
    yield entry
    site.eks.create_access_entry(**entry, type="EC2_LINUX")


@contextmanager
def standard_entry(site):
    with without_entry(site) as entry:
        site.eks.create_access_entry(**entry)
        yield entry
        site.eks.delete_access_entry(**entry)


@contextmanager
def without_ingress(site, group_id):
    rules = site.ec2.describe_security_groups(GroupIds=[group_id])["SecurityGroups"][0]["IpPermissions"]
    site.ec2.revoke_security_group_ingress(GroupId=group_id, IpPermissions=rules)
    yield
    site.ec2.authorize_security_group_ingress(GroupId=group_id, IpPermissions=rules)


@contextmanager
def acl_denying(site, *, egress, ports):
    filters = [{"Name": "vpc-id", "Values": [site.vpc_id]}]
    (acl,) = site.ec2.describe_network_acls(Filters=filters)["NetworkAcls"]
    entry = {"NetworkAclId": acl["NetworkAclId"], "RuleNumber": 7, "Egress": egress}
    rule = {"Protocol": "6", "RuleAction": "deny", "CidrBlock": "0.0.0.0/0"}
    site.ec2.create_network_acl_entry(**entry, **rule, PortRange={"From": ports[0], "To": ports[1]})
    yield
    site.ec2.delete_network_acl_entry(**entry)


@contextmanager
def without_default_route(site, subnet_id):
    filters = [{"Name": "association.subnet-id", "Values": [subnet_id]}]
    (table,) = site.ec2.describe_route_tables(Filters=filters)["RouteTables"]
    (route,) = (each for each in table["Routes"] if each.get("DestinationCidrBlock") == "0.0.0.0/0")
    key = {"RouteTableId": table["RouteTableId"], "DestinationCidrBlock": "0.0.0.0/0"}
    site.ec2.delete_route(**key)
    yield
    site.ec2.create_route(
        **key, **{name: route[name] for name in ("NatGatewayId", "GatewayId") if route.get(name)}
    )


@fault("instance-profile", "has no role")
def empty_profile(site):
    link = {"InstanceProfileName": site.karpenter_role, "RoleName": site.karpenter_role}
    site.iam.remove_role_from_instance_profile(**link)
    with karpenter_node_never_joined(site):
        yield
    site.iam.add_role_to_instance_profile(**link)


@fault("instance-profile", "trusts lambda.amazonaws.com")
def role_that_ec2_may_not_assume(site):
    before = json.dumps(site.iam.get_role(RoleName=site.karpenter_role)["Role"]["AssumeRolePolicyDocument"])
    site.iam.update_assume_role_policy(
        RoleName=site.karpenter_role, PolicyDocument=before.replace("ec2.", "lambda.")
    )
    yield
    site.iam.update_assume_role_policy(RoleName=site.karpenter_role, PolicyDocument=before)


@fault("node-policies", "lacks AmazonEKS_CNI_Policy")
def no_cni_policy(site):
    with detached(site, f"{site.name}-managed-node", "AmazonEKS_CNI_Policy"):
        yield


@fault("ssm-policy", "The SSM agent isn't connected")
def no_agent_policy(site):
    with detached(site, site.karpenter_role, "AmazonSSMManagedInstanceCore"):
        yield


@fault("role-mapping", "aws-auth doesn't list")
def unmapped_role(site):
    roles = YAML(typ="safe").load(site.api.get(AWS_AUTH)["data"]["mapRoles"])
    others = json.dumps([each for each in roles if each["rolearn"] != role_arn(site.karpenter_role)])
    with (
        without_entry(site),
        patched(site, AWS_AUTH, "data", mapRoles=others),
        karpenter_node_never_joined(site),
    ):
        yield


@fault("role-mapping", "has the type STANDARD")
def entry_of_the_default_type(site):
    with standard_entry(site):
        yield


@fault("shared-role", "as the cluster's creator would")
def node_role_that_is_the_creators(site):
    policy = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"
    with standard_entry(site) as entry, unapproved_certificate_request(site):
        site.eks.associate_access_policy(**entry, policyArn=policy, accessScope={"type": "cluster"})
        yield


@fault("security-groups", "don't admit the nodes to port 443")
def cluster_group_without_its_rule(site):
    with without_ingress(site, site.cluster_group), karpenter_node_never_joined(site):
        yield


@fault("egress", "let nothing out to port 443 of 0.0.0.0/0")
def egress_to_the_vpc_only(site):
    inside = [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "10.0.0.0/16"}]}]

    def swap(old, new):
        for group in (site.cluster_group, site.node_group):
            site.ec2.revoke_security_group_egress(GroupId=group, IpPermissions=old)
            site.ec2.authorize_security_group_egress(GroupId=group, IpPermissions=new)

    swap(EVERYWHERE, inside)
    yield
    swap(inside, EVERYWHERE)


@fault("routes", "has no route to 0.0.0.0/0")
def no_default_route(site):
    with without_default_route(site, site.instance_of(site.managed)["SubnetId"]):
        yield


@fault("routes", "can't reach the internet")
def nat_gateway_without_a_way_out(site):
    with without_default_route(site, site.ec2.describe_nat_gateways()["NatGateways"][0]["SubnetId"]):
        yield


@fault("network-acls", "outbound rule 7 denies port 443")
def acl_that_denies_https(site):
    with acl_denying(site, egress=True, ports=(443, 443)):
        yield


@fault("network-acls", "inbound rule 7 denies replies")
def acl_that_denies_replies(site):
    with acl_denying(site, egress=False, ports=(1024, 65535)):
        yield


@fault("vpc-dns", "enableDnsHostnames is false")
def no_dns_host_names(site):
    site.ec2.modify_vpc_attribute(VpcId=site.vpc_id, EnableDnsHostnames={"Value": False})
    yield
    site.ec2.modify_vpc_attribute(VpcId=site.vpc_id, EnableDnsHostnames={"Value": True})


@fault("vpc-endpoints", "ssmmessages: the security groups")
def endpoint_that_admits_nobody(site):
    group = site.ec2.create_security_group(GroupName="closed", Description="d", VpcId=site.vpc_id)["GroupId"]
    endpoint = site.ec2.create_vpc_endpoint(
        VpcId=site.vpc_id,
        VpcEndpointType="Interface",
        ServiceName="com.amazonaws.us-east-1.ssmmessages",
        SubnetIds=[site.instance_of(site.managed)["SubnetId"]],
        SecurityGroupIds=[group],
        PrivateDnsEnabled=True,
    )["VpcEndpoint"]
    yield
    site.ec2.delete_vpc_endpoints(VpcEndpointIds=[endpoint["VpcEndpointId"]])
    site.ec2.delete_security_group(GroupId=group)


@fault("api-endpoint", "admits only 203.0.113.0/24")
def private_endpoint_off(site):
    site.eks.update_cluster_config(name=site.name, resourcesVpcConfig={"endpointPrivateAccess": False})
    yield
    site.eks.update_cluster_config(name=site.name, resourcesVpcConfig={"endpointPrivateAccess": True})


@fault("addons", "Nodes aren't Ready")
def no_cni(site):
    addon = {"clusterName": site.name, "addonName": "vpc-cni"}
    site.eks.delete_addon(**addon)
    with node_not_ready(site):
        yield
    site.eks.create_addon(**addon)


@fault("bootstrap-data", "Karpenter writes user data for Bottlerocket")
def family_that_is_not_the_images(site):
    image = {"id": site.instance_of(site.karpenter)["ImageId"]}
    with patched(site, CLASS, "spec", amiFamily="Bottlerocket", amiSelectorTerms=[image]):
        yield


@fault("bootstrap-data", "only fails on Amazon Linux 2023")
def user_data_for_amazon_linux_2(site):
    model = site.instance_of(site.karpenter)
    (launched,) = site.ec2.run_instances(
        MinCount=1,
        MaxCount=1,
        ImageId=model["ImageId"],
        SubnetId=model["SubnetId"],
        SecurityGroupIds=[site.cluster_group, site.node_group],
        IamInstanceProfile={"Name": site.karpenter_role},
        TagSpecifications=[
            {"ResourceType": "instance", "Tags": [{"Key": "eksmith:cluster", "Value": site.name}]}
        ],
        UserData=f"#!/bin/bash\n/etc/eks/bootstrap.sh {site.name}\n",
    )["Instances"]
    yield
    site.ec2.terminate_instances(InstanceIds=[launched["InstanceId"]])


@fault("spot-role", "lacks AWSServiceRoleForEC2Spot")
def no_spot_role(site):
    site.iam.delete_service_linked_role(RoleName="AWSServiceRoleForEC2Spot")
    yield
    site.iam.create_service_linked_role(AWSServiceName="spot.amazonaws.com")


@fault("disk-key", "names AWSServiceRoleForAutoScaling")
def default_disk_key_of_the_accounts_own(site):
    site.ec2.modify_ebs_default_kms_key_id(KmsKeyId=site.kms.create_key()["KeyMetadata"]["Arn"])
    yield
    site.ec2.reset_ebs_default_kms_key_id()


@fault("eice-rule", "no rule of")
def no_rule_for_port_22(site):
    with without_ingress(site, site.node_group):
        yield


@fault("eice-endpoint", "has none")
def no_connect_endpoint(site):
    (endpoint,) = site.ec2.describe_instance_connect_endpoints()["InstanceConnectEndpoints"]
    site.ec2.delete_instance_connect_endpoint(InstanceConnectEndpointId=endpoint["InstanceConnectEndpointId"])
    yield
    site.ec2.create_instance_connect_endpoint(
        SubnetId=endpoint["SubnetId"], SecurityGroupIds=endpoint["SecurityGroupIds"]
    )


@fault("instance-state", "is stopped")
def stopped_instance(site):
    site.ec2.stop_instances(InstanceIds=[site.managed.instance_id])
    yield
    site.ec2.start_instances(InstanceIds=[site.managed.instance_id])


@fault("node-joined", "EC2NodeClass default")
def karpenter_node_never_joined(site):
    with deleted(site, f"/api/v1/nodes/{site.karpenter.name}"):
        yield


@fault("node-ready", "cni plugin not initialized")
def node_not_ready(site):
    not_ready = [condition("Ready", "False", "cni plugin not initialized")]
    with patched(site, f"/api/v1/nodes/{site.managed.name}", "status", conditions=not_ready):
        yield


@fault("pending-csrs", "csr-1 was requested by")
def unapproved_certificate_request(site):
    subject = x509.Name.from_rfc4514_string(f"CN=system:node:{site.karpenter.name},O=system:nodes")
    request = x509.CertificateSigningRequestBuilder(subject).sign(
        ec.generate_private_key(ec.SECP256R1()), hashes.SHA256()
    )
    spec = {
        "request": base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode(),
        "signerName": "kubernetes.io/kubelet-serving",
        "usages": ["digital signature", "server auth"],
    }
    site.api.request("POST", REQUESTS, {"metadata": {"name": "csr-1"}, "spec": spec})
    yield
    site.api.request("DELETE", f"{REQUESTS}/csr-1")


@fault("node-groups", "has the group batch")
def group_that_was_never_deployed(site):
    with site.project.editing() as settings:
        settings["node_groups"]["batch"] = {"min_size": 1}
    yield
    with site.project.editing() as settings:
        del settings["node_groups"]["batch"]


@fault("karpenter-controller", "0 of 2 replicas")
def controller_down(site):
    with patched(site, CONTROLLER, "status", readyReplicas=0, availableReplicas=0):
        yield


@fault("node-class", "The NodePool default has no class")
def no_node_class(site):
    with deleted(site, CLASS):
        yield


@fault("node-class", "AMIsReady: no AMI matches")
def node_class_not_ready(site):
    not_ready = condition("Ready", "False")
    with (
        patched(
            site, CLASS, "status", conditions=[condition("AMIsReady", "False", "no AMI matches"), not_ready]
        ),
        patched(site, POOL, "status", conditions=[not_ready]),
    ):
        yield


@fault("node-class-selectors", "another-cluster")
def discovery_tag_of_another_cluster(site):
    terms = [{"tags": {"karpenter.sh/discovery": "another-cluster"}}]
    with patched(site, CLASS, "spec", subnetSelectorTerms=terms), node_class_not_ready(site):
        yield


@fault("node-pool", "The NodePool default is missing")
def no_node_pool(site):
    with deleted(site, POOL):
        yield


@fault("startup-taints", "which Cilium removes")
def undeclared_startup_taint(site):
    taints = [{"key": "node.cilium.io/agent-not-ready", "effect": "NoExecute"}]
    with patched(site, f"/api/v1/nodes/{site.karpenter.name}", "spec", taints=taints):
        yield
