from eksmith.deploy_progress import DeployProgress

OUTPUT = """\
dev-vpc  Initializing the backend...
dev-vpc  \x1b[1mPlan:\x1b[0m 2 to add, 0 to change, 0 to destroy.
dev-vpc  aws_vpc.vpc (vpc): Creating...
         aws_eip.nat (network/nat): Creation complete after 0s [id=eipalloc-1]
dev-ssm  aws_iam_policy.operator: Creation complete after 1s [id=arn]
dev-vpc
         Apply complete! Resources: 2 added, 0 changed, 0 destroyed.
"""


def test_indented_lines_belong_to_the_stack_named_last():
    events = filter(None, map(DeployProgress().read, OUTPUT.splitlines()))
    assert [(event.stack, event.text) for event in events] == [
        ("dev-vpc", "terraform init"),
        ("dev-vpc", "plan: 2 to add, 0 to change, 0 to destroy"),
        ("dev-vpc", "+ aws_eip.nat"),
        ("dev-ssm", "+ aws_iam_policy.operator"),
        ("dev-vpc", "done: 2 added, 0 changed, 0 destroyed"),
    ]


def test_a_slow_resource_is_shown_once_a_minute():
    lines = [
        "aws_eks_cluster.cluster: Still creating... [00m10s elapsed]",
        "aws_eks_cluster.cluster (cluster): Still creating... [01m00s elapsed]",
        "aws_eks_cluster.cluster: Still creating... [01m10s elapsed]",
        "aws_eks_cluster.cluster: Still destroying... [id=dev, 10m1s elapsed]",
    ]
    assert [event.text for event in filter(None, map(DeployProgress().read, lines))] == [
        "still creating aws_eks_cluster.cluster, after 1 min",
        "still destroying aws_eks_cluster.cluster, after 10 min",
    ]


def test_a_failure_shows_the_first_error_however_much_follows():
    progress = DeployProgress()
    for line in ["dev-vpc  fine", "dev-vpc  │ Error: no such subnet", *["dev-ssm  more"] * 500]:
        progress.read(line)
    assert progress.failure().startswith("dev-vpc  │ Error: no such subnet")
