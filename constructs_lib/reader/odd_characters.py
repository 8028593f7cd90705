"""Characters that word processors, chat and web pages put into text, and that look like others or like nothing."""

import re
import unicodedata

CURLY_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb\u2039\u203a"
LINE_SEPARATORS = "\x85\u2028\u2029"
"""The YAML parser ends a line at these, and most editors don't."""

# Emoji and several scripts need the two joiners.
_NEEDED_JOINER = re.compile(r"(?<=[^\x00-\x7f])[\u200c\u200d](?=[^\x00-\x7f])")
_NAMES = {"\x85": "next line", "\ufeff": "byte order mark"}


def invisible_in(text: str) -> str | None:
    """The first character that shows as nothing, or as a space that it isn't."""
    if text.isascii():
        return None
    odd = (c for c in _NEEDED_JOINER.sub("", text) if not c.isascii() and not c.isprintable())
    return next((c for c in odd if unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp", "Zs")), None)


def named(character: str) -> str:
    """As in `U+00A0 (no-break space)`."""
    name = _NAMES.get(character) or unicodedata.name(character, "control character").lower()
    return f"U+{ord(character):04X} ({name})"


def retyping(text: str) -> str | None:
    """Returns how to fix text that was refused, if such a character is the likely cause."""
    if odd := invisible_in(text):
        return f"type it again: it contains the invisible character {named(odd)}"
    if any(quote in text for quote in CURLY_QUOTES):
        return "replace the curly quotes with straight ones"
    if dash := re.search("[\u2010-\u2015\u2212]", text):
        return f"replace {named(dash[0])} with a plain hyphen"
    return None
