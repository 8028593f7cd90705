"""The control plane, and what must exist before the first node."""
