"""What any text in a configuration must be."""

import re
import unicodedata
from typing import Any

from constructs_lib.config.private_keys import holds_private_key

# CDKTF hides a number token in a double near -1e289, and looks for such digits inside text too.
_TOKEN_LOOKALIKE = re.compile(r"TfToken\[|-\d\.\d{10,16}e\+289")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def looks_like_token(text: str) -> bool:
    return _TOKEN_LOOKALIKE.search(text) is not None


def clean_text(text: str) -> str:
    """In NFC, as Terraform would make it. Raises ValueError for what can't be deployed."""
    if "\0" in text:
        raise ValueError("text can't hold a NUL character")
    if _LONE_SURROGATE.search(text):
        raise ValueError("text can't hold half of a surrogate pair")
    if holds_private_key(text):
        raise ValueError("this holds a private key, which must never be deployed")
    return unicodedata.normalize("NFC", text)


def clean_value(value: Any) -> Any:
    """`clean_text` throughout lists and mappings."""
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, list):
        return [clean_value(item) for item in value]
    if isinstance(value, dict):
        cleaned = {clean_value(key): clean_value(item) for key, item in value.items()}
        if len(cleaned) < len(value):
            raise ValueError("two keys differ only in how their accents are encoded")
        return cleaned
    return value
