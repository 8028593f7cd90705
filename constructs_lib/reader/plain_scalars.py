"""What unquoted text means where a number, a boolean or a free-form value is expected."""

import math
import re

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_FLOAT = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


class AmbiguousError(ValueError):
    """Its arguments are the message and the fix."""


def boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().lower())


def integer(text: str) -> int | None:
    text = text.strip()
    if re.fullmatch(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}", text):
        return int(text, 0)
    if not (match := re.fullmatch(r"([-+]?[0-9]{1,30})(\.0+)?", text)):
        return None
    number = int(match[1])
    if re.fullmatch(r"[-+]?0[0-7]+", text) and int(text, 8) != number:
        raise AmbiguousError(
            f"{text} is {int(text, 8)} in YAML 1.1, which reads it as octal, and {number} in YAML 1.2",
            "write the number without a leading zero",
        )
    return number


def free_form(text: str) -> str | int | float | bool:
    """The YAML type. With no schema to ask, a form that could be meant in two ways is refused."""
    if (truth := boolean(text)) is not None:
        if text.lower() in ("true", "false"):
            return truth
        message = f"{text} is a boolean to Helm, and text in YAML 1.2"
        raise AmbiguousError(message, f'write {str(truth).lower()}, or "{text}" in quotes')
    if re.fullmatch(r"0[0-9]{11}", text):  # an account id
        return text
    if re.fullmatch(r"[-+]?0[0-9]{1,30}", text):
        message = f"{text} could be text, a decimal number or an octal one"
        raise AmbiguousError(message, "quote it, or write the number in decimal without the leading zero")
    if "." not in text and (whole := integer(text)) is not None:
        return whole
    if re.fullmatch(r"[-+]?\.(inf|nan)", text, re.IGNORECASE):
        raise AmbiguousError(f"YAML reads {text} as a number that JSON doesn't allow", "quote it")
    if len(text) > 30 or not _FLOAT.fullmatch(text):
        return text
    number = float(text)
    # 1.30 may be a version and 1234e56 a commit, but a signed exponent is always a number's.
    if repr(number) != text and not (re.search(r"[eE][-+]", text) and math.isfinite(number)):
        raise AmbiguousError(f"as a number, {text} would become {number}", f"quote it, or write {number}")
    return number
