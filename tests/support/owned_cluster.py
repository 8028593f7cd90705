"""A healthy cluster built by AWS calls alone, laid out as terraform-aws-eks does it. Kubernetes is a dictionary."""

import json
import re
import shlex
import subprocess

from eksmith.sandbox.aws.node_images import find_family
from tests.support.emulated_aws import unique

POLICIES = (
    "AmazonEKSWorkerNodePolicy",
    "AmazonEC2ContainerRegistryReadOnly",
    "AmazonEKS_CNI_Policy",
    "AmazonSSMManagedInstanceCore",
)
SYSTEM_APPS = "/apis/apps/v1/namespaces/kube-system"


def rule(port, group):
    return [{"IpProtocol": "tcp", "FromPort": port, "ToPort": port, "UserIdGroupPairs": [{"GroupId": group}]}]


def workload(name, namespace="kube-system", image="any", **status):
    metadata = {"name": name, "namespace": namespace, "creationTimestamp": "2020-01-01T00:00:00Z"}
    pods = {"serviceAccountName": name, "containers": [{"image": image}]}
    return {"metadata": metadata, "spec": {"replicas": 2, "template": {"spec": pods}}, "status": status}


def run_aws_commands(fix):
    """Runs the commands that a fix quotes, with the real AWS CLI."""
    commands = re.findall("`(aws .*?)`", fix)
    assert commands, fix
    for command in commands:
        done = subprocess.run(shlex.split(command), capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)


class Objects(dict):
    """By path, as ClusterApi gives them."""

    def items(self, path):
        return self.get(path, [])


class OwnedCluster:
    def __init__(self, aws):
        self.aws, self.ec2, self.iam, self.eks = aws, aws.ec2, aws.iam, aws.eks
        self._build_network()
        self.control_group, self.node_group = (aws.security_group(self.vpc) for _ in range(2))
        self.ec2.authorize_security_group_ingress(
            GroupId=self.control_group, IpPermissions=rule(443, self.node_group)
        )
        self.ec2.authorize_security_group_ingress(
            GroupId=self.node_group, IpPermissions=rule(10250, self.control_group)
        )
        access = {
            "subnetIds": self.subnets,
            "securityGroupIds": [self.control_group],
            "endpointPrivateAccess": True,
        }
        self.name = aws.cluster(vpc=access)["name"]
        self.described = self.eks.describe_cluster(name=self.name)["cluster"]
        self.role_arn = aws.role()
        self.role = self.role_arn.rpartition("/")[2]
        for policy in POLICIES:
            self.iam.attach_role_policy(RoleName=self.role, PolicyArn=f"arn:aws:iam::aws:policy/{policy}")
        self.iam.create_instance_profile(InstanceProfileName=self.role)
        self.iam.add_role_to_instance_profile(InstanceProfileName=self.role, RoleName=self.role)
        self.entry = {"clusterName": self.name, "principalArn": self.role_arn}
        self.eks.create_access_entry(**self.entry, type="EC2_LINUX")
        self.objects = Objects({"/api/v1/nodes": []})
        self.objects[f"{SYSTEM_APPS}/daemonsets/aws-node"] = workload("aws-node", desiredNumberScheduled=1)
        self.objects[f"{SYSTEM_APPS}/deployments/coredns"] = workload("coredns", availableReplicas=2)
        self.instance = self.launch(self.node_config(self.name))
        self.join(self.instance)

    def _build_network(self):
        ec2, self.vpc = self.ec2, self.aws.vpc()
        ec2.modify_vpc_attribute(VpcId=self.vpc, EnableDnsHostnames={"Value": True})
        self.subnets = [self.aws.subnet(self.vpc, 0), self.aws.subnet(self.vpc, 1, "use1-az2")]
        public = self.aws.subnet(self.vpc, 2)
        gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
        ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=self.vpc)
        address = ec2.allocate_address()["AllocationId"]
        nat = ec2.create_nat_gateway(SubnetId=public, AllocationId=address)["NatGateway"]["NatGatewayId"]
        self.public_table = self._table([public], GatewayId=gateway)
        self.private_table = self._table(self.subnets, NatGatewayId=nat)

    def _table(self, subnets, **target):
        table = self.ec2.create_route_table(VpcId=self.vpc)["RouteTable"]["RouteTableId"]
        self.ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", **target)
        for subnet in subnets:
            self.ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
        return table

    def node_config(self, name):
        cluster = {
            "name": name,
            "apiServerEndpoint": self.described["endpoint"],
            "certificateAuthority": self.described["certificateAuthority"]["data"],
            "cidr": self.described["kubernetesNetworkConfig"]["serviceIpv4Cidr"],
        }
        return json.dumps(
            {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {"cluster": cluster}}
        )

    def launch(self, user_data, tags=None):
        family = find_family("AL2023_x86_64_STANDARD", self.described["version"])
        image = self.aws.client("ssm").get_parameter(Name=f"{family.parameter_path}/recommended/image_id")
        tags = {
            f"kubernetes.io/cluster/{self.name}": "owned",
            "alpha.eksctl.io/nodegroup-name": unique(),
            **(tags or {}),
        }
        return self.ec2.run_instances(
            MinCount=1,
            MaxCount=1,
            ImageId=image["Parameter"]["Value"],
            SubnetId=self.subnets[0],
            SecurityGroupIds=[self.node_group],
            IamInstanceProfile={"Name": self.role},
            UserData=user_data,
            TagSpecifications=[
                {"ResourceType": "instance", "Tags": [{"Key": k, "Value": v} for k, v in tags.items()]}
            ],
        )["Instances"][0]["InstanceId"]

    def join(self, instance):
        ready = {"conditions": [{"type": "Ready", "status": "True"}]}
        node = {
            "metadata": {"name": instance},
            "spec": {"providerID": f"aws:///a/{instance}"},
            "status": ready,
        }
        self.objects["/api/v1/nodes"].append(node)

    def detach(self, policy):
        self.iam.detach_role_policy(RoleName=self.role, PolicyArn=f"arn:aws:iam::aws:policy/{policy}")

    def drop_route(self, table):
        self.ec2.delete_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0")
