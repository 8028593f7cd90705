"""The status of every component of one platform, and when support for its Kubernetes version ends."""

from dataclasses import dataclass
from pathlib import Path

from constructs_lib.config import PlatformConfig
from eksmith.aws import Aws
from eksmith.doctor.reader import Reader
from eksmith.outdated.rows import Row, Status, judge
from eksmith.versions import Answer, Live, Support, Versions, components, is_newer

_NO_VERSION: Answer[str] = Answer(
    None, reason="The cluster's Kubernetes version is unknown. Set `cluster.version`, or sign in to AWS."
)


@dataclass(frozen=True)
class Survey:
    file: Path
    config: PlatformConfig
    rows: list[Row]
    asked_aws: bool
    kubernetes: str | None
    """The version that AWS bills for: the live one, where that is known."""
    support: Support | None
    upgrade_policy: str

    def count(self, status: Status) -> int:
        return sum(row.status is status for row in self.rows)


def survey(file: Path, config: PlatformConfig, aws: Aws | None) -> Survey:
    versions, live = Versions(aws), Live(Reader(aws, config.name), config.name) if aws else None
    found = [(each, live.of(each) if live else None) for each in components(config)]
    control_plane, answer = found[0]
    running = answer.value[0] if answer and answer.value else control_plane.version
    target, rows = control_plane.version or running, []
    for each, deployed in found:
        kubernetes = each.held_at or target
        row = judge(each, deployed, versions.newest(each, kubernetes) if kubernetes else _NO_VERSION, config)
        if each.held_at and each.held_at != target:
            row.notes.append(f"This node group's own `version` keeps it at Kubernetes {each.held_at}.")
        rows.append(row)
    if running and target and is_newer(running, target):  # EKS upgrades a cluster when its support ends.
        note = f"The cluster runs {running}, which is newer than the file says. Set `cluster.version` to {running}."
        rows[0].notes.insert(0, note)
        for row in rows:
            if row.proposed:
                row.withdraw("--write won't update this until `cluster.version` matches the cluster.")
    policy = (live.upgrade_policy() if live else None) or config.cluster.upgrade_policy or "extended"
    return Survey(
        file, config, rows, bool(aws), running, versions.support(running) if running else None, policy
    )
