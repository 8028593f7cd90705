"""Where eksmith comes from. The name `eksmith` on a package index is not ours, so nothing may ask for that."""

import json
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit
from urllib.request import url2pathname


@dataclass(frozen=True)
class Origin:
    url: str
    """As pip takes it: a folder's or a wheel's URL, or `git+URL@ref`."""

    @classmethod
    def parse(cls, source: str) -> Self:
        return cls(source if "://" in source else Path(source).expanduser().absolute().as_uri())

    @classmethod
    def installed(cls) -> Self | None:
        """None where the installer kept no record."""
        record = json.loads(metadata.distribution("eksmith").read_text("direct_url.json") or "{}")
        if vcs := record.get("vcs_info"):
            return cls(f"{vcs['vcs']}+{record['url']}@{vcs['commit_id']}")
        return cls(record["url"]) if "url" in record else None

    def pipfile_entry(self) -> dict[str, str]:
        url = urlsplit(self.url)
        if url.scheme.startswith("git+"):
            # Only the path's @ starts a ref: the host may have one too, and a ref may have slashes.
            ref = url.path.partition("@")[2]
            repository = self.url.removeprefix("git+").removesuffix(f"@{ref}")
            return {"git": repository, **({"ref": ref} if ref else {})}
        return {"path": url2pathname(url.path)} if url.scheme == "file" else {"file": self.url}
