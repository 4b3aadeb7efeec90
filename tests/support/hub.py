"""A stand-in for the Hub on the loopback interface."""

import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from lyra_voice.core.errors import LyraError

COMMIT = "c0" * 20
VOICE = "de_DE-anna-x_low"
ONNX = f"rhasspy/piper-voices/de/de_DE/anna/x_low/{VOICE}.onnx"
CHUNK = 1 << 16
WEIGHTS = random.Random(0).randbytes(4 * CHUNK)
SETTINGS = b'{"audio": {"sample_rate": 16000}}'
WHISPER = {
    "model.bin": WEIGHTS,
    "config.json": b"{}",
    "tokenizer.json": b'{"model": {}}',
    "vocabulary.txt": b"a\nb\n",
}


class Hub(ThreadingHTTPServer):
    """Like the real one: a large file redirects to storage, and a small one to the Hub's cache.

    That second redirect has a git blob id, and no length but its own.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {ONNX: WEIGHTS, f"{ONNX}.json": SETTINGS}
        self.revisions = {"main", COMMIT}
        self.requests = 0
        self.headers = []
        self.sent = []  # (file, offset) for each body
        self.cuts = []  # how many bytes each of the next large bodies gets
        self.hold = None  # an event to wait for at a cut, before hanging up
        self.honours_ranges = True
        self.corrupts = False

    def add_whisper(self, repo):
        self.files |= {f"{repo}/{name}": content for name, content in WHISPER.items()}

    def offsets(self):
        return [offset for name, offset in self.sent if name == ONNX]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests += 1
        hub.headers.append(str(self.headers).lower())
        if self.path.startswith("/api/resolve-cache/"):
            return self.send_file(self.path.removeprefix("/api/resolve-cache/"), [])
        if self.path.startswith("/storage/"):
            return self.send_file(self.path.removeprefix("/storage/"), hub.cuts)
        repo, _, rest = self.path[1:].partition("/resolve/")
        revision, _, path = rest.partition("/")
        name = f"{repo}/{path}"
        if repo == "old/name":
            return self.answer(307, {"Location": f"/new/name/resolve/{rest}"})
        if name not in hub.files or revision not in hub.revisions:
            return self.answer(404, {})
        content = hub.files[name]
        if len(content) < 1000:
            blob_id = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
            cached = {
                "Location": f"/api/resolve-cache/{name}",
                "X-Linked-Etag": f'"{blob_id}"',
                "X-Repo-Commit": COMMIT,
            }
            return self.answer(307, cached, b"Temporary Redirect. Redirecting to the cache")
        linked = {
            "Location": f"/storage/{name}",
            "X-Linked-Etag": f'"{hashlib.sha256(content).hexdigest()}"',
            "X-Linked-Size": len(content),
            "X-Repo-Commit": COMMIT,
        }
        return self.answer(302, linked)

    do_HEAD = do_GET

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for key, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def send_file(self, name, cuts):
        hub = self.server
        wanted = self.headers.get("Range") if hub.honours_ranges else None
        offset = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        body = hub.files[name][offset:]
        headers = {"Content-Length": len(body), "ETag": '"opaque"'}
        if wanted:
            headers["Content-Range"] = (
                f"bytes {offset}-{offset + len(body) - 1}/{offset + len(body)}"
            )
        self.answer(206 if wanted else 200, headers)
        if self.command == "HEAD":
            return
        hub.sent.append((name, offset))
        if cuts:
            self.wfile.write(body[: cuts.pop(0)])
            if hub.hold:
                hub.hold.wait()
        else:
            self.wfile.write(body[::-1] if hub.corrupts else body)

    def log_message(self, *_):
        """Keep standard error for what Lyra writes."""


def serving(tmp_path, monkeypatch):
    """The body of a fixture. The cache of models is then empty."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.file_download.time", SimpleNamespace(sleep=lambda _: None))
    yield server
    if server.hold:
        server.hold.set()
    server.shutdown()
    server.server_close()


def complaint(ensure, name):
    with pytest.raises(LyraError) as caught:
        ensure(name)
    assert "\n" not in str(caught.value)
    return str(caught.value)
