import av
import numpy as np
import pytest
import soundfile

from lyra_voice.adapters.soundfiles import read_frames
from lyra_voice.core.sound import RATE


def tone(rate, channels):
    """A second of 440 Hz."""
    wave = 0.3 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    return np.tile(wave[:, None], channels).astype(np.float32)


def assert_it_holds_the_tone(path, seconds=1):
    sound = np.concatenate(list(read_frames(path)))
    assert len(sound) / RATE == pytest.approx(seconds, rel=0.2)
    assert np.abs(np.fft.rfft(sound[-RATE:], RATE)).argmax() == 440
    assert 0.25 < np.percentile(np.abs(sound), 95) < 0.45  # neither faint nor clipped


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 11_025, 1),
        ("a.wav", "ULAW", 8000, 1),
        ("a.WAV", "PCM_24", 96_000, 2),
        ("a.wav", "DOUBLE", 192_000, 2),
        *(("a.wav", "PCM_16", 16_000, channels) for channels in (3, 4, 6, 7, 8, 9, 16)),
        ("a.flac", "PCM_24", 48_000, 6),
        ("a.aiff", "PCM_16", 44_100, 2),
        ("a.caf", "ALAC_16", 44_100, 2),
        ("a.ogg", "VORBIS", 22_050, 2),
        ("a.ogg", "OPUS", 48_000, 1),
        ("a.mp3", "MPEG_LAYER_III", 44_100, 2),
    ],
)
def test_any_format_rate_and_channel_count(tmp_path, name, subtype, rate, channels):
    soundfile.write(tmp_path / name, tone(rate, channels), rate, subtype)
    assert_it_holds_the_tone(tmp_path / name)


@pytest.mark.parametrize(("name", "codec"), [("memo.m4a", "aac"), ("clip.webm", "libopus")])
def test_what_phones_and_browsers_record(tmp_path, name, codec):
    frame = av.AudioFrame.from_ndarray(tone(48_000, 1).T, "flt", "mono")
    frame.rate = 48_000
    with av.open(tmp_path / name, "w") as file:
        stream = file.add_stream(codec, 48_000, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    assert_it_holds_the_tone(tmp_path / name)


def test_files_of_different_rates_that_were_joined(tmp_path):
    parts = []
    for rate, channels in ((44_100, 2), (22_050, 1)):
        soundfile.write(tmp_path / "part.mp3", tone(rate, channels), rate)
        parts.append((tmp_path / "part.mp3").read_bytes())
    (tmp_path / "joined.mp3").write_bytes(b"".join(parts))
    assert_it_holds_the_tone(tmp_path / "joined.mp3", seconds=2)
