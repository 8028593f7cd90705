"""Gateway endpoints: moto lets an endpoint's route tables and its routes drift apart."""

from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import Call, Handlers


def create_endpoint(call: Call) -> Response:
    """Without EC2's default type, moto makes an endpoint that it can't delete."""
    return call.forward({} if "VpcEndpointType" in call.params else {"VpcEndpointType": "Gateway"})


def modify_endpoint(call: Call) -> Response:
    (endpoint,) = call.ec2.describe_vpc_endpoints([call.params["VpcEndpointId"]])
    for table_id in call.params.get("AddRouteTableIds", []):
        call.ec2.get_route_table(table_id)
    before = set(endpoint.route_table_ids or [])
    response = call.forward()
    after = set(endpoint.route_table_ids or [])
    if prefix_list := endpoint.destination_prefix_list_id:
        for table_id in before - after:
            call.ec2.delete_route(table_id, prefix_list)
        for table_id in after - before:
            call.ec2.create_route(
                table_id, None, gateway_id=endpoint.id, destination_prefix_list_id=prefix_list
            )
    return response


def delete_route_table(call: Call) -> Response:
    response = call.forward()
    for endpoint in call.ec2.vpc_end_points.values():
        if call.params["RouteTableId"] in (endpoint.route_table_ids or []):
            endpoint.route_table_ids.remove(call.params["RouteTableId"])
    return response


HANDLERS: Handlers = {
    "CreateVpcEndpoint": create_endpoint,
    "ModifyVpcEndpoint": modify_endpoint,
    "DeleteRouteTable": delete_route_table,
}
