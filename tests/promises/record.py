"""`python -m tests.promises.record` adds what is new to the lists, and never takes a line away."""

from pathlib import Path

from tests.promises.surface import EXAMPLES, deployment, interface

LISTS = Path(__file__).with_name("lists")


def promised(name):
    file = LISTS / f"{name}.txt"
    return set(file.read_text().splitlines()) if file.exists() else set()


if __name__ == "__main__":
    LISTS.mkdir(exist_ok=True)
    for name, facts in [("interface", interface()), *((n, deployment(each)) for n, each in EXAMPLES.items())]:
        (LISTS / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted({*promised(name), *facts})))
