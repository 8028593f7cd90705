"""The YAML parser's errors, as findings that name the cause and never quote the file."""

import re
from itertools import islice

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from constructs_lib.config.findings import Finding
from constructs_lib.config.private_keys import masked
from constructs_lib.reader.odd_characters import LINE_SEPARATORS, invisible_in, named
from constructs_lib.reader.rules import FILE_ENCODING, YAML_SYNTAX, YAML_TAB

# The parser notices these only later, and then reports a different cause.
_CAUSES = (
    (r"^<{7} ", "a merge conflict begins here", "resolve it, and remove its markers"),
    (r"^```", "this is a Markdown code fence", "remove it, and the one that closes it"),
    (r"^[ \t]*+(//|/\*)", "neither YAML nor JSON has this kind of comment", "begin comments with #"),
)
_MOST_CAUSES = 100
_LINES_BACK = 4
_FIXES = {
    "scanning an anchor": "quote a value that begins with &",
    "mapping values are not allowed": 'align the line with its siblings, and quote a value that contains ": "',
    "could not find expected ':'": "write `key: value`, with a space after the colon",
    "unknown escape": "in double quotes a backslash escapes: use single quotes, or double the backslash",
    "expected escape sequence": "in double quotes a backslash escapes: use single quotes, or double it",
    "cannot start any token": "quote a value that begins with this character",
    "quoted scalar": "close the quotes",
    "flow": "close the bracket, and put commas between its items",
    "block": "align the line with its siblings, and close any quotes before it",
}


def explain(error: Exception, text: str, file: str, last_line: int) -> Finding:
    lines = text.split("\n")

    def line_at(index: int) -> int:
        return text.count("\n", 0, index) + 1

    if isinstance(error, ReaderError):
        message = f"the control character U+{error.character:04X} isn't allowed in YAML"
        fix = "remove it, and save the file as UTF-8 text"
        return FILE_ENCODING.finding(message, fix, file=file, line=line_at(error.position))
    if not isinstance(error, MarkedYAMLError) or error.problem_mark is None:
        message, fix = "YAML can't be read from here on", "check any %YAML directive and \\U escape"
        invisible = _invisible_cause(lines, last_line + 1, file)
        return invisible or YAML_SYNTAX.finding(message, fix, file=file, line=last_line)

    line = line_at(error.problem_mark.index)
    if error.context == "while scanning an alias":
        message, fix = "YAML reads a * without quotes as the start of an alias", 'put it in quotes: "*"'
        return YAML_SYNTAX.finding(message, fix, file=file, line=line)
    for pattern, message, fix in _CAUSES:
        for cause in islice(re.finditer(pattern, text, re.MULTILINE), _MOST_CAUSES):
            # Further off, the same characters may be part of a script.
            if -1 <= line - (found := line_at(cause.start())) <= 2:
                return YAML_SYNTAX.finding(message, fix, file=file, line=found)
    indentation = lines[line - 1].removesuffix(lines[line - 1].lstrip())
    if "\t" in indentation or "'\\t'" in str(error.problem):
        message, fix = "this line has a tab where YAML needs spaces", "replace the tabs with spaces"
        return YAML_TAB.finding(message, fix, file=file, line=line)
    if invisible := _invisible_cause(lines, line, file):
        return invisible

    message = masked(str(error.problem))
    if error.context and error.context_mark:
        begun = line_at(error.context_mark.index)
        message += f", {error.context} that begins on line {begun}"
        # The parser only notices these at the next key, or at the end of the file.
        if "simple key" in error.context or "end of stream" in message:
            line = begun
    fix = next((fix for words, fix in _FIXES.items() if words in message), "correct the YAML on this line")
    return YAML_SYNTAX.finding(f"malformed YAML: {message}", fix, file=file, line=line)


def _invisible_cause(lines: list[str], noticed: int, file: str) -> Finding | None:
    """An invisible character on the line where the parser stopped, or just before it."""
    for number in range(min(noticed, len(lines)), max(noticed - _LINES_BACK, 0), -1):
        line = lines[number - 1]
        # In a comment, only a character that ends the comment can do harm.
        separator = next((character for character in line if character in LINE_SEPARATORS), None)
        if odd := separator or invisible_in(re.split(r"(?:^| )#", line, maxsplit=1)[0]):
            message = f"this line contains the invisible character {named(odd)}"
            fix = "delete it, or type a plain space or line break in its place"
            return YAML_SYNTAX.finding(message, fix, file=file, line=number)
    return None
