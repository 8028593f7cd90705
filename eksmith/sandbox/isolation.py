"""The environment in which nothing of the user's can lead a tool to real AWS or a real cluster."""

import site
from collections.abc import Mapping

from eksmith.sandbox.folder import LOCATION_VARIABLE, SandboxFolder
from eksmith.toolchain import Toolchain

_DROPPED_PREFIXES = (
    *("AWS_", "AMAZON_", "BOTO_", "EC2_", "MOTO_"),
    *("TF_", "TFE_", "TERRAFORM_", "TOFU_", "CDKTF_", "CDKTN_"),
    *("KUBE", "HELM_", "ETCD", "DOCKER_", "XDG_"),
)
_KEPT = {"TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER", "CDKTF_LOG_LEVEL"}
_LOOPBACK = "127.0.0.1,localhost,::1"


def scrubbed(base: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in base.items()
        if name in _KEPT
        or not (name.upper().startswith(_DROPPED_PREFIXES) or name.upper().endswith("_PROXY"))
    }


def isolated(base: Mapping[str, str], folder: SandboxFolder, toolchain: Toolchain) -> dict[str, str]:
    """`base` with the toolchain, and with none of the user's credentials, settings or dot-files."""
    return {
        # Both default to places under the home folder, and hold only code.
        "JSII_RUNTIME_PACKAGE_CACHE_ROOT": str(toolchain.root / "jsii-cache"),
        **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
        **toolchain.environment(scrubbed(base)),
        LOCATION_VARIABLE: str(folder.root),
        "HOME": str(folder.home),
        "KUBECONFIG": str(folder.home / ".kube" / "config"),
        "AWS_CONFIG_FILE": str(folder.home / ".aws" / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder.home / ".aws" / "credentials"),
        "BOTO_CONFIG": str(folder.home / ".boto"),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_PAGER": "",
    }


def network_variables(aws_endpoint: str, proxy: str) -> dict[str, str]:
    """AWS calls go to the emulator; a request for any other host goes to a proxy that refuses it."""
    proxies = {"http_proxy": proxy, "https_proxy": proxy, "all_proxy": proxy, "no_proxy": _LOOPBACK}
    return {
        "AWS_ENDPOINT_URL": aws_endpoint,
        **proxies,
        **{name.upper(): value for name, value in proxies.items()},
    }


def project_variables(folder: SandboxFolder) -> dict[str, str]:
    """The app's state, output and charts are the sandbox's own."""
    return {
        "EKSMITH_STATE_DIR": str(folder.state),
        "EKSMITH_CHART_REPOSITORY": str(folder.charts),
        # The cdktf command reads the first, and `python main.py` the second.
        "CDKTF_OUTPUT": str(folder.output),
        "CDKTF_OUTDIR": str(folder.output),
    }
