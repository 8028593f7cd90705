"""VPC endpoint services: moto fails on a `service-name` filter, reading its values from the wrong key."""

from eksmith.sandbox.aws.call import Call, Document, Handlers


def describe_services(call: Call) -> Document:
    found = call.ec2.describe_vpc_endpoint_services(
        service_names=call.params.get("ServiceNames", []),
        filters=[{**each, "Value": each.get("Values", [])} for each in call.params.get("Filters", [])],
        max_results=call.params.get("MaxResults"),
        next_token=call.params.get("NextToken"),
        region=call.region,
    )
    return {
        "ServiceNames": found["serviceNames"],
        "ServiceDetails": found["servicesDetails"],
        "NextToken": found["nextToken"],
    }


HANDLERS: Handlers = {"DescribeVpcEndpointServices": describe_services}
