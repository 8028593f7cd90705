"""Fargate profiles."""

from fnmatch import fnmatchcase
from typing import Annotated

from constructs_lib.config.base import Many, Model
from constructs_lib.config.scalars import Zone, shaped


class FargateSelector(Model):
    namespace: Annotated[str, shaped(r"[a-z0-9*?][a-z0-9*?-]{0,62}", "a namespace, or a pattern: jobs-*")]
    """The namespace of the pods to run on Fargate. `*` and `?` are wildcards."""
    labels: dict[str, str] = {}
    """The labels that a pod must have to match. If you leave it out, every pod in the namespace matches."""


class FargateProfileConfig(Model):
    selectors: Many[FargateSelector]
    """Which pods run on Fargate. A pod must match one of the selectors. Changing them replaces the Fargate
    profile."""
    zones: Many[Zone] = []
    """The Availability Zones of the pods. The default is every zone of the network. Changing them replaces the
    Fargate profile."""
    tags: dict[str, str] = {}
    """AWS tags for the Fargate profile. Its pods don't get them. Changing them replaces nothing."""

    def runs(self, namespace: str, labels: dict[str, str]) -> bool:
        """Whether a pod of this namespace and these labels goes to Fargate."""
        return any(
            fnmatchcase(namespace, selector.namespace)
            and all(
                any(fnmatchcase(k, key) and fnmatchcase(v, value) for k, v in labels.items())
                for key, value in selector.labels.items()
            )
            for selector in self.selectors
        )
