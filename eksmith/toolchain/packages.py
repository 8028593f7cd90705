"""What the toolchain holds. To add a tool, add a line; its programs are linked into `bin`."""

import sys

CHANNEL = "conda-forge"

TOOLS = {
    "nodejs": "22.22.3",
    "terraform": "1.15.5",
    "opentofu": "1.11.5",
    "etcd": "3.4.16",
    "kubernetes-server": "1.34.3",
    "kubernetes-client": "1.34.3",
    "awscli": "2.36.47",
    "aws-session-manager-plugin": "1.2.398.0",
    "openssh": "10.5p1",
    "rsync": "3.4.4",
}
if sys.platform == "linux":
    TOOLS["bubblewrap"] = "0.11.1"  # It isolates the sandbox's stand-in nodes.

# Each must be the version that its Python binding pins.
PROVIDERS = {
    "aws": "6.25.0",
    "helm": "3.1.1",
    "kubernetes": "2.38.0",
}


def conda_specs() -> list[str]:
    providers = {f"terraform-provider-{name}": version for name, version in PROVIDERS.items()}
    return [f"{name}=={version}" for name, version in (TOOLS | providers).items()]
