"""The programs on the sandbox's PATH that stand in for a network. Each takes the sandbox's folder first."""
