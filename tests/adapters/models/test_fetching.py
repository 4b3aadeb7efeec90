"""Fetching, checking and repairing models."""

import hashlib
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from huggingface_hub import constants

from lyra_voice.adapters.models import ensure_recogniser, ensure_voice, manifest
from lyra_voice.files import paths
from tests.support.hub import (
    CHUNK,
    COMMIT,
    ONNX,
    SETTINGS,
    VOICE,
    WEIGHTS,
    WHISPER,
    complaint,
    serving,
)

FETCH_VOICE = f"from lyra_voice.adapters.models import ensure_voice; ensure_voice({VOICE!r})"


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    yield from serving(tmp_path, monkeypatch)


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
