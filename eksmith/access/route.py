from enum import StrEnum


class Route(StrEnum):
    """The ways into a node, in the order in which they are preferred."""

    SSM = "ssm"
    EICE = "eice"
    DIRECT = "direct"
