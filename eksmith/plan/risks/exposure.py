"""What the internet can newly reach."""

from collections.abc import Iterator

from eksmith.addresses import PRIVATE_RANGES
from eksmith.plan.model import Plan, Risk
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.ranges import beyond, public_api_ranges
from eksmith.plan.risks.wording import joined, risk


def risks(plan: Plan) -> Iterator[Risk]:
    for cluster in plan.of_type("aws_eks_cluster"):
        opened = beyond(public_api_ranges(cluster.after), public_api_ranges(cluster.before))
        # A new cluster's list is the author's choice, unless it is everyone.
        if opened and (cluster.before or not beyond(["0.0.0.0/0"], opened)):
            cause = "`cluster.public_access_cidrs` changed" if cluster.before else ""
            yield risk(RiskKind.EXPOSURE, cluster, cause, f"the Kubernetes API opens to {joined(opened)}")
    for rule in plan.of_type("aws_vpc_security_group_ingress_rule"):
        is_new = any(map(rule.differs, ("cidr_ipv4", "from_port", "to_port", "ip_protocol")))
        if is_new and (public := beyond([rule.new("cidr_ipv4")], PRIVATE_RANGES)):
            first, last = rule.new("from_port"), rule.new("to_port")
            ports = (
                f"port {first} opens"
                if first == last and first
                else f"ports {first or 0} to {last or 65535} open"
            )
            yield risk(RiskKind.EXPOSURE, rule, "", f"{ports} to the public range {public[0]}")
