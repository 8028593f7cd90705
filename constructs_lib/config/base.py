"""What every configuration model shares."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

T = TypeVar("T")


class Model(BaseModel):
    """Frozen, and closed to unknown keys. An attribute's docstring is its help text."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Feature(Model):
    """A section that may also be written as just `true` or `false`."""

    enabled: bool = True
    """Whether to build this."""

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, value: Any) -> Any:
        return {"enabled": value} if isinstance(value, bool | str) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


Many = Annotated[list[T], BeforeValidator(_as_list)]
"""A list, for which a single value may stand."""
