"""The edits that update a platform's pinned versions. Each is tried first on every platform that it affects."""

from collections.abc import Hashable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from constructs_lib.config import ConfigError, PlatformConfig
from constructs_lib.reader.editing import Edit
from constructs_lib.reader.file import read_file
from constructs_lib.reader.layers import bases_of, real_path
from constructs_lib.reader.loading import config_files
from constructs_lib.rules import check
from eksmith.outdated.rows import Row
from eksmith.outdated.survey import Survey
from eksmith.versions import Component, components, is_newer


class Pins:
    """Withdraws each row's proposed version if it can't be written safely. Nothing is written before `write`."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._edit = survey, Edit(survey.file)
        self._places: list[tuple[Row, Path]] = []
        proposals = [row for row in survey.rows if row.proposed]
        self._wanted = {(_needs(row.component, survey.config), row.proposed) for row in proposals}
        self._platforms = _platforms_near(survey.file) if proposals else {}
        self._errors = {file: _errors(config) for file, config in self._platforms.items()}
        for row in proposals:
            self._add(row)

    def write(self) -> list[Path]:
        files = self._edit.write()
        for row, place in self._places:
            row.written_to = place
        return files

    def _add(self, row: Row) -> None:
        assert row.proposed
        now = self._platforms[self._survey.file]
        pin = next(each.version for each in components(now) if each.path == row.component.path)
        if pin and not is_newer(row.proposed, pin):  # Another platform has just updated a shared base.
            self._places.append((row, self._edit.holder(row.component.path) or self._survey.file))
            return
        why = None
        for in_leaf in (False, True):
            trial = deepcopy(self._edit)
            try:
                place = trial.set(row.component.path, row.proposed, in_leaf=in_leaf)
            except ConfigError as error:
                why = f"{error.findings[0].message}: {error.findings[0].fix}"
                continue
            if (why := self._why_unsafe(trial)) is None:
                self._edit = trial
                self._places.append((row, place))
                return
        row.withdraw(f"--write won't update this, because {why}.")

    def _why_unsafe(self, trial: Edit) -> str | None:
        texts = {real_path(file): trial.text(file) for file in trial.changed}
        for file, before in self._platforms.items():
            if texts.keys().isdisjoint(map(real_path, before._source.files)):
                continue
            reading = read_file(file, texts=texts)
            if reading.findings or reading.config is None:
                return f"{file} would become invalid: {reading.findings[0].message}"
            if refused := _errors(reading.config) - self._errors[file]:
                return f"`eksmith check` would refuse {file}: {min(refused)}"
            after = {each.path: each.version for each in components(reading.config)}
            for each in components(before):
                version = after.get(each.path)
                if version != each.version and (_needs(each, before), version) not in self._wanted:
                    return f"{each.key} in {file} uses the same value, and may need another version"
        return None


def _needs(component: Component, config: PlatformConfig) -> Hashable:
    """Components for which this is equal can use the same version."""
    what = (component.machine.os, component.hardware) if component.machine else component.name
    # An existing cluster's version may be unknown. Its name then keeps it apart from every other platform.
    kubernetes = components(config)[0].version or config.name
    return what, component.held_at or kubernetes, component.why_not_writable, config.partition


def _errors(config: PlatformConfig) -> set[str]:
    return {f"{each.path}: {each.message}" for each in check(config) if each.severity == "error"}


def _platforms_near(file: Path) -> dict[Path, PlatformConfig]:
    """This platform, and those that share a file with it: beside the file or its bases, or one folder down."""
    own = {real_path(file), *bases_of(file)}
    folders = {each.parent for each in own}
    found = {real_path(file): file}
    for folder in sorted(folders):
        with suppress(OSError):
            folders |= {each for each in folder.iterdir() if each.is_dir() and not each.name.startswith(".")}
    for folder in sorted(folders):
        with suppress(ConfigError):
            for other in config_files(folder):
                if not own.isdisjoint([real_path(other), *bases_of(other)]):
                    found.setdefault(real_path(other), other)
    readings = {each: read_file(each) for each in found.values()}
    return {each: read.config for each, read in readings.items() if read.config and not read.findings}
