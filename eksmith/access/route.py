from enum import StrEnum


class Route(StrEnum):
    """The network paths to a node, in the order in which they are preferred."""

    SSM = "ssm"
    EICE = "eice"
    DIRECT = "direct"
