import json
import tomllib
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from constructs_lib import load_config
from constructs_lib.rules import check
from eksmith import origin
from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.config_files import private_text, public_line
from tests.support.repository import REPOSITORY
from tests.support.synth import synth

ADMIN = "arn:aws:iam::012345678901:role/deployer"


def init(folder, *options):
    return CliRunner().invoke(app, ["init", str(folder), *map(str, options)], catch_exceptions=False)


def test_with_no_options_the_project_is_clean_and_gives_eight_stacks(tmp_path):
    folder = tmp_path / "my platform"
    assert init(folder).exit_code == 0
    config = load_config(folder / "platform.yaml")
    assert (config.name, check(config), len(synth(config))) == ("my-platform", [], 8)
    assert config.cluster.zones == config.node_groups["system"].zones == ["us-east-1a", "us-east-1b"]
    for name in ("main.py", "cdktf.json"):
        assert (folder / name).read_text() == (REPOSITORY / name).read_text()
    assert (folder / ".github/workflows/plan.yml").is_file()


def test_the_options_reach_the_file(tmp_path):
    key = f"{public_line()} Zoë #1"
    (tmp_path / "key.pub").write_text(f"{key}\n")
    options = ["--name", "007", "--region", "ap-northeast-1", "--admin", ADMIN, "--api-cidr", "none"]
    init(tmp_path, *options, "--ssh-key", tmp_path / "key.pub")
    config = load_config(tmp_path / "platform.yaml")
    assert (config.name, config.aws.allowed_accounts, config.access.ssh.keys) == (
        "007",
        ["012345678901"],
        [key],
    )
    assert (config.cluster.public_access_cidrs, config.zones) == ([], ["ap-northeast-1a", "ap-northeast-1c"])


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--admin", ADMIN], "--api-cidr"),
        (["--region", "mars"], "region.*us-east-1"),
        (["--admin", "me", "--api-cidr", "none"], "auth.admins"),
        (["--ssh-key", "private"], "is a private key"),
    ],
)
def test_a_wrong_answer_writes_nothing(tmp_path, monkeypatch, options, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").write_text(private_text())
    with pytest.raises(UserError, match=says):
        init(tmp_path / "new", *options)
    assert not (tmp_path / "new").exists()


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "Pipfile").write_text("mine")
    with pytest.raises(UserError, match="already has Pipfile"):
        init(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("Pipfile", "mine")]


@pytest.mark.parametrize(
    ("record", "entry"),
    [
        (
            {"url": "file:///a%20b/eksmith-0.1.0-py3-none-any.whl"},
            {"path": "/a b/eksmith-0.1.0-py3-none-any.whl"},
        ),
        (
            {"url": "ssh://git@example.com/eksmith.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            {"git": "ssh://git@example.com/eksmith.git", "ref": "abc"},
        ),
        ({"url": "https://example.com/eksmith.whl"}, {"file": "https://example.com/eksmith.whl"}),
    ],
)
def test_the_pipfile_names_where_eksmith_came_from(tmp_path, monkeypatch, record, entry):
    installed = SimpleNamespace(read_text=lambda _: json.dumps(record))
    monkeypatch.setattr(origin, "metadata", SimpleNamespace(distribution=lambda _: installed))
    init(tmp_path / "new")
    assert tomllib.loads((tmp_path / "new/Pipfile").read_text())["packages"] == {"eksmith": entry}


@pytest.mark.parametrize(
    ("source", "entry"),
    [
        ("git+ssh://git@example.com/a/b.git", {"git": "ssh://git@example.com/a/b.git"}),
        ("git+ssh://git@example.com/b@fix/x", {"git": "ssh://git@example.com/b", "ref": "fix/x"}),
        ("/a b/eksmith", {"path": "/a b/eksmith"}),
    ],
)
def test_a_source_that_is_given_goes_in_its_place(tmp_path, source, entry):
    init(tmp_path, "--source", source)
    assert tomllib.loads((tmp_path / "Pipfile").read_text())["packages"] == {"eksmith": entry}
