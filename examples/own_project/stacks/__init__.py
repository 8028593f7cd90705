"""This project's own stacks."""

# Before any module here imports a provider, so that only the resource types in use are loaded.
import constructs_lib  # noqa: F401
