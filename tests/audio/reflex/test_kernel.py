"""The compiled kernel against its numpy reference."""

import numpy as np
import pytest

from lyra_voice.audio.reflex import kernel
from tests.audio.reflex.sounds import Loop, room, speech, word

compiled = pytest.mark.skipif(not kernel.LIBRARY.exists(), reason="installed with no C compiler")


@compiled
@pytest.mark.parametrize("newest", [0, 17, kernel.PARTITIONS - 1])
def test_both_kernels_compute_the_same(newest):
    kernels = kernel.Kernel(), kernel.CompiledKernel()
    for each in kernels:
        random = np.random.default_rng(newest)
        for array in (each.path, each.doubt, each.blocks, each.powers, each.step, each.learnt):
            random.random(dtype=np.float32, out=array.view(np.float32))
        each.correct(newest, gain=0.9, wander=0.01)
        each.predict(newest)
    for name in ("path", "doubt", "echoes", "error_sum", "error_peak"):
        np.testing.assert_allclose(*(getattr(each, name) for each in kernels), atol=1e-4)


@pytest.mark.parametrize("content", [None, b"not a library"])
def test_without_a_usable_library_numpy_does_the_same_job(content, tmp_path, monkeypatch):
    def play():
        loop = Loop(room())
        return loop.reflex.kernel, loop.play(speech(3), word(2.5, 3))

    _, usual = play()
    monkeypatch.setattr(kernel, "LIBRARY", tmp_path / "libkernel.so")
    if content:
        kernel.LIBRARY.write_bytes(content)
    name, fallback = play()
    assert name == "numpy"
    assert fallback.ducks == usual.ducks != []
    assert fallback.removed_db() == pytest.approx(usual.removed_db(), abs=0.1)
