"""A model's name that is wrong, or that is a path."""

import pytest

from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from tests.support.hub import SETTINGS, WEIGHTS, WHISPER, complaint, serving


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    yield from serving(tmp_path, monkeypatch)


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
