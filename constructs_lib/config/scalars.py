"""Single values with a format. Each is parsed here, once; an unresolved CDKTF token passes unchecked."""

import ipaddress
import re
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, ValidatorFunctionWrapHandler, WrapValidator

from constructs_lib.facts import instance_types

TOKEN = re.compile(r"[$#&]\{TfToken\[[^\]]+\]\}")
"""How CDKTF marks, inside a string, a value that only Terraform will know."""


def is_token(text: str) -> bool:
    return TOKEN.search(text) is not None


def shaped(pattern: str, expected: str) -> WrapValidator:
    """Accept text that matches `pattern` whole, or an int whose digits do; else say what was `expected`."""

    def check(value: Any, as_text: ValidatorFunctionWrapHandler) -> str:
        if isinstance(value, float):
            raise ValueError(f"expected {expected}, as a string: a float can't tell 1.30 from 1.3")
        text: str = as_text(str(value) if type(value) is int else value)
        if not (is_token(text) or re.fullmatch(pattern, text, re.ASCII)):
            raise ValueError(f"expected {expected}")
        return text

    return WrapValidator(check)


def spelled(*choices: str) -> BeforeValidator:
    """Accept any of AWS's and Kubernetes' spellings of a choice: ON_DEMAND, on-demand, OnDemand."""

    def squeeze(text: str) -> str:
        return re.sub(r"[-_]", "", text).lower()

    by_letters = {squeeze(choice): choice for choice in choices}

    def normalize(value: Any) -> Any:
        return by_letters.get(squeeze(value), value) if isinstance(value, str) else value

    return BeforeValidator(normalize)


def _cidr(text: str) -> str:
    if is_token(text):
        return text
    try:
        network = ipaddress.IPv4Network(text, strict=False)
    except ValueError:
        raise ValueError("expected an IPv4 range such as 10.0.0.0/16") from None
    if text != str(network):
        raise ValueError(f"expected a range's first address and its length, such as {network}")
    return text


def _source_cidr(text: str) -> str:
    if is_token(text) or ":" not in text:
        return _cidr(text)
    try:
        network = ipaddress.IPv6Network(text, strict=False)
    except ValueError:
        raise ValueError("expected a range such as 10.0.0.0/16 or 2001:db8::/56") from None
    # AWS reports a range in its shortest form, and another would be a change in every plan.
    if text != (shortest := f"{ipaddress.IPv6Address(int(network[0]))}/{network.prefixlen}"):
        raise ValueError(f"expected a range's first address and its length, such as {shortest}")
    return text


_IAM = r"arn:aws[a-z-]*:iam::\d{12}:"
_IAM_NAME = r"(?:[!-~]+/)?[\w+=,.@-]{1,64}"

Cidr = Annotated[str, AfterValidator(_cidr)]
SourceCidr = Annotated[str, AfterValidator(_source_cidr)]
"""A range of either family, from which connections come."""
AccountId = Annotated[str, shaped(r"\d{12}", "an account id of 12 digits")]
Region = Annotated[str, shaped(r"[a-z]{2,4}(-[a-z]+)+-\d+", "a region such as us-east-1")]
Zone = Annotated[
    str, shaped(r"[a-z][a-z0-9-]+(\d[a-z]|-az\d+)", "a zone name (us-east-1a) or a zone id (use1-az1)")
]
ClusterName = Annotated[
    str, shaped(r"[A-Za-z0-9][\w-]{0,99}", "up to 100 letters, digits, - and _, the first a letter or digit")
]
Name = Annotated[
    str, shaped(r"[A-Za-z0-9][\w-]{0,62}", "up to 63 letters, digits, - and _, the first a letter or digit")
]
KubernetesName = Annotated[
    str, shaped(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", "up to 63 lower-case letters, digits and inner -")
]
ServiceAccount = Annotated[
    str, shaped(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?", "lower-case letters, digits, and inner - and .")
]
KubernetesVersion = Annotated[str, shaped(r"1\.[1-9]\d*", 'a Kubernetes minor version such as "1.36"')]
ChartVersion = Annotated[str, shaped(r"\d+\.\d+\.\d+(-[\w.-]+)?", "an exact version such as 1.14.1")]
RoleArn = Annotated[str, shaped(_IAM + "role/" + _IAM_NAME, "a role's ARN: arn:aws:iam::ACCOUNT:role/NAME")]
UserArn = Annotated[str, shaped(_IAM + "user/" + _IAM_NAME, "a user's ARN: arn:aws:iam::ACCOUNT:user/NAME")]
PrincipalArn = Annotated[
    str,
    shaped(
        _IAM + f"(root|(role|user)/{_IAM_NAME})",
        "the ARN of an IAM role or user, such as arn:aws:iam::ACCOUNT:role/NAME, and not of an STS session",
    ),
]
Policy = Annotated[
    str,
    shaped(
        r"(arn:aws[a-z-]*:iam::(\d{12}|aws):policy/)?([\w+=,.@-]+/)*[\w+=,.@-]{1,128}",
        "a policy's ARN, or an AWS-managed policy's name such as AmazonEBSCSIDriverPolicy",
    ),
]
PolicyArn = Annotated[
    str, shaped(r"arn:aws[a-z-]*:iam::(\d{12}|aws):policy/[\w+=,.@/-]+", "an IAM policy's ARN")
]
KmsKeyArn = Annotated[
    str, shaped(r"arn:aws[a-z-]*:kms:[a-z0-9-]+:\d{12}:key/[\w-]+", "a KMS key's ARN, and not an alias")
]
InstanceType = Annotated[str, shaped(r"[a-z][a-z0-9-]*\.[a-z0-9-]+", "an instance type such as t3.medium")]
LoginUser = Annotated[str, shaped(r"[a-z_][a-z0-9_-]{0,31}", "a Linux user name such as ec2-user")]
AmiId = Annotated[str, shaped(r"ami-[0-9a-f]{8,17}", "an AMI id such as ami-0123456789abcdef0")]
VpcId = Annotated[str, shaped(r"vpc-[0-9a-f]{8,17}", "a VPC id such as vpc-0123456789abcdef0")]
SubnetId = Annotated[str, shaped(r"subnet-[0-9a-f]{8,17}", "a subnet id such as subnet-0123456789abcdef0")]
RouteTableId = Annotated[str, shaped(r"rtb-[0-9a-f]{8,17}", "a route table id such as rtb-0123456789abcdef0")]
IamName = Annotated[str, shaped(r"[A-Za-z0-9_+=,.@-]{1,128}", "a name in IAM, without its path or ARN")]
SecurityGroupId = Annotated[
    str, shaped(r"sg-[0-9a-f]{8,17}", "a security group id such as sg-0123456789abcdef0")
]
KeyPairName = Annotated[str, shaped(r"[ -~]{1,255}", "an EC2 key pair's name")]

Via = Annotated[Literal["pod_identity", "irsa"], spelled("pod_identity", "irsa")]
"""How pods get an IAM role."""
CapacityType = Annotated[Literal["on_demand", "spot"], spelled("on_demand", "spot")]
WindowsName = Literal[
    "windows2019", "windows2019_full", "windows2022", "windows2022_full", "windows2025", "windows2025_full"
]
"""The systems whose `kubernetes_os` is windows. The models can't ask `node_os`, which imports them."""
OperatingSystemName = Literal["al2023", "bottlerocket", "al2", WindowsName, "custom"]
"""Each is one of `constructs_lib.node_os.SYSTEMS`."""
OperatingSystem = Annotated[OperatingSystemName, spelled(*get_args(OperatingSystemName))]
Architecture = Annotated[instance_types.Architecture, spelled(*get_args(instance_types.Architecture))]
Accelerator = Annotated[instance_types.Accelerator, spelled(*get_args(instance_types.Accelerator))]

# fmt: off
_RETENTIONS = (1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922,
               3288, 3653)
# fmt: on


def _retention(days: int) -> int:
    if days not in _RETENTIONS:
        raise ValueError(f"expected a retention that CloudWatch offers: {', '.join(map(str, _RETENTIONS))}")
    return days


RetentionDays = Annotated[int, AfterValidator(_retention)]
