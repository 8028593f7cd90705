"""Node group settings that eksmith has no key for, and that are imported as `overrides`."""

import re

from eksmith.importing.eksctl.source import Source
from eksmith.importing.fields import Field

# Source: "Amazon EBS-optimized instance types" in the EC2 user guide. All later families always are.
_NOT_EBS_OPTIMIZED = re.compile(r"(t[12]|m[123]|c[13]|r3|i2|g2)\.")


def add(source: Source, group: Field, instance_types: list[str], *, is_managed: bool) -> None:
    name = f"group_{group['name'].text()}"
    template = ("overrides", "nodes", f"aws_launch_template.{name}_template")
    are_plain = [bool(_NOT_EBS_OPTIMIZED.match(each)) for each in instance_types]
    if (is_optimized := group["ebsOptimized"].boolean()) and any(are_plain):
        source.put(*template, ebs_optimized="true")
    elif is_optimized is False and not all(are_plain):
        group["ebsOptimized"].refuse("this instance type is always EBS-optimized")
    if is_managed:
        return
    if mode := group["cpuCredits"].text():
        source.put(*template, credit_specification={"cpu_credits": mode.lower()})
    if group["enclaveEnabled"].boolean():
        source.put(*template, enclave_options={"enabled": True})
    lifetime = group["maxInstanceLifetime"].integer()
    source.put("overrides", "nodes", f"aws_autoscaling_group.{name}", max_instance_lifetime=lifetime or None)
