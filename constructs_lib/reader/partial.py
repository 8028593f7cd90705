"""The valid parts of a configuration that has errors, so that rules can still check those.

A field whose value is in doubt is absent, not defaulted. Reading it raises UnreadFieldError, which ends the rule
that tried. So no finding is based on a value that the user didn't mean.
"""

from typing import Any, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from constructs_lib.config.base import Model
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.annotations import bare, is_model
from constructs_lib.reader.conversion import REFUSED
from constructs_lib.reader.suggestions import Suggestion


def partial_config(data: dict[str, Any], unknown_keys: dict[KeyPath, Suggestion]) -> PlatformConfig:
    config: PlatformConfig = _Builder(unknown_keys).section(PlatformConfig, data, ())
    return config


class _Builder:
    def __init__(self, unknown_keys: dict[KeyPath, Suggestion]) -> None:
        # An unknown key may have been meant for any omitted field beside it, or where it belongs.
        self._doubtful_sections = {path[:-1] for path in unknown_keys}
        self._doubtful_names = {
            step for hint in unknown_keys.values() for home in hint.homes for step in home
        }
        self._misspelt = {(*path[:-1], hint.sibling) for path, hint in unknown_keys.items()}
        self._adapters: dict[tuple[type[Model], str], TypeAdapter[Any]] = {}

    def section(self, model: type[Model], data: dict[str, Any], path: KeyPath) -> Any:
        section = model.model_construct()
        for name in model.model_fields:
            if name in data:
                vars(section)[name] = self._field(model, name, data[name], (*path, name))
                section.model_fields_set.add(name)
            elif self._is_doubtful(name, path):
                vars(section)[name] = REFUSED
            if vars(section).get(name) is REFUSED:
                del vars(section)[name]
        return section

    def _is_doubtful(self, omitted: str, path: KeyPath) -> bool:
        if (
            omitted == "enabled"
        ):  # doubting it would skip the whole section, so do that only for a likely typo
            return (*path, omitted) in self._misspelt
        return path in self._doubtful_sections or omitted in self._doubtful_names

    def _field(self, model: type[Model], name: str, value: Any, path: KeyPath) -> Any:
        field = model.model_fields[name]
        if (sections := self._sections(bare(field.annotation), value, path)) is not None:
            return sections
        if (model, name) not in self._adapters:
            self._adapters[model, name] = TypeAdapter(field.rebuild_annotation())
        try:
            return self._adapters[model, name].validate_python(value)
        except ValidationError:
            return REFUSED

    def _sections(self, kind: Any, value: Any, path: KeyPath) -> Any:
        """Returns the valid parts of a section, or of a list or mapping of sections. Returns None for any other
        type.
        """
        if is_model(kind):
            return self.section(kind, value, path) if isinstance(value, dict) else None
        if get_origin(kind) not in (list, dict) or value is REFUSED:
            return None
        if not is_model(model := bare(get_args(kind)[-1])):
            return None
        if isinstance(value, list):
            return [self._item(model, item, (*path, index)) for index, item in enumerate(value)]
        try:
            TypeAdapter(kind).validate_python(dict.fromkeys(value, model.model_construct()))
        except ValidationError:  # one of the names
            return REFUSED
        return {name: self._item(model, item, (*path, name)) for name, item in value.items()}

    def _item(self, model: type[Model], item: Any, path: KeyPath) -> Any:
        if item is REFUSED:
            blank = model.model_construct()
            vars(blank).clear()
            return blank
        return self.section(model, item, path) if isinstance(item, dict) else model.model_validate(item)
