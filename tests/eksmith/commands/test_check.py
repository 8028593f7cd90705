import json
import subprocess
import sys

from typer.testing import CliRunner

from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.config_files import public_line, write


def run(*arguments, **environment):
    return CliRunner().invoke(app, ["check", *map(str, arguments)], env=environment)


def test_warnings_alone_pass(tmp_path):
    file = write(tmp_path, f"access: {{ssh: {{keys: no-pty {public_line()}}}}}")
    for result in (run(file), run("--config", file), run(EKSMITH_CONFIG=str(file))):
        assert result.exit_code == 0
        assert f"{file}:5: warning[ssh-key-restricted]" in result.stdout


def test_two_different_files_are_refused():
    assert isinstance(run("a.yaml", "--config", "b.yaml").exception, UserError)


def test_json(tmp_path):
    file = write(tmp_path, "tag: {}")
    result = run(file, "--format", "json")
    assert result.exit_code == 1
    assert json.loads(result.stdout) == {
        "ok": False,
        "findings": [
            {
                "code": "unknown-key",
                "severity": "error",
                "file": str(file),
                "line": 5,
                "path": "tag",
                "message": 'unknown key "tag"',
                "later": "",
                "fix": "did you mean tags?",
            }
        ],
    }


def test_github_annotations_are_escaped_and_relative_to_the_workspace(tmp_path):
    file = write(tmp_path, "tags%: {}", name="a,b.yaml")
    result = run(file, "--format", "github", GITHUB_WORKSPACE=str(tmp_path))
    assert result.stdout.splitlines()[0] == (
        "::error file=a%2Cb.yaml,line=5,title=unknown-key::"
        '["tags%25"]: unknown key "tags%25"%0Afix: did you mean tags?'
    )


def test_the_real_command_loads_nothing_heavy_and_prints_in_any_locale(tmp_path):
    file = write(tmp_path, f"größe: 1\naccess: {{ssh: {{keys: {public_line()}}}}}")
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "eksmith", "check", file],
        capture_output=True,
        text=True,
        env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "unknown-key" in result.stdout
    assert "pydantic" in imported
    assert not imported & {"jsii", "cdktf", "boto3", "botocore", "moto", "stacks"}
