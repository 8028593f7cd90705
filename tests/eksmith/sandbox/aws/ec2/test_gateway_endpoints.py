def test_an_endpoints_routes_follow_its_route_tables(aws):
    vpc = aws.vpc()
    old, new, doomed = (aws.ec2.create_route_table(VpcId=vpc)["RouteTable"]["RouteTableId"] for _ in range(3))
    endpoint = aws.ec2.create_vpc_endpoint(
        VpcId=vpc, ServiceName="com.amazonaws.us-east-1.s3", RouteTableIds=[old, doomed]
    )["VpcEndpoint"]["VpcEndpointId"]

    def tables_with_a_route():
        found = aws.ec2.describe_route_tables(Filters=[{"Name": "route.gateway-id", "Values": [endpoint]}])
        return [table["RouteTableId"] for table in found["RouteTables"]]

    aws.ec2.delete_route_table(RouteTableId=doomed)
    aws.ec2.modify_vpc_endpoint(VpcEndpointId=endpoint, AddRouteTableIds=[new], RemoveRouteTableIds=[old])
    assert tables_with_a_route() == [new]
    aws.ec2.delete_vpc_endpoints(VpcEndpointIds=[endpoint])
    assert tables_with_a_route() == []
