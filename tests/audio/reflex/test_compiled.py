"""The compiled reflex against its numpy reference, and how it comes to be compiled."""

import shutil

import numpy as np
import pytest

from lab.reflex_reference import reflex as reference
from lyra_voice.audio import native
from lyra_voice.audio.native import build
from lyra_voice.audio.reflex import WEIGHTS, Reflex
from lyra_voice.core.errors import LyraError
from tests.audio.reflex.sounds import Loop, room, silence, speech, word


def test_it_computes_what_the_reference_does():
    reply = np.concatenate((silence(0.2), speech(2.5), silence(0.8), speech(0.5, seed=1)))
    heard = Loop(room(drift_ppm=90, clipping=1)).play(reply, word(2, 4))
    assert heard.ducks
    reflex, rows = Reflex(), []
    for frames in zip(heard.mic, heard.played, strict=True):
        reflex.react(*frames)
        rows.append([reflex.ports[name].copy() for name in ("features", "odds", "clean")])
    expected = zip(*reference.run(np.load(WEIGHTS), heard.mic, heard.played), strict=True)
    parts = zip(zip(*rows, strict=True), expected, (0.02, 0.05, 1e-4), strict=True)
    for ours, theirs, tolerance in parts:
        np.testing.assert_allclose(ours, theirs, atol=tolerance)


@pytest.fixture
def source(tmp_path, monkeypatch):
    for file in build.FOLDER.glob("*.c"):
        shutil.copy(file, tmp_path)
    monkeypatch.setattr(build, "FOLDER", tmp_path)
    return tmp_path


def test_a_library_from_other_source_is_not_loaded(source):
    (source / "library.c").write_text("int answer(void) { return 1; }")
    assert native.library.__wrapped__().answer() == 1
    (source / "library.c").write_text("int answer(void) { return 2; }")
    assert native.library.__wrapped__().answer() == 2


def test_a_damaged_library_is_explained(source):
    native.library_path().write_bytes(b"not a library")
    with pytest.raises(LyraError, match="Install Lyra again"):
        native.library.__wrapped__()
