"""Attributes that hold a document as text: Helm values, add-on values, policies and user data."""

import base64
from functools import cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eksmith.plan.model import UNKNOWN, listed


def parse_document(text: Any) -> Any:
    """YAML or JSON. UNKNOWN where it isn't known yet or can't be read. The result is shared: don't change it."""
    if text is None:
        return None
    return _parsed(text) if isinstance(text, str) else UNKNOWN


@cache
def _parsed(text: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError):  # ValueError: a date that doesn't exist.
        return UNKNOWN


def decoded(user_data: Any) -> Any:
    """As it is, if it isn't text in base64."""
    try:
        return base64.b64decode(user_data or "").decode()
    except (TypeError, ValueError):
        return user_data


def helm_values(texts: Any) -> Any:
    """A release's `values`, each document laid over those before it."""
    merged: Any = {}
    for document in [UNKNOWN] if texts is UNKNOWN else map(parse_document, listed(texts)):
        if not isinstance(document, dict | None):
            return UNKNOWN
        merged = _laid_over(merged, document or {})
    return merged


def _laid_over(lower: Any, upper: Any) -> Any:
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return upper
    return lower | {key: _laid_over(lower.get(key), each) for key, each in upper.items()}
