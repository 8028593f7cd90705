"""What `eksmith init --cluster` needs to know of a cluster that was built elsewhere. It only reads."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from constructs_lib.catalog import pod_identity_agent
from constructs_lib.facts.zones import ZONE_IDS_WITHOUT_EKS
from eksmith.access.connect_endpoints import current_endpoint, is_broken
from eksmith.access.inventory import Node, list_nodes
from eksmith.aws.cluster_api import ClusterApi, describe_cluster
from eksmith.aws.target import Target

WayOut = Literal["nat", "none", "public"]
"""How a subnet reaches the internet. `nat` stands for any default route but an internet gateway."""


@dataclass(frozen=True)
class InstalledKarpenter:
    version: str
    """Empty if its Deployment doesn't say."""
    classes: list[Any]
    taken_names: set[str]
    serves_v1: bool


class LiveCluster:
    def __init__(self, target: Target) -> None:
        self._target, self._aws = target, target.aws
        self.name, self.region = target.name, target.aws.region
        self.description = describe_cluster(target.aws, target.name)
        self._network = self.description["resourcesVpcConfig"]
        self.vpc_id: str = self._network["vpcId"]

    @cached_property
    def nodes(self) -> list[Node]:
        return list_nodes(self._target)

    @cached_property
    def managed_groups(self) -> list[Any]:
        describe = self._aws.client("eks").describe_nodegroup
        names = self._aws.paged("eks", "list_nodegroups", "nodegroups", clusterName=self.name)
        return [describe(clusterName=self.name, nodegroupName=name)["nodegroup"] for name in names]

    @cached_property
    def vpc_cidr(self) -> str:
        return str(self._in_vpc("describe_vpcs", "Vpcs")[0]["CidrBlock"])

    def roles_of_profile(self, name: str) -> list[str]:
        iam = self._aws.client("iam")
        try:
            roles = iam.get_instance_profile(InstanceProfileName=name)["InstanceProfile"]["Roles"]
        except iam.exceptions.NoSuchEntityException:
            return []
        return [role["RoleName"] for role in roles]

    def node_roles(self) -> set[str]:
        """Without Auto Mode's, whose nodes run no SSM agent."""
        nodes = (node for node in self.nodes if not node.is_auto_mode)
        profiles = {node.instance.get("IamInstanceProfile", {}).get("Arn", "") for node in nodes} - {""}
        roles = {role for arn in profiles for role in self.roles_of_profile(arn.rpartition("/")[2])}
        return roles | {group["nodeRole"].rpartition("/")[2] for group in self.managed_groups}

    def subnets(self) -> tuple[dict[str, str], WayOut]:
        """One subnet a zone, of the best kind that the cluster uses. Those with nodes come first."""
        of_nodes = {node.subnet_id for node in self.nodes}
        of_nodes |= {subnet for group in self.managed_groups for subnet in group["subnets"]}
        tables = self._in_vpc("describe_route_tables", "RouteTables")
        found: dict[WayOut, dict[str, str]] = {"nat": {}, "none": {}, "public": {}}
        subnets = self._in_vpc("describe_subnets", "Subnets")
        for subnet in sorted(subnets, key=lambda each: (each["SubnetId"] not in of_nodes, each["SubnetId"])):
            id, tags = subnet["SubnetId"], {tag["Key"]: tag["Value"] for tag in subnet.get("Tags", [])}
            is_used = id in {*of_nodes, *self._network["subnetIds"]}
            is_used |= tags.get("karpenter.sh/discovery") == self.name
            if is_used and subnet.get("AvailabilityZoneId") not in ZONE_IDS_WITHOUT_EKS:
                found[_way_out(id, tables)].setdefault(subnet["AvailabilityZone"], id)
        best: WayOut = next((way for way, zones in found.items() if zones), "public")
        return dict(sorted(found[best].items())), best

    @cached_property
    def endpoint(self) -> Any:
        """The VPC's Instance Connect Endpoint, or None."""
        found = current_endpoint(
            self._in_vpc("describe_instance_connect_endpoints", "InstanceConnectEndpoints")
        )
        return None if found is None or is_broken(found) else found

    def shared_security_group(self) -> str:
        """The group in which a new node reaches the others: EKS's own, if they have it or admit it."""
        of_eks: str = self._network["clusterSecurityGroupId"]
        counts = Counter(group for node in self.nodes for group in node.security_group_ids)
        if not counts or of_eks in counts or any(self._admits(each, of_eks, None) for each in counts):
            return of_eks
        return min(counts, key=lambda each: (-counts[each], not self._is_tagged(each), each))

    def ssh_security_groups(self) -> list[str]:
        """Few groups that cover every node, less those that the VPC's endpoint may already enter."""
        chosen = {self.shared_security_group()}
        for node in self.nodes:
            if node.security_group_ids and chosen.isdisjoint(node.security_group_ids):
                chosen.add(min(node.security_group_ids, key=lambda each: (not self._is_tagged(each), each)))
        source = self.endpoint["SecurityGroupIds"][0] if self.endpoint else ""
        return sorted(each for each in chosen if not self._admits(each, source, 22))

    def has_agent_addon(self) -> bool:
        addons = self._aws.paged("eks", "list_addons", "addons", clusterName=self.name)
        return pod_identity_agent.ENTRY.name in addons

    def has_agent_daemons(self) -> bool:
        daemons = self._api.items("/apis/apps/v1/daemonsets")
        return any(pod_identity_agent.ENTRY.name in each["metadata"]["name"] for each in daemons)

    def karpenter(self) -> InstalledKarpenter | None:
        """Like `has_agent_daemons`, it raises ApiUnavailableError if the Kubernetes API can't be asked."""
        if not (group := self._api.get("/apis/karpenter.k8s.aws")):
            return None
        classes = list(self._api.items("/apis/karpenter.k8s.aws/v1/ec2nodeclasses"))
        pools = self._api.items("/apis/karpenter.sh/v1/nodepools")
        controllers = self._api.items(
            "/apis/apps/v1/deployments?labelSelector=app.kubernetes.io/name=karpenter"
        )
        versions = (each["metadata"]["labels"].get("app.kubernetes.io/version", "") for each in controllers)
        return InstalledKarpenter(
            version=next(versions, ""),
            classes=classes,
            taken_names={each["metadata"]["name"] for each in (*classes, *pools)},
            serves_v1=any(each["version"] == "v1" for each in group["versions"]),
        )

    @cached_property
    def _api(self) -> ClusterApi:
        return ClusterApi.connect(self._aws, self.name)

    @cached_property
    def _security_groups(self) -> dict[str, Any]:
        return {each["GroupId"]: each for each in self._in_vpc("describe_security_groups", "SecurityGroups")}

    def _is_tagged(self, group: str) -> bool:
        tags = self._security_groups.get(group, {}).get("Tags", [])
        return any(tag["Key"] == f"kubernetes.io/cluster/{self.name}" for tag in tags)

    def _admits(self, group: str, source: str, port: int | None) -> bool:
        """With no port: all traffic."""
        return any(
            pair.get("GroupId") == source
            for rule in self._security_groups.get(group, {}).get("IpPermissions", [])
            if rule["IpProtocol"] == "-1"
            or (port and rule["IpProtocol"] == "tcp" and rule["FromPort"] <= port <= rule["ToPort"])
            for pair in rule.get("UserIdGroupPairs", [])
        )

    def _in_vpc(self, operation: str, key: str) -> list[Any]:
        return list(
            self._aws.paged("ec2", operation, key, Filters=[{"Name": "vpc-id", "Values": [self.vpc_id]}])
        )


def _way_out(subnet_id: str, tables: list[Any]) -> WayOut:
    own = [t for t in tables if any(each.get("SubnetId") == subnet_id for each in t["Associations"])]
    main = [t for t in tables if any(each.get("Main") for each in t["Associations"])]
    for route in (route for table in own or main for route in table["Routes"]):
        if route.get("DestinationCidrBlock") == "0.0.0.0/0" and route.get("State") != "blackhole":
            return "public" if route.get("GatewayId", "").startswith("igw-") else "nat"
    return "none"
