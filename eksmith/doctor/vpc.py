"""The cluster's VPC, read a kind at a time."""

from typing import Any

from eksmith.access.connect_endpoints import current_endpoint
from eksmith.doctor.check import CannotTellError
from eksmith.doctor.reader import Reader


def hidden_by_owner(what: str) -> CannotTellError:
    return CannotTellError(
        f"another account owns the VPC, so AWS hides {what} from your account",
        "Ask the VPC's owner to check.",
    )


class Vpc:
    def __init__(self, reader: Reader, id: str) -> None:
        self._reader, self.id = reader, id

    @property
    def subnets(self) -> dict[str, Any]:
        return {each["SubnetId"]: each for each in self._list("describe_subnets", "Subnets")}

    @property
    def security_groups(self) -> dict[str, Any]:
        return {each["GroupId"]: each for each in self._list("describe_security_groups", "SecurityGroups")}

    @property
    def nat_gateways(self) -> dict[str, Any]:
        found = self._list("describe_nat_gateways", "NatGateways", argument="Filter")
        return {each["NatGatewayId"]: each for each in found}

    @property
    def internet_gateway_ids(self) -> list[str]:
        attached = [{"Name": "attachment.vpc-id", "Values": [self.id]}]
        found = self._reader.every("ec2", "describe_internet_gateways", "InternetGateways", Filters=attached)
        return [each["InternetGatewayId"] for each in found]

    @property
    def endpoints(self) -> list[Any]:
        found = self._list("describe_vpc_endpoints", "VpcEndpoints")
        return [each for each in found if each["State"].lower() not in ("deleted", "deleting")]

    @property
    def connect_endpoint(self) -> Any:
        """None if there is none."""
        return current_endpoint(self._list("describe_instance_connect_endpoints", "InstanceConnectEndpoints"))

    def groups(self, ids: tuple[str, ...] | list[str]) -> list[Any]:
        known = self.security_groups
        return [known[id] for id in ids if id in known]

    def cidr(self, subnet_id: str) -> str:
        return str(self.subnets[subnet_id]["CidrBlock"])

    def route_table(self, subnet_id: str) -> Any:
        """The subnet's own, or else the VPC's main one."""
        tables = self._list("describe_route_tables", "RouteTables")
        links = [(link, table) for table in tables for link in table.get("Associations", [])]
        own = [table for link, table in links if link.get("SubnetId") == subnet_id]
        found = own or [table for link, table in links if link.get("Main")]
        if not found:
            raise hidden_by_owner(f"the route table of {subnet_id}")
        return found[0]

    def network_acl(self, subnet_id: str) -> Any:
        acls = self._list("describe_network_acls", "NetworkAcls")
        own = [acl for acl in acls if any(link["SubnetId"] == subnet_id for link in acl["Associations"])]
        return (own or [acl for acl in acls if acl["IsDefault"]])[0]

    def _list(self, operation: str, key: str, argument: str = "Filters") -> list[Any]:
        return self._reader.every(
            "ec2", operation, key, **{argument: [{"Name": "vpc-id", "Values": [self.id]}]}
        )
