"""A platform's stacks and network as Mermaid, drawn from its configuration alone."""
