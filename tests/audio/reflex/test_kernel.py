"""The compiled kernel against its numpy reference."""

import numpy as np
import pytest

from lyra_voice.audio.reflex import analysis, compiled, kernel
from tests.audio.reflex.sounds import Loop, room, speech, word

needs_library = pytest.mark.skipif(
    not compiled.LIBRARY.exists(), reason="installed with no C compiler"
)


def scramble(owner, random):
    for array in vars(owner).values():
        if isinstance(array, np.ndarray):
            array.view(np.float32)[:] = random.random(array.view(np.float32).shape)


def assert_same_arrays(reference, other):
    for name, array in vars(reference).items():
        np.testing.assert_allclose(getattr(other, name), array, atol=1e-3, rtol=1e-5, err_msg=name)


@needs_library
@pytest.mark.parametrize("newest", [0, 17, kernel.PARTITIONS - 1])
def test_both_kernels_compute_the_same(newest):
    kernels = kernel.Kernel(), kernel.CompiledKernel()
    for each in kernels:
        random = np.random.default_rng(newest)
        scramble(each, random)
        each.correct(newest, gain=0.9, wander=0.01)
        each.predict(newest)
        each.complete()
    assert_same_arrays(*kernels)


@needs_library
def test_both_analyses_compute_the_same():
    analyses = analysis.Analysis(), analysis.CompiledAnalysis()
    for each in analyses:
        scramble(each, np.random.default_rng(0))
        each.run()
    assert_same_arrays(*analyses)


@pytest.mark.parametrize("content", [None, b"not a library"])
def test_without_a_usable_library_numpy_does_the_same_job(content, tmp_path, monkeypatch):
    def play():
        loop = Loop(room())
        return loop.reflex.kernel, loop.play(speech(3), word(2.5, 3))

    _, usual = play()
    monkeypatch.setattr(compiled, "LIBRARY", tmp_path / "libkernel.so")
    if content:
        compiled.LIBRARY.write_bytes(content)
    name, fallback = play()
    assert name == "numpy"
    assert fallback.ducks == usual.ducks != []
    assert fallback.removed_db() == pytest.approx(usual.removed_db(), abs=0.1)
