"""The programs that eksmith drives: where they are, and the environment they run in."""

from eksmith.toolchain.toolchain import Toolchain

__all__ = ["Toolchain"]
