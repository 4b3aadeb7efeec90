"""The Hugging Face Hub, through its own client."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import HfFileMetadata, constants, get_hf_file_metadata, hf_hub_url, logging
from huggingface_hub.errors import HfHubHTTPError, HTTPError  # type: ignore[attr-defined]
from huggingface_hub.file_download import http_get
from huggingface_hub.utils.tqdm import tqdm

from lyra_voice.adapters.models.source import RemoteFile, Source
from lyra_voice.core.errors import LyraError

constants.HF_HUB_DISABLE_TELEMETRY = True
constants.DOWNLOAD_CHUNK_SIZE = 1 << 16  # a cut loses the chunk in hand, by default 10 MB
logging.set_verbosity_error()  # type: ignore[no-untyped-call]

_ABSENT = (401, 403, 404)  # the Hub answers 401 for a repository that does not exist


def endpoint() -> str:
    address = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    if not address.startswith(("http://", "https://")):
        raise LyraError(f"HF_ENDPOINT is {address!r}; make it an http(s):// address, or unset it.")
    return address


def describe(repo: str, paths: Iterable[str]) -> Source:
    """Those of `paths` that the repository has, all at its newest revision."""
    revision = "main"
    files = []
    with explaining(repo):
        for path in paths:
            if found := _metadata(_url(repo, revision, path)):
                if not found.etag:
                    raise OSError(f"it gave no checksum for {path}")
                revision = found.commit_hash or revision
                files.append(RemoteFile(path, found.size or 0, found.etag))
    return Source(repo, revision, tuple(files))


def append(source: Source, file: RemoteFile, target: Path, grew: Callable[[], None]) -> None:
    """Add what `target` lacks. `hf_hub_download` would begin again in each new process."""
    url = _url(source.repo, source.revision, file.path)
    if not _metadata(url):
        # A mirror may keep only the main branch; the checksum still pins the content.
        url = _url(source.repo, "main", file.path)

    class Meter(tqdm):
        def __init__(self, **_: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]

        def update(self, _: int) -> None:
            output.flush()
            grew()

    with target.open("ab") as output:
        http_get(url, output, resume_size=output.tell(), tqdm_class=Meter)


@contextmanager
def explaining(what: str) -> Iterator[None]:
    try:
        yield
    except (HTTPError, OSError, ValueError) as error:
        if getattr(error, "errno", None):  # the disk's fault, not the network's
            raise
        reason = " ".join(str(error).split())
        if isinstance(error, HfHubHTTPError):
            reason = f"HTTP {error.response.status_code}"
        elif constants.is_offline_mode():
            reason = "HF_HUB_OFFLINE is set"
        raise LyraError(
            f"Cannot download {what} from {endpoint()} ({reason}); "
            "check the network, then run `lyra models fetch`."
        ) from error


def _url(repo: str, revision: str, path: str) -> str:
    return hf_hub_url(repo, path, revision=revision, endpoint=endpoint())


def _metadata(url: str) -> HfFileMetadata | None:
    try:
        return get_hf_file_metadata(url, token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except HfHubHTTPError as error:
        if error.response.status_code in _ABSENT:
            return None
        raise
