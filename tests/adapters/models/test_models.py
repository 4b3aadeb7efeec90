"""Fetching and checking models, against a stand-in for the Hub on the loopback interface."""

import hashlib
import random
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from lyra_voice.adapters.models import ensure_recogniser, ensure_voice, manifest
from lyra_voice.core.errors import LyraError
from lyra_voice.files import paths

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
FETCH_VOICE = f"from lyra_voice.adapters.models import ensure_voice; ensure_voice({VOICE!r})"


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


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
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


@pytest.fixture
def pin_voice(tmp_path, monkeypatch):
    def pin(size=None):
        path = tmp_path / "manifest.toml"
        path.write_text(
            f'[piper.{VOICE}]\nsource = "rhasspy/piper-voices"\nrevision = "{COMMIT}"\n'
            f'[[piper.{VOICE}.files]]\npath = "{ONNX.split("/", 2)[2]}"\n'
            f'size = {size or len(WEIGHTS)}\nsha256 = "{hashlib.sha256(WEIGHTS).hexdigest()}"\n'
        )
        monkeypatch.setattr(paths, "bundled", lambda _: path)

    return pin


def complaint(ensure, name):
    with pytest.raises(LyraError) as caught:
        ensure(name)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def partial_file():
    return paths.models_dir() / "piper" / f".{VOICE}.partial" / "downloads" / f"{VOICE}.onnx"


def start_fetch():
    return subprocess.Popen([sys.executable, "-c", FETCH_VOICE], stderr=subprocess.PIPE, text=True)


def test_a_voice_outside_the_manifest_is_fetched_with_progress(capsys):
    voice = ensure_voice(VOICE)
    assert voice.read_bytes() == WEIGHTS
    assert Path(f"{voice}.json").read_bytes() == SETTINGS
    assert not partial_file().parent.parent.exists()
    out, err = capsys.readouterr()
    assert out == ""
    assert f"Downloading voice {VOICE}" in err
    assert len(err.splitlines()) <= 5


def test_models_that_are_there_need_no_network_and_no_heavy_import(hub):
    hub.add_whisper("Systran/faster-whisper-small.en")
    ensure_voice(VOICE)
    ensure_recogniser("small.en")
    hub.requests = 0
    program = (
        f"{FETCH_VOICE}; from lyra_voice.adapters.models import ensure_recogniser;"
        "ensure_recogniser('small.en', repair=True); import sys; print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (run.returncode, run.stderr, hub.requests) == (0, "", 0)
    assert not {"numpy", "ctranslate2", "rich", "huggingface_hub"} & set(run.stdout.split())


@pytest.mark.parametrize("name", ["new/name", "old/name"])
def test_a_whisper_model_is_fetched_by_its_repo_id_even_if_renamed(hub, name):
    hub.add_whisper("new/name")
    folder = ensure_recogniser(name)
    assert {file: (folder / file).read_bytes() for file in WHISPER} == WHISPER
    assert len(hub.sent) == len(WHISPER)


def test_a_repo_without_a_tokenizer_is_refused_before_any_download(hub):
    hub.add_whisper("some/model")
    del hub.files["some/model/tokenizer.json"]
    assert "has no tokenizer.json" in complaint(ensure_recogniser, "some/model")
    assert hub.sent == []


def test_a_dropped_connection_resumes_where_it_stopped(hub):
    hub.cuts = [CHUNK, 0, 2 * CHUNK]
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS
    assert hub.offsets() == [0, CHUNK, CHUNK, 3 * CHUNK]


def test_a_server_that_ignores_ranges_still_gives_the_right_file(hub):
    hub.cuts, hub.honours_ranges = [CHUNK], False
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS


def test_a_download_that_stays_cut_off_fails_and_the_next_one_resumes(hub):
    hub.cuts = [CHUNK] + [0] * 20
    assert "check the network" in complaint(ensure_voice, VOICE)
    hub.cuts, hub.sent = [], []
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS
    assert hub.offsets() == [CHUNK]


def test_a_second_fetch_waits_for_the_first_and_takes_over_when_that_is_killed(hub):
    hub.cuts, hub.hold = [CHUNK], threading.Event()
    with start_fetch() as first:
        try:
            while not (partial_file().exists() and partial_file().stat().st_size == CHUNK):
                with pytest.raises(subprocess.TimeoutExpired):
                    first.wait(0.01)
            second = start_fetch()
            assert "Waiting for another process" in second.stderr.readline()
            assert not (paths.models_dir() / "piper" / VOICE).exists()
        finally:
            first.kill()
    second.communicate()
    assert second.returncode == 0
    assert hub.offsets() == [0, CHUNK]
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS


def test_a_corrupt_download_is_never_kept(hub):
    hub.corrupts = True
    assert "does not match its checksum" in complaint(ensure_voice, VOICE)
    hub.corrupts = False
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS


@pytest.mark.parametrize("size", [500, len(WEIGHTS), 2 * len(WEIGHTS)])
def test_bad_bytes_from_an_earlier_attempt_are_replaced(size):
    partial_file().parent.mkdir(parents=True)
    partial_file().write_bytes(bytes(size))
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda path: path.write_bytes(path.read_bytes().upper())],
    ids=["deleted", "same size"],
)
def test_damage_is_reported_and_repair_refetches_only_that_file(hub, damage):
    settings = Path(f"{ensure_voice(VOICE)}.json")
    damage(settings)
    hub.sent = []
    message = complaint(ensure_voice, VOICE)
    assert str(settings) in message
    assert "`lyra models fetch`" in message
    ensure_voice(VOICE, repair=True)
    assert settings.read_bytes() == SETTINGS
    assert hub.sent == [(f"{ONNX}.json", 0)]


def test_repair_never_mixes_two_versions_of_a_model(hub):
    voice = ensure_voice(VOICE)
    Path(f"{voice}.json").unlink()
    hub.files = {ONNX: WEIGHTS[::-1], f"{ONNX}.json": b"{}"}
    assert ensure_voice(VOICE, repair=True).read_bytes() == WEIGHTS[::-1]
    assert ensure_voice(VOICE) == voice


def test_a_shortened_list_of_checksums_is_damage():
    sums = ensure_voice(VOICE).with_name("SHA256SUMS")
    whole = sums.read_text()
    sums.write_text(whole.splitlines(keepends=True)[0])
    assert "SHA256SUMS is damaged" in complaint(ensure_voice, VOICE)
    ensure_voice(VOICE, repair=True)
    assert sums.read_text() == whole


@pytest.mark.parametrize("served", [COMMIT, "main"])
def test_a_pinned_model_comes_from_its_revision_or_a_mirrors_main(hub, pin_voice, served):
    pin_voice()
    hub.revisions = {served}
    assert ensure_voice(VOICE).read_bytes() == WEIGHTS


def test_a_pinned_model_must_match_the_manifest_whatever_the_server_claims(hub, pin_voice):
    pin_voice()
    hub.files[ONNX] = WEIGHTS[::-1]
    assert "does not match its checksum" in complaint(ensure_voice, VOICE)


@pytest.mark.parametrize("name", [VOICE, "en_US-ljspeech-medium"])
@pytest.mark.parametrize(("silent", "cause"), [(False, "refused"), (True, "timed out")])
def test_a_dead_network_is_named(monkeypatch, name, silent, cause):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
            monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.05)
        monkeypatch.setenv("HF_ENDPOINT", f"https://127.0.0.1:{port.getsockname()[1]}")
        message = complaint(ensure_voice, name)
    assert cause in message
    assert "check the network" in message


def test_offline_mode_sends_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in complaint(ensure_voice, VOICE)
    assert hub.requests == 0


def test_the_hub_gets_no_token_and_no_word_of_what_else_is_installed(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    monkeypatch.setattr("huggingface_hub.utils._headers.is_torch_available", lambda: True)
    ensure_voice(VOICE)
    assert hub.requests == 8  # for each file: describe, find, ask, follow the redirect
    assert not [sent for sent in hub.headers if "hf_secret" in sent or "torch" in sent]


def test_too_little_room_is_found_before_downloading(hub, pin_voice):
    pin_voice(size=10**18)
    assert "free some space" in complaint(ensure_voice, VOICE)
    assert hub.sent == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_disk_that_fills_up_is_not_blamed_on_the_network():
    partial_file().parent.mkdir(parents=True)
    partial_file().symlink_to("/dev/full")
    assert "free some space" in complaint(ensure_voice, VOICE)


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "cache").touch()
    message = complaint(ensure_voice, VOICE)
    assert str(tmp_path / "cache") in message
    assert "writable" in message


@pytest.mark.parametrize(
    ("ensure", "name", "advice"),
    [
        (ensure_recogniser, "bsae", "did you mean 'base'?"),
        (ensure_recogniser, "smal.en", "did you mean 'small.en'?"),
        (ensure_recogniser, "", "is not a Whisper model"),
        (ensure_recogniser, "x" * 5000, "hearing.model"),
        (ensure_recogniser, "nobody/nothing", "no public model nobody/nothing"),
        (ensure_recogniser, "./nowhere", "is not a folder"),
        (ensure_voice, "ljspeech", "did you mean 'en_US-ljspeech-medium'?"),
        (ensure_voice, "en_US-jhon-medium", "did you mean 'en_US-john-medium'?"),
        (ensure_voice, "nowhere.onnx", "is not an .onnx file"),
        (ensure_voice, "x" * 5000 + ".onnx", "speaking.voice"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_an_unknown_name_gets_advice(ensure, name, advice):
    assert advice in complaint(ensure, name)


def test_a_local_whisper_folder_is_used_as_it_is(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    folder = tmp_path / "my model"
    folder.mkdir()
    for name, content in WHISPER.items():
        (folder / name).write_bytes(content)
    assert ensure_recogniser("~/my model", repair=True) == folder
    (folder / "tokenizer.json").unlink()
    assert "has no tokenizer.json" in complaint(ensure_recogniser, "~/my model")
    assert hub.requests == 0


def test_a_local_voice_needs_its_settings_beside_it(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    voice = tmp_path / "mine.onnx"
    voice.write_bytes(WEIGHTS)
    assert "mine.onnx.json is missing" in complaint(ensure_voice, "~/mine.onnx")
    (tmp_path / "mine.onnx.json").write_bytes(SETTINGS)
    assert ensure_voice("~/mine.onnx") == ensure_voice(str(tmp_path)) == voice
    assert hub.requests == 0


@pytest.mark.parametrize(
    ("family", "default"),
    [
        ("whisper", "base"),
        ("piper", "en_US-ljspeech-medium"),
        ("embedder", "all-MiniLM-L6-v2"),
        ("smollm2", "360M"),
    ],
)
def test_the_manifest_pins_every_file(family, default):
    sources = manifest.pinned(family)
    assert default in sources
    for source in sources.values():
        assert len(source.revision) == 40
        assert {len(file.checksum) for file in source.files} == {64}
