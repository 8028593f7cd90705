"""Results as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence

from eksmith.on_call.results import Output, Result, Status
from eksmith.terminal import printable


def output_lines(result: Result, output: Output) -> Iterator[str]:
    """Each starts with the node's label, and has no control character that could hide or forge one."""
    if output.text:
        for line in output.text.removesuffix("\n").split("\n"):
            yield f"{_label(result)} | {printable(line.removesuffix(chr(13)))}"
    if output.truncated:
        yield f"{_label(result)} ! The output is truncated. To see all of it, run `eksmith ssh NODE -- COMMAND`."


def failure_lines(result: Result) -> list[str]:
    if result.status is Status.SUCCEEDED:
        return []
    code = "" if result.exit_code is None else f" with exit status {result.exit_code}"
    return [printable(f"{_label(result)} ! {_words(result.status)}{code}. {result.reason}".rstrip())]


def summary_lines(results: Sequence[Result]) -> Iterator[str]:
    counts = Counter(result.status for result in results)
    yield ", ".join(f"{counts[status]} {_words(status)}" for status in Status if counts[status]) + "."
    for status in Status:
        if counts[status] and status is not Status.SUCCEEDED:
            ids = " ".join(result.node.instance_id for result in results if result.status is status)
            yield f"{_words(status)}: {ids}"


def as_json(result: Result) -> dict[str, object]:
    return {
        "name": result.node.name,
        "instance_id": result.node.instance_id,
        "group": result.node.group,
        "status": result.status,
        "via": result.via,
        "exit_code": result.exit_code,
        "reason": result.reason,
        "stdout": result.stdout.text,
        "stdout_truncated": result.stdout.truncated,
        "stderr": result.stderr.text,
        "stderr_truncated": result.stderr.truncated,
    }


def _label(result: Result) -> str:
    return f"{result.node.name.partition('.')[0]} {result.node.instance_id}"


def _words(status: Status) -> str:
    return status.replace("_", " ")
