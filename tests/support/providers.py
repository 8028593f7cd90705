"""A provider mirror whose packages are scripts that start the real providers.

Terraform hashes each provider's package in every command. For the AWS provider that is a gigabyte, and more
than a third of the processor time of a short command. `eksmith sandbox demo` still uses the toolchain's mirror.
"""

import shlex
import tempfile
from functools import cache
from pathlib import Path

from eksmith.toolchain import Toolchain


@cache
def _folder():
    return tempfile.TemporaryDirectory(prefix="eksmith-providers-")


@cache
def mirror_of(real):
    mirror = Path(tempfile.mkdtemp(dir=_folder().name))
    for package in real.glob("*/*/*/*/*"):
        (program,) = package.glob("terraform-provider-*")
        script = mirror / program.relative_to(real)
        script.parent.mkdir(parents=True)
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n')
        script.chmod(0o755)
    return mirror


@cache
def provider_variables():
    """Points Terraform and OpenTofu at the mirror and at no registry, and makes providers cheaper to run."""
    settings = Path(_folder().name, "terraform.rc")
    mirror = mirror_of(Toolchain.find().provider_mirror)
    settings.write_text(
        f'disable_checkpoint = true\nprovider_installation {{\n  filesystem_mirror {{ path = "{mirror}" }}\n}}\n'
    )
    # Otherwise each provider makes a certificate when it starts, and writes a log that Terraform discards.
    logs = ("SDK", "SDK_PROTO", "SDK_FRAMEWORK", "SDK_HELPER_SCHEMA", "SDK_MUX", "PROVIDER_AWS")
    quiet = {f"TF_LOG_{log}": "off" for log in logs}
    return {"TF_CLI_CONFIG_FILE": str(settings), "TF_DISABLE_PLUGIN_TLS": "1", **quiet}
