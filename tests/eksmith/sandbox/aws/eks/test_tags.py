from tests.support.emulated_aws import refused


def test_every_kind_of_resource_takes_tags(aws, cluster):
    name = cluster["name"]
    entry = aws.eks.create_access_entry(clusterName=name, principalArn=aws.role())["accessEntry"]
    for arn in (
        cluster["arn"],
        entry["accessEntryArn"],
        aws.node_group(cluster)["nodegroupArn"],
        aws.fargate_profile(cluster)["fargateProfileArn"],
        aws.eks.create_addon(clusterName=name, addonName="coredns")["addon"]["addonArn"],
    ):
        aws.eks.tag_resource(resourceArn=arn, tags={"a.b/c": "1", "d": "2", "e": "3"})
        aws.eks.untag_resource(resourceArn=arn, tagKeys=["d", "e"])
        assert aws.eks.list_tags_for_resource(resourceArn=arn)["tags"] == {"a.b/c": "1"}


def test_bad_tagging_is_refused(aws, cluster):
    aws.eks.tag_resource(resourceArn=cluster["arn"], tags={str(n): "v" for n in range(50)})
    with refused("BadRequestException", "at most 50"):
        aws.eks.tag_resource(resourceArn=cluster["arn"], tags={"more": "v"})
    with refused("NotFoundException", "no resource", 404):
        aws.eks.tag_resource(resourceArn=cluster["arn"] + "x", tags={"a": "1"})
