"""Why a node can't join or be reached. Everything here only reads."""

from eksmith.doctor.examination import examine
from eksmith.doctor.results import Result, Status

__all__ = ["Result", "Status", "examine"]
