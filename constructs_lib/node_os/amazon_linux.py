"""What the versions of Amazon Linux share: cloud-init, MIME user data, and how their AMIs are published.

Sources: awslabs/amazon-eks-ami; aws/karpenter-provider-aws, pkg/providers/amifamily.
"""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from constructs_lib.config.karpenter import KubeletConfig
from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os import boot_parts, node_config
from constructs_lib.node_os.authorized_keys import key_parts, login_in
from constructs_lib.node_os.base import Disks, Mistake, NodeOs
from constructs_lib.node_os.documents import LimitError, toml_document, yaml_documents
from constructs_lib.node_os.folding import signs_of_folding
from constructs_lib.node_os.inputs import (
    LIMIT_BYTES,
    BootSettings,
    Encoder,
    Join,
    Login,
    UserDataError,
    UserDataInputs,
)
from constructs_lib.node_os.kubelet import KubeletSettings, configuration_of
from constructs_lib.node_os.logs import NODE_LOGS, end_of
from constructs_lib.node_os.mime import (
    BOOTHOOK,
    CLOUD_CONFIG,
    NODE_CONFIG,
    Part,
    archive,
    own_parts,
    readable_parts,
    unpack,
)

RELEASE_PATTERN = r"v\d{8}"
EXAMPLE_RELEASE = "v20260714"
FIRST_RELEASES = {
    "1.30": "v20240417",
    "1.31": "v20240813",
    "1.32": "v20241211",
    "1.33": "v20250423",
    "1.34": "v20250827",
    "1.35": "v20251217",
    "1.36": "v20260422",
    "1.37": "v20260826",
}
"""An AMI release is named by its date. No AMI is older than its Kubernetes version, which shipped on these days.
Source: endoflife.date's kubernetes page, up to 1.36."""

CLOUD_INIT_LOG = "tail -n 500 /var/log/cloud-init-output.log"
BUNDLE_LOGS = {**NODE_LOGS, "cloud-init": end_of("/var/log/cloud-init-output.log")}
BOOTSTRAP = "/etc/eks/bootstrap.sh"
CALLS_BOOTSTRAP = re.compile(rf"^[^#\n]*{re.escape(BOOTSTRAP)}", re.MULTILINE)

_READ_ALL = (
    "set `user_data_format: node_config`, so that nodeadm reads every NodeConfig. This rolls the nodes"
)
_KARPENTER_ALWAYS_SETS = {
    "maxPods": "remove it, and set kubelet.max_pods on the node class",
    "registerWithTaints": "remove it, and set taints on the node pool",
}
_STOCK_USERS = ("ec2-user", "root")


class AmazonLinux(NodeOs):
    disks = Disks(snapshot_gib=20, first_raid0_release="v0")
    installs_key_pair = True

    @abstractmethod
    def ami_family(self, hardware: Hardware) -> tuple[str, str]:
        """The AMIs' folder among the SSM parameters, and the start of their names."""

    @abstractmethod
    def boot_parts(self, boot: BootSettings) -> Iterator[Part]: ...

    @abstractmethod
    def join_part(self, join: Join) -> Part: ...

    @abstractmethod
    def parse_join_part(self, part: Part) -> UserDataInputs | None:
        """The inverse of `join_part`. None for any other part."""

    def image_id_parameter(self, hardware: Hardware, kubernetes: str, release: str) -> str:
        return f"{self._parameters(hardware, kubernetes, release)}/image_id"

    def newest_release_parameter(self, hardware: Hardware, kubernetes: str) -> str:
        return f"{self._parameters(hardware, kubernetes, 'latest')}/release_version"

    def _parameters(self, hardware: Hardware, kubernetes: str, release: str) -> str:
        folder, name = self.ami_family(hardware)
        leaf = "recommended" if release == "latest" else f"{name}-{kubernetes}-{release}"
        return f"/aws/service/eks/optimized-ami/{kubernetes}/{folder}/{leaf}"

    def render(self, login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
        # The cluster's details go last: a later NodeConfig wins, and bootstrap.sh starts the kubelet.
        return archive(
            [
                *key_parts(login),
                *self.boot_parts(boot),
                *own_parts(own, encode),
                *([self.join_part(join)] if join else []),
            ]
        )

    def parse(self, text: str) -> UserDataInputs | None:
        if not text.startswith("MIME-Version:"):
            return None
        try:
            parts = unpack(text)
            joined = self.parse_join_part(parts[-1]) if parts else None
            login = login_in(parts[0]) if parts else None
        except ValueError:
            return None
        between = parts[bool(login) : len(parts) - bool(joined)]
        boot = {key: part for part in between if (key := boot_parts.key_of(part))}
        own = [part for part in between if not boot_parts.key_of(part)]
        inputs = replace(joined or UserDataInputs(), boot=boot, own=own or None)
        return replace(inputs, keys=tuple(login.keys), login_user=login.user) if login else inputs

    def mistakes(self, own: str, *, by_karpenter: bool = False) -> Iterator[Mistake]:
        parts = readable_parts(own)
        if folded := list(signs_of_folding(own, parts)):
            yield from folded
            return
        has_header = re.match(r"\s*(#!|#cloud-|mime-|content-)", own, re.IGNORECASE)
        for part in parts:
            if part.content_type in (NODE_CONFIG, CLOUD_CONFIG):
                yield from _yaml_mistakes(part, _KARPENTER_ALWAYS_SETS if by_karpenter else ())
            elif not has_header and re.search(r"^kind: *NodeConfig", part.text, re.MULTILINE):
                message = "this NodeConfig lacks nodeadm's apiVersion, so it would run as a shell script"
                yield Mistake(message, f"add the line `apiVersion: {node_config.HEAD['apiVersion']}`")
            elif not has_header and _is_node_config(part):
                message = (
                    "this NodeConfig would run as a shell script, because none of its lines starts with"
                    " `apiVersion: node.eks.aws/`"
                )
                yield Mistake(message, _READ_ALL, stops_node=False)

    def kubelet_settings(self, own: str) -> KubeletSettings:
        return node_config.kubelet_settings(node_config.read_by_nodeadm(readable_parts(own)))

    def overruled(self, own: str, karpenter_kubelet: KubeletConfig | None) -> Iterator[Mistake]:
        for part in readable_parts(own):
            if part.content_type == NODE_CONFIG and node_config.sets_cluster(part):
                message = "spec.cluster would be overwritten by a later NodeConfig with the cluster's details"
                yield Mistake(message, "remove spec.cluster")
        if karpenter_kubelet:
            given = self.kubelet_settings(own).configuration
            of_class = configuration_of(karpenter_kubelet)
            for name, fix in _KARPENTER_ALWAYS_SETS.items():
                if name in given and name not in of_class:
                    yield Mistake(f"Karpenter overwrites the kubelet setting {name}", fix)
            for name, value in of_class.items():
                if not isinstance(value, dict) and given.get(name, value) != value:
                    fix = "set it only once: either in user_data, or under the node class's kubelet key"
                    yield Mistake(f"Karpenter overwrites the kubelet setting {name}", fix)

    def commands(self, own: str) -> str:
        text = "\n".join(part.text for part in readable_parts(own) if part.content_type != NODE_CONFIG)
        return re.sub(r"(?m)^[ \t]*#.*", "", text[:LIMIT_BYTES]).replace("\\\n", " ")

    def has_user(self, user: str, own: str) -> bool:
        early = (part.text for part in readable_parts(own) if part.content_type in (CLOUD_CONFIG, BOOTHOOK))
        named = re.compile(rf"(?<![\w-]){re.escape(user)}(?![\w-])")
        return user in _STOCK_USERS or any(map(named.search, early))


def refuse_toml(text: str) -> None:
    document = {}
    with suppress(ValueError):
        document = toml_document(text)
    if "settings" in document:
        raise UserDataError("the user data is Bottlerocket's TOML, which Amazon Linux can't run")


def _is_node_config(part: Part) -> bool:
    documents = part.documents() if "NodeConfig" in part.text else None
    return any(isinstance(each, dict) and each.get("kind") == "NodeConfig" for each in documents or [])


def _yaml_mistakes(part: Part, overwritten: Collection[str]) -> Iterator[Mistake]:
    try:
        documents = yaml_documents(part.text)
    except LimitError as error:
        fix = "use fewer levels of nesting, and fewer YAML aliases"
        yield Mistake(f"the {part.content_type} part can't be read: {error}", fix)
        return
    if documents is None:
        fix = (
            "correct the YAML, and write `user_data: |` to keep its line breaks."
            " If you meant a shell script, start it with #!/bin/bash"
        )
        yield Mistake(f"the {part.content_type} part is not valid YAML", fix)
    elif part.content_type == NODE_CONFIG:
        for index, document in enumerate(documents):
            for fault in node_config.faults(document, overwritten):
                yield replace(fault, stops_node=False) if index else fault
        if len(documents) > 1:
            message = f"nodeadm would read only the first of these {len(documents)} YAML documents"
            yield Mistake(message, _READ_ALL, stops_node=False)
