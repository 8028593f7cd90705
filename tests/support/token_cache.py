"""An `aws` command that reuses the real one's recent answer to `aws eks get-token`.

Each start of the Kubernetes or Helm provider asks for a token, and the AWS CLI needs most of a second to start.
"""

import os
import shlex
import shutil
import tempfile
from functools import cache
from pathlib import Path

# A token is a signature of the keys, and lasts 15 minutes. With a role or a profile, the call may reach STS,
# which a test may be watching, so it is never skipped.
_SCRIPT = r"""
case " $* " in
    *" --role-arn "* | *" --profile "*) exec "$real" "$@" ;;
    *" eks get-token "*) ;;
    *) exec "$real" "$@" ;;
esac
variables=$(env | grep -e ^AWS_ -e ^KUBERNETES_EXEC_INFO= | sort)
files=$(cat "$AWS_CONFIG_FILE" "$AWS_SHARED_CREDENTIALS_FILE" 2>&1)
token=${0%/*}/$(echo "$* $variables $files" | sha256sum | cut -c1-32)
if [ -z "$(find "$token" -mmin -3 2>/dev/null)" ]; then
    "$real" "$@" >"$token.$$" && mv "$token.$$" "$token" || exit
fi
exec cat "$token"
"""


@cache
def _folder(real):
    folder = tempfile.TemporaryDirectory(prefix="eksmith-tokens-")
    script = Path(folder.name, "aws")
    script.write_text(f"#!/bin/sh\nreal={shlex.quote(real)}{_SCRIPT}")
    script.chmod(0o755)
    return folder


def with_token_cache(environment):
    path = environment["PATH"]
    return {**environment, "PATH": f"{_folder(shutil.which('aws', path=path)).name}{os.pathsep}{path}"}
