"""`eksmith state move` on a small app, with the real Terraform and the emulator's S3."""

import json
import subprocess

import pytest
from typer.testing import CliRunner

from eksmith.cli import app
from eksmith.errors import UserError
from eksmith.state.bucket import Bucket
from tests.support.emulated_aws import serve, unique
from tests.support.small_app import write_app
from tests.support.terraform import terraform

STACKS = ("shop-vpc", "billing")
KEY = "arn:aws:kms:us-east-1:123456789012:key/11111111-2222-3333-4444-555555555555"


@pytest.fixture(scope="module")
def aws():
    with serve() as aws:
        yield aws


class Project:
    def __init__(self, folder, s3):
        self.folder, self.s3, self.bucket = folder, s3, unique()
        s3.create_bucket(Bucket=self.bucket)
        write_app(folder)
        for name in STACKS:
            self.file(name).write_text(json.dumps({"version": 4, "serial": 1, "lineage": name}))

    def file(self, name):
        return self.folder / f"terraform.{name}.tfstate"

    def backend(self, name, **settings):
        return {
            "s3": {"bucket": self.bucket, "key": f"eks/{name}.tfstate", "region": "us-east-1", **settings}
        }

    def move(self, backends=None, **settings):
        chosen = {name: self.backend(name, **settings) for name in STACKS} | (backends or {})
        stacks = {name: {"terraform": {"backend": backend}} for name, backend in chosen.items()}
        (self.folder / "stacks.json").write_text(json.dumps(stacks))
        return CliRunner().invoke(app, ["state", "move", "--config", "stacks.json"], catch_exceptions=False)

    def put(self, key, content):
        self.s3.put_object(Bucket=self.bucket, Key=f"eks/{key}", Body=content)

    def objects(self):
        keys = [each["Key"] for each in self.s3.list_objects_v2(Bucket=self.bucket).get("Contents", [])]
        return {key: self.s3.get_object(Bucket=self.bucket, Key=key)["Body"].read() for key in keys}

    def files(self):
        return {file.name: file.read_bytes() for file in self.folder.glob("terraform.*")}

    def assert_refused(self, words, *backends):
        before = self.objects(), self.files()
        with pytest.raises(UserError, match=words):
            self.move(*backends)
        assert (self.objects(), self.files()) == before


@pytest.fixture
def project(aws, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
    return Project(tmp_path, aws.client("s3"))


def test_terraform_goes_on_from_the_bucket_unasked_and_the_files_are_kept(project):
    folder = project.folder / "cdktf.out/stacks/billing"
    folder.mkdir(parents=True)

    def use(backend):
        document = {"terraform": {"backend": backend}, "resource": {"terraform_data": {"x": {}}}}
        (folder / "cdk.tf.json").write_text(json.dumps(document))
        terraform(folder, "init", "-input=false")

    project.file("billing").unlink()
    use({"local": {"path": str(project.file("billing"))}})
    terraform(folder, "apply", "-auto-approve")
    before = project.files()

    project.move()
    assert project.files() == {f"{name}.moved-1": content for name, content in before.items()}
    assert project.objects() == {f"eks/{name}.tfstate": before[project.file(name).name] for name in STACKS}
    use(project.backend("billing", use_lockfile=True))
    terraform(folder, "plan", "-detailed-exitcode")
    assert "no local state" in project.move().stdout


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({"encrypt": True}, ("AES256", None)), ({"encrypt": True, "kms_key_id": KEY}, ("aws:kms", KEY))],
)
def test_it_encrypts_as_the_backend_would(project, settings, expected):
    project.move(**settings)
    stored = project.s3.head_object(Bucket=project.bucket, Key="eks/billing.tfstate")
    assert (stored["ServerSideEncryption"], stored.get("SSEKMSKeyId")) == expected


def test_it_finds_a_platforms_files_in_their_own_folder_and_says_which_it_leaves(project, monkeypatch):
    (project.folder / "state").mkdir()
    monkeypatch.setenv("EKSMITH_STATE_DIR", "state")
    project.file("shop-vpc").rename(project.folder / "state" / project.file("shop-vpc").name)
    project.file("other").write_text("{}")
    assert "Left terraform.other.tfstate" in project.move().stdout
    assert len(project.objects()) == 2
    assert project.file("other").exists()


def test_a_run_that_stopped_is_finished_and_no_backup_is_overwritten(project):
    project.put("billing.tfstate", project.file("billing").read_bytes())
    earlier = project.folder / "terraform.billing.tfstate.moved-1"
    earlier.write_text("earlier")
    project.move()
    assert earlier.read_text() == "earlier"
    assert project.objects()["eks/billing.tfstate"] == project.files()["terraform.billing.tfstate.moved-2"]
    assert len(project.objects()) == 2


@pytest.mark.parametrize("name", STACKS)
@pytest.mark.parametrize(
    ("suffix", "words"), [("", "already holds a state that differs"), (".tflock", "holds a lock")]
)
def test_nothing_moves_if_one_place_is_taken(project, name, suffix, words):
    project.put(f"{name}.tfstate{suffix}", b'{"lineage": "another"}')
    project.assert_refused(words)


def test_a_state_that_is_written_meanwhile_is_kept(project):
    project.put("billing.tfstate", b"theirs")
    with pytest.raises(UserError, match="Something else has just written"):
        Bucket(project.backend("billing")["s3"]).create("eks/billing.tfstate", b"ours")
    assert project.objects() == {"eks/billing.tfstate": b"theirs"}


def test_the_files_stay_if_the_bucket_gives_back_something_else(project, monkeypatch):
    create, before = Bucket.create, project.files()
    monkeypatch.setattr(Bucket, "create", lambda bucket, key, content: create(bucket, key, content[:-1]))
    with pytest.raises(UserError, match="differs from what was just written"):
        project.move()
    assert project.files() == before


def test_nothing_moves_while_terraform_has_a_file_locked(project):
    folder = project.folder / "running"
    folder.mkdir()
    project.file("billing").unlink()
    backend = {"local": {"path": str(project.file("billing"))}}
    document = {"terraform": {"backend": backend}, "resource": {"terraform_data": {"x": {}}}}
    (folder / "main.tf.json").write_text(json.dumps(document))
    terraform(folder, "init")
    terraform(folder, "apply", "-auto-approve")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["terraform", "destroy", "-no-color"], cwd=folder, text=True, **pipes) as waiting:
        assert any("Only 'yes' will be accepted" in line for line in waiting.stdout)
        project.assert_refused("Terraform is using")
        waiting.communicate("no\n")


def test_what_can_not_move_is_refused(project):
    project.assert_refused("keeps its state in a bucket", {name: {"local": {}} for name in STACKS})
    project.assert_refused("-migrate-state", {"billing": project.backend("billing", dynamodb_table="locks")})
    project.file("billing").write_text("[1")
    project.assert_refused("is not a Terraform state")


def test_a_bucket_that_doesnt_exist_is_named(project):
    absent = {"billing": project.backend("billing", bucket="absent-bucket")}
    project.assert_refused("The state bucket absent-bucket doesn't exist", absent)
