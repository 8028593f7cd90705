"""Text that some layer between a configuration and a node might take for syntax."""

import unicodedata

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

# fmt: off
AWKWARD = [
    "${", "$${", "${path.module}", "$${x}", "$$${x}", "%{", "%%{", "%{ if true ~}", "~}", "${~", "}", "$", "a$", "%",
    "{{", "{{ .Release.Name }}", "<no value>", "\\", "\\n", "\\u00e9", "\\${", '"', '"""', "'", "`id`", "$(id)", "$&",
    "1e5", "1.30", "007", "0x1F", "0o17", "1_000", "1:30", "-0", ".inf", "2026-01-01", "true", "no", "y", "null", "~",
    "//", "__proto__", "constructor", "$jsii.byref", "camelCase", "a.b",
    "<<", "=", "#", ": ", "- ", "---", "\n---\n", "*a", "&a", "!",
    " ", "\t", "\n", "\r", "$\r\n", "\n--EKSMITH--\n", "\x1b", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff",
    "Zoë", "e\u0301", "\n\u0303", "鍵", "🔑", "\U0010ffff",
]
# fmt: on

_PIECES = st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0")
ANY_TEXT = st.lists(_PIECES, min_size=1, max_size=6).map("".join)

_WORDS = st.sampled_from(
    ["1e5", "1.30", "007", "0x1F", "1_000", "true", "no", "null", "constructor", "camelCase"]
)
LABEL_TEXT = _WORDS | st.from_regex(r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,10}[A-Za-z0-9])?", fullmatch=True)
IAM_TAG_TEXT = (
    _WORDS
    | st.sampled_from(["//", "__proto__", "Zoë 鍵", "𐐀"])
    | st.text(
        st.characters(categories=["Lu", "Ll", "Nd"], include_characters=" _.:/=+-@"), min_size=1, max_size=12
    )
)


def samples(strategy, count):
    """The same values on every run. Drawn up front, so that one run of Terraform can judge them all."""
    drawn = []

    @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(strategy)
    def draw(value):
        drawn.append(value)

    draw()
    return drawn


def texts(strategy, count, *, first=()):
    """Distinct, and in NFC, as both the configuration and Terraform hold text."""
    return list(
        dict.fromkeys(unicodedata.normalize("NFC", text) for text in [*first, *samples(strategy, count)])
    )
