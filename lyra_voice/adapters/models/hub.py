"""Addresses on the Hugging Face Hub, and what it says of models outside the manifest."""

import os
from collections.abc import Iterable
from urllib.parse import quote

from lyra_voice.adapters.models.source import RemoteFile, Source
from lyra_voice.core.errors import LyraError

CONNECT_TIMEOUT_S = 10.0
ABSENT = (401, 403, 404)  # the Hub answers 401 for a repository that does not exist


def endpoint() -> str:
    address = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise LyraError(f"HF_ENDPOINT is {address!r}; make it an http(s):// address, or unset it.")
    return address


def url(repo: str, revision: str, path: str) -> str:
    return f"{endpoint()}/{repo}/resolve/{revision}/{quote(path)}"


def describe(repo: str, paths: Iterable[str]) -> Source:
    """Those of `paths` that the repository has, all at its newest revision."""
    from huggingface_hub import get_hf_file_metadata
    from huggingface_hub.errors import HfHubHTTPError

    revision = "main"
    files = []
    for path in paths:
        address = url(repo, revision, path)
        try:
            found = get_hf_file_metadata(address, token=False, timeout=CONNECT_TIMEOUT_S)
        except HfHubHTTPError as error:
            if error.response.status_code in ABSENT:
                continue
            raise unreachable(repo, f"HTTP {error.response.status_code}") from error
        except Exception as error:  # its HTTP library, and so these types, vary with its version
            raise unreachable(repo, error) from error
        if found.size is None or found.etag is None:
            raise unreachable(repo, f"it gave no size or checksum for {path}")
        revision = found.commit_hash or revision
        files.append(RemoteFile(path, found.size, found.etag))
    return Source(repo, revision, tuple(files))


def unreachable(what: str, cause: object) -> LyraError:
    reason = " ".join(str(cause).split()) or type(cause).__name__
    return LyraError(
        f"Cannot download {what} from {endpoint()} ({reason}); "
        "check the network, then run `lyra models fetch`."
    )
