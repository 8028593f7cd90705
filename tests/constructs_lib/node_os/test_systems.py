"""What holds for every operating system, a new one included."""

from dataclasses import replace

import botocore.session
import pytest

from constructs_lib.config import NodeGroupConfig, Taint
from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os import SYSTEMS, Join, Login, os_of_image, parse_user_data, render_user_data
from eksmith.sandbox.aws.node_images import find_family

PUBLISHED = {name: each for name, each in SYSTEMS.items() if each.amis.is_published}
pytestmark = pytest.mark.parametrize("system", PUBLISHED.values(), ids=list(PUBLISHED))

HARDWARE = [
    Hardware("x86_64", "none"),
    Hardware("arm64", "none"),
    Hardware("x86_64", "nvidia"),
    Hardware("arm64", "nvidia"),
    Hardware("x86_64", "neuron"),
]
LOGIN = Login(user="ops", keys=["ssh-ed25519 AAAA it's Zo\u00eb \\ $HOME", "ssh-ed25519 BBBB 'plain'"])
JOIN = Join(
    cluster_name="atlas",
    endpoint="https://a1.eks.example",
    certificate_authority="Y2E=",
    service_cidr="172.20.0.0/16",
    dns_ip="172.20.0.10",
    labels={"team": "web", "example.com/tier": ""},
    taints=[Taint(key="gpu", value="true", effect="NoSchedule")],
)


def test_its_ami_types_are_ones_that_eks_has(system):
    known = botocore.session.get_session().get_service_model("eks").shape_for("AMITypes").enum
    assert {system.ami_type(each) for each in filter(system.has_ami, HARDWARE)} <= set(known)


def test_its_parameters_are_ones_that_the_sandbox_publishes(system):
    assert any(map(system.has_ami, HARDWARE))
    for hardware in filter(system.has_ami, HARDWARE):
        family = find_family(system.ami_type(hardware), "1.32")
        published = family.parameters(family.latest_release, "ami-1")
        assert not system.amis.can_be_pinned or system.newest_release_parameter(hardware, "1.32") in published
        assert os_of_image(family.image_name(family.latest_release)) is system
        for release in ("latest", f"v{family.latest_release}"):
            assert published[system.image_id_parameter(hardware, "1.32", release)] == "ami-1"


def test_rendered_user_data_parses_back_to_its_inputs(system):
    inputs = parse_user_data(render_user_data(system.name, login=LOGIN, join=JOIN))
    assert (inputs.keys, inputs.login_user) == (
        (tuple(LOGIN.sorted_keys), "ops") if system.installs_keys else ((), None)
    )
    assert (inputs.labels, inputs.taints) == (JOIN.labels, ("gpu=true:NoSchedule",))
    assert JOIN.endpoint in inputs.cluster.values()
    assert inputs.own is None


def test_the_users_own_part_changes_nothing_else_that_is_parsed(system):
    def parsed(own):
        return parse_user_data(render_user_data(system.name, login=LOGIN, own=own, join=JOIN))

    # A line that is both a script and TOML.
    with_own = parsed("settings={motd='hello'}")
    assert with_own.own
    assert replace(with_own, own=None) == parsed("")


def test_the_models_agree_on_whether_it_is_windows(system):
    assert NodeGroupConfig(os=system.name).is_windows == (system.kubernetes_os == "windows")
