from ipaddress import IPv4Address, IPv4Network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eksmith.doctor.acl_rules import INTERNET, LAST_RULE, Passage, passage


def entry(number, action, cidr="0.0.0.0/0", ports=None, protocol=None, egress=True):
    rule = {"RuleNumber": number, "RuleAction": action, "CidrBlock": cidr, "Egress": egress}
    rule["Protocol"] = protocol or ("6" if ports else "-1")
    return rule | ({"PortRange": {"From": ports[0], "To": ports[1]}} if ports else {})


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([entry(100, "allow")], Passage(True, [])),
        ([entry(100, "allow"), entry(90, "deny", ports=(443, 443))], Passage(False, [90])),
        ([entry(100, "allow"), entry(110, "deny")], Passage(True, [])),
        ([entry(100, "allow"), entry(90, "deny", ports=(443, 443), protocol="17")], Passage(True, [])),
        ([entry(100, "allow", egress=False)], Passage(False, [LAST_RULE])),
        ([entry(100, "allow", "10.0.0.0/16")], Passage(False, [LAST_RULE])),
        ([entry(100, "allow"), entry(90, "deny", "192.168.0.0/16")], Passage(True, [])),
        ([entry(100, "allow"), entry(90, "deny", "198.51.100.0/24")], Passage(True, [90])),
        (
            [
                {
                    "RuleNumber": 1,
                    "RuleAction": "allow",
                    "Ipv6CidrBlock": "::/0",
                    "Egress": True,
                    "Protocol": "-1",
                }
            ],
            Passage(False, [LAST_RULE]),
        ),
    ],
)
def test_https_to_the_internet(entries, expected):
    assert passage(entries, egress=True, peer=INTERNET, ports=(443, 443)) == expected


networks = st.builds(
    lambda host, bits: str(IPv4Network((f"10.0.0.{host}", bits), strict=False)),
    st.integers(0, 15),
    st.integers(27, 32),
)
port_ranges = st.lists(st.integers(0, 9), min_size=2, max_size=2).map(sorted).map(tuple)


@given(
    st.lists(st.tuples(st.sampled_from(["allow", "deny"]), networks, port_ranges), max_size=5),
    networks,
    port_ranges,
)
def test_trying_the_edges_agrees_with_trying_every_packet(rules, peer, ports):
    def decide(address: IPv4Address, port):
        for number, (action, cidr, (low, high)) in enumerate(rules):
            if address in IPv4Network(cidr) and low <= port <= high:
                return number, action
        return LAST_RULE, "deny"

    decisions = {
        decide(address, port) for address in IPv4Network(peer) for port in range(ports[0], ports[1] + 1)
    }
    entries = [entry(number, *rule) for number, rule in enumerate(rules)]
    assert passage(reversed(entries), egress=True, peer=peer, ports=ports) == Passage(
        any(action == "allow" for _, action in decisions),
        sorted(number for number, action in decisions if action == "deny"),
    )
