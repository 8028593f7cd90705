"""The command line. It never imports jsii or `stacks`, so it starts fast in any project."""
