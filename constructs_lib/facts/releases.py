"""The newest AMI releases and charts that eksmith knows. Unlike the keys' defaults, these are updated."""

import csv

from constructs_lib.facts.table_files import table_lines

AMIS_DATE = "2026-08-05"
CHARTS_DATE = "2026-08-20"
"""Each is the day on which the newest release in its table came out."""


def ami_releases(system: str) -> dict[str, list[str]]:
    """By release, the Kubernetes versions that it has images for."""
    rows = csv.reader(table_lines("ami_releases.csv"))
    return {release: kubernetes.split() for name, release, kubernetes in rows if name == system}


def chart_releases() -> dict[str, str]:
    """By the name of each controller's chart."""
    return {row[0]: row[1] for row in csv.reader(table_lines("chart_releases.csv"))}
