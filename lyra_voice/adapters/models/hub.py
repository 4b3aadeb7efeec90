"""Addresses on the Hugging Face Hub, and what it says of models outside the manifest."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from lyra_voice.adapters.models import web
from lyra_voice.adapters.models.source import RemoteFile, Source
from lyra_voice.core.errors import LyraError

_CHECKSUM = re.compile(r"\b([0-9a-f]{64}|[0-9a-f]{40})\b")


def endpoint() -> str:
    address = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise LyraError(f"HF_ENDPOINT is {address!r}; make it an http(s):// address, or unset it.")
    return address


def url(repo: str, revision: str, path: str) -> str:
    return f"{endpoint()}/{repo}/resolve/{revision}/{quote(path)}"


def describe(repo: str, paths: Iterable[str]) -> Source:
    """Those of `paths` that the repository has, all at its newest revision."""
    revision = "main"
    files = []
    for path in paths:
        try:
            headers = web.head(url(repo, revision, path))
        except web.AbsentError:
            continue
        except web.TransferError as error:
            raise unreachable(repo, error) from error
        checksum = _CHECKSUM.search(headers.get("X-Linked-Etag") or headers.get("ETag", ""))
        size = headers.get("X-Linked-Size") or headers.get("Content-Length", "")
        if checksum is None or not size.isdecimal():
            raise unreachable(repo, f"it gave no size or checksum for {path}")
        revision = headers.get("X-Repo-Commit", revision)
        files.append(RemoteFile(path, int(size), checksum[0]))
    return Source(repo, revision, tuple(files))


def unreachable(what: str, cause: object) -> LyraError:
    reason = " ".join(str(cause).split())
    return LyraError(
        f"Cannot download {what} from {endpoint()} ({reason}); "
        "check the network, then run `lyra models fetch`."
    )
