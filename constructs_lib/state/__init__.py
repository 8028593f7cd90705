"""Stops a plan whose state doesn't match the platform. docs/state.md says what is refused, and why in this way."""
