"""Against real servers: LYRA_TEST_WYOMING names a virtual environment that holds
wyoming-faster-whisper and wyoming-piper."""

import pytest
import soxr

from lab.processes import PATIENCE
from lab.servers import free_port, installed, running
from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from lyra_voice.adapters.wyoming import RemoteRecogniser, RemoteVoice, WyomingError
from lyra_voice.core.sound import RATE


def test_real_whisper_hears_what_real_piper_says(tmp_path, monkeypatch):
    python = installed("LYRA_TEST_WYOMING") / "bin/python"
    monkeypatch.setattr("lyra_voice.adapters.wyoming._GREETING_SECONDS", PATIENCE)
    ports = free_port(), free_port()
    ears, mouth = (f"tcp://127.0.0.1:{port}" for port in ports)
    whisper = [python, "-m", "wyoming_faster_whisper", "--uri", ears, "--data-dir", tmp_path]
    whisper += ["--model", ensure_recogniser("base"), "--stt-library", "faster-whisper"]
    whisper += ["--language", "en", "--local-files-only"]
    piper = [python, "-m", "wyoming_piper", "--uri", mouth, "--data-dir", tmp_path]
    piper += ["--voice", ensure_voice("en_US-ljspeech-medium")]
    recogniser = RemoteRecogniser(ears, "en", PATIENCE)
    with running(whisper, ports[0]), running(piper, ports[1]):
        samples, rate = RemoteVoice(mouth, None, PATIENCE).synthesise("Hello. What time is it?")
        speech = soxr.resample(samples, rate, RATE)
        assert "what time is it" in recogniser.transcribe(speech, "Lyra").lower()
        with pytest.raises(WyomingError, match="no asr service"):
            RemoteRecogniser(mouth, "en").transcribe(speech)
    with pytest.raises(WyomingError):
        recogniser.transcribe(speech)
