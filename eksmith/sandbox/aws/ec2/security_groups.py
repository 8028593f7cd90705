"""Security groups: moto loses the description of a rule that names a group, and modifies rules in part."""

import re
from typing import Any

from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers

_DESCRIPTION = re.compile(r"[a-zA-Z0-9 ._\-:/()#,@\[\]+=&;{}!$*]{0,255}")
_PEERS = ("IpRanges", "Ipv6Ranges", "UserIdGroupPairs", "PrefixListIds")


def create_group(call: Call) -> Response:
    _check_description(call.params)
    if call.params["GroupName"].startswith("sg-"):
        raise AwsError("InvalidParameterValue", "A security group's name can't start with sg-.")
    return call.forward()


def authorize(call: Call) -> Response:
    for permission in call.params.get("IpPermissions", []):
        for kind in _PEERS:
            for peer in permission.get(kind, []):
                _check_description(peer)
    return call.forward()


def describe_rules(call: Call) -> Response:
    for group in call.ec2.describe_security_groups():
        for rule in [*group.ingress_rules, *group.egress_rules]:
            if "Description" in rule.source_group:
                # The one place where moto looks for a rule's description.
                rule.ip_range["Description"] = rule.source_group["Description"]
    return call.forward()


def modify_rules(call: Call) -> Document:
    changes = {
        change["SecurityGroupRuleId"]: change.get("SecurityGroupRule", {})
        for change in call.params["SecurityGroupRules"]
    }
    for change in changes.values():
        _check_description(change)
        if change.get("IpProtocol") == "-1":  # moto demands ports even here.
            change.update(FromPort=-1, ToPort=-1)
    call.ec2.modify_security_group_rules(call.params["GroupId"], changes)
    group = call.ec2.get_security_group_from_id(call.params["GroupId"])
    for rule_id, change in changes.items():
        _finish_modifying(group.get_rule(rule_id), change)
    return {"Return": True}


def _finish_modifying(rule: Any, change: Document) -> None:
    if rule.ip_protocol == "-1":
        rule.from_port = rule.to_port = None
    if "CidrIpv6" in change:
        rule.ip_range["CidrIpv6"] = change["CidrIpv6"]
    rule.prefix_list_id = change.get("PrefixListId")
    if "ReferencedGroupId" in change:
        rule.source_group["GroupId"] = change["ReferencedGroupId"]
    for holder in filter(None, (rule.ip_range, rule.source_group)):
        holder.pop("Description", None)
        if change.get("Description"):
            holder["Description"] = change["Description"]


def _check_description(holder: Document) -> None:
    if not _DESCRIPTION.fullmatch(holder.get("Description", "")):
        message = f"The description {holder['Description']!r} must match {_DESCRIPTION.pattern}."
        raise AwsError("InvalidParameterValue", message)


HANDLERS: Handlers = {
    "CreateSecurityGroup": create_group,
    "AuthorizeSecurityGroupIngress": authorize,
    "AuthorizeSecurityGroupEgress": authorize,
    "DescribeSecurityGroupRules": describe_rules,
    "ModifySecurityGroupRules": modify_rules,
}
