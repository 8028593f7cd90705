"""Simulates ExternalDNS while it has a running pod: a record for each host of an Ingress that has an address.

The sandbox's zones have made-up domains, so every record goes into the first zone in the pod's --zone-id-filter.
"""

from typing import Any

from moto.route53.models import route53_backends

from eksmith.sandbox.aws.call import STATE_LOCK
from eksmith.sandbox.data_plane.load_balancers import INGRESSES
from eksmith.sandbox.data_plane.view import View, name_of


def reconcile(view: View) -> None:
    for pod in view.running_pods("external-dns"):
        arguments = pod["spec"]["containers"][0].get("args", [])
        flags = dict(each.partition("=")[::2] for each in reversed(arguments))
        mark = f"heritage=external-dns,external-dns/owner={flags.get('--txt-owner-id', 'default')},"
        wanted = _records(view, mark)
        with STATE_LOCK:
            zones = route53_backends[view.ec2.account_id][view.ec2.partition].zones
            if zone := zones.get(flags.get("--zone-id-filter", "")):
                if flags.get("--policy", "sync") == "sync":
                    _delete_owned(zone, mark)
                for record in wanted:
                    zone.upsert_rrset(record)


def _records(view: View, mark: str) -> list[dict[str, Any]]:
    records = []
    for ingress in view.items(INGRESSES):
        owner = f'"{mark}external-dns/resource=ingress/{ingress["metadata"]["namespace"]}/{name_of(ingress)}"'
        for address in ingress["status"]["loadBalancer"].get("ingress", [])[:1]:
            for host in filter(None, (rule.get("host") for rule in ingress["spec"].get("rules", []))):
                records += [
                    {"Name": f"{name}.", "Type": kind, "TTL": 300, "ResourceRecords": [value]}
                    for name, kind, value in (
                        (host, "CNAME", address.get("hostname")),
                        (f"cname-{host}", "TXT", owner),
                    )
                ]
    return records


def _delete_owned(zone: Any, mark: str) -> None:
    for name in [each.name for each in zone.rrsets if each.type == "TXT" and mark in str(each.records)]:
        zone.delete_rrset({"Name": name, "Type": "TXT"})
        zone.delete_rrset({"Name": name.removeprefix("cname-"), "Type": "CNAME"})
