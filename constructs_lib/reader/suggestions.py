"""Suggests what an unknown key was meant to be. No suggestion is better than one with a different meaning."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from constructs_lib.config.base import Model
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.annotations import key_paths
from constructs_lib.reader.odd_characters import retyping

_Home = tuple[str, ...]

_LONGEST_GUESSED = 100
_UNITS = ("arn", "cidr", "day", "gib", "percent", "second")
"""Last words that only say what form a value has, so that people add them or leave them out."""
_OTHER_WORDS = ("mib", "tib", "kib", "hour", "minute", "code", "rule", "route", "host", "post")
"""Words that no key of ours has, and that are one letter from a word that some key has."""
_LOCAL_KEYS = (
    "arn",
    "enabled",
    "existing",
    "id",
    "key",
    "mode",
    "name",
    "policy",
    "prefix",
    "profile",
    "role",
    "type",
    "value",
    "values",
    "version",
)
"""Their meaning comes from their section, so the same key in another section is another setting."""


@dataclass(frozen=True)
class Suggestion:
    fix: str
    sibling: str | None = None
    """The key meant, if it is at the same level."""
    homes: tuple[_Home, ...] = ()
    """Where the key belongs, if it is at another."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The closest choice, whatever the case and the separators."""
    by_letters = {_letters(choice): choice for choice in choices}
    matches = difflib.get_close_matches(_letters(word[:_LONGEST_GUESSED]), by_letters, n=1, cutoff=cutoff)
    return by_letters[matches[0]] if matches else None


def suggest(key: str, model: type[Model], at: KeyPath) -> Suggestion:
    key, siblings = key[:_LONGEST_GUESSED], list(model.model_fields)
    if fix := retyping(key):
        return Suggestion(fix, sibling=nearest(key, siblings, cutoff=0.8))
    if sibling := nearest(key, siblings, cutoff=1.0):
        return _beside(sibling)
    if suggestion := _from_other_tools(key, model, at):
        return suggestion
    if sibling := _misspelt(key, siblings):
        return _beside(sibling)
    if key == "name" and at and isinstance(at[-1], str) and at not in _homes().get(at[-1], []):
        return Suggestion("remove it: the key above it is the name")
    if (name := _misspelt(key, _homes())) and (homes := _likely_homes(name, at)):
        return _elsewhere(homes)
    return Suggestion(f"remove it; the keys here are {', '.join(siblings)}")


def _beside(sibling: str) -> Suggestion:
    return Suggestion(f"did you mean {sibling}?", sibling=sibling)


def _elsewhere(homes: list[_Home]) -> Suggestion:
    places = " or ".join(".".join(home) for home in homes[:3])
    return Suggestion(f"it belongs at another level: did you mean {places}?", homes=tuple(homes))


@cache
def other_tools() -> dict[str, dict[str, dict[str, list[str]]]]:
    return tomllib.loads(Path(__file__).with_name("keys_of_other_tools.toml").read_text())


def _from_other_tools(key: str, model: type[Model], at: KeyPath) -> Suggestion | None:
    for each in model.__mro__:
        for kind, entries in other_tools().get(each.__name__, {}).items():
            for ours, theirs in entries.items():
                if _letters(key) not in map(_letters, theirs):
                    continue
                if kind == "advice":
                    return Suggestion(ours)
                home = tuple(ours.split("."))
                is_beside = ours in model.model_fields or home[:-1] == at != ()
                return _beside(home[-1]) if is_beside else _elsewhere([home])
    return None


def _misspelt(key: str, choices: Iterable[str]) -> str | None:
    return nearest(key, (choice for choice in choices if _is_typo(key, choice)), cutoff=0)


def _is_typo(written: str, key: str) -> bool:
    """Word by word, since min_pods is close to max_pods in letters and not in meaning."""
    theirs, ours = _words(written), _words(key)
    if len(theirs) == len(ours):
        return all(map(_is_same_word, theirs, ours))
    shorter, longer = sorted([theirs, ours], key=len)
    if longer[:-1] == shorter and (longer[-1] in _UNITS or longer[-1].isdigit()):
        return True
    return _likeness("".join(theirs), "".join(ours)) > 0.93  # about one letter in eight


def _is_same_word(written: str, word: str) -> bool:
    if written == word:
        return True
    if written in _vocabulary():
        return False
    one_letter_differs = len(written) == len(word) > 2 and sum(map(str.__ne__, written, word)) == 1
    return one_letter_differs or sorted(written) == sorted(word) or _likeness(written, word) >= 0.8


def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()


def _likely_homes(name: str, at: KeyPath) -> list[_Home]:
    """The closest places of a key, less those where it would be about something else."""
    if name in _LOCAL_KEYS:
        return []
    homes = _homes()[name]
    if at:  # one section's setting is not meant for a named group or pool of another
        homes = [home for home in homes if "<name>" not in home or home[0] == at[0]]
    closest = max((_shared_steps(home, at) for home in homes), default=0)
    homes = [home for home in homes if _shared_steps(home, at) == closest]
    # A key deep inside another section, such as a controller's role, is about that section's own things.
    deepest = min(map(len, homes), default=0) + 1
    return sorted((home for home in homes if len(home) <= deepest), key=len)


def _letters(word: str) -> str:
    return re.sub(r"[-_ ]", "", word).lower()


def _words(key: str) -> list[str]:
    """In lower case and in the singular."""
    words = filter(None, re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", key))
    return [re.sub(r"(?<=ss)es$|(?<=.[^s])s$", "", re.sub(r"ies$", "y", word.lower())) for word in words]


def _shared_steps(home: _Home, at: KeyPath) -> int:
    return sum(ours == theirs for ours, theirs in zip(home, at, strict=False))


@cache
def _vocabulary() -> set[str]:
    return {word for key in _homes() for word in _words(key)}.union(_OTHER_WORDS)


@cache
def _homes() -> dict[str, list[_Home]]:
    homes: dict[str, list[_Home]] = {}
    for path in key_paths(PlatformConfig):
        homes.setdefault(path[-1], []).append(path)
    return homes
