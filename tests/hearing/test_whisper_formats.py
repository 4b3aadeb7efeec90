"""Small models of random weights, with the large ones' layout, as CTranslate2 writes them."""

import numpy as np
import pytest
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.model_spec import visit_spec

from lyra_voice.adapters.models.graphs.whisper import whisper_graphs
from lyra_voice.hearing.engine.network import session

WIDTH, BANDS, TOKENS = 16, 128, 40
SHAPES = {
    "conv1": (WIDTH, BANDS, 3),
    "conv2": (WIDTH, WIDTH, 3),
    "self_attention/linear_0": (3 * WIDTH, WIDTH),
    "/attention/linear_1": (2 * WIDTH, WIDTH),
    "embeddings": (TOKENS, WIDTH),
}


def write_model(folder, stored_as):
    spec, random = WhisperSpec(12, 2, 2, 2), np.random.default_rng(0)

    def fill(layer, path, value):
        place, _, name = path.rpartition("/")
        shape = next((s for end, s in SHAPES.items() if place.endswith(end)), (WIDTH, WIDTH))
        if name in ("weight", "encodings", "bias", "gamma", "beta"):
            size = shape if name in ("weight", "encodings") else shape[0]
            setattr(layer, name, 0.1 * random.standard_normal(size, np.float32) + (name == "gamma"))

    visit_spec(spec, fill)
    spec.decoder.projection.weight = spec.decoder.embeddings.weight.copy()
    spec.decoder.projection.bias = np.zeros(TOKENS, np.float32)
    spec.register_vocabulary([str(token) for token in range(TOKENS)])
    spec.validate()
    spec.optimize(stored_as)
    spec.save(str(folder))
    return folder


def logits(folder):
    encoder, step = (session(graph, 1) for graph in whisper_graphs(folder))
    features = np.random.default_rng(0).standard_normal((1, BANDS, 20), np.float32)
    _, *sound = encoder.run(None, {"features": features, "borrowed": np.zeros((1, 0, WIDTH), "f")})
    given = (np.array([[1, 2]]), np.arange(2), np.array([0]), *sound, *(s[:, :, :0] for s in sound))
    return step.run(None, dict(zip((i.name for i in step.get_inputs()), given, strict=True)))[0]


@pytest.mark.parametrize("stored_as", ["float16", "int16", "int8", "int8_float16"])
def test_the_odds_are_the_same_however_the_weights_are_stored(stored_as, tmp_path):
    exact = logits(write_model(tmp_path, "float32"))
    assert np.abs(logits(write_model(tmp_path, stored_as)) - exact).max() < 0.2 * exact.std()


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda whole: b"", "cut short or damaged"),
        (lambda whole: whole[:30], "cut short or damaged"),
        (lambda whole: whole[: len(whole) // 2], "cut short or damaged"),
        (lambda whole: whole[:-3], "cut short or damaged"),
        (lambda whole: b"version https://git-lfs.github.com/spec/v1\n", "not a CTranslate2 file"),
        (lambda whole: whole.replace(b"WhisperSpec", b"AnotherSpec"), "holds AnotherSpec"),
    ],
)
def test_a_bad_model_file_is_named_with_what_is_wrong(spoil, complaint, tmp_path):
    file = write_model(tmp_path, "int8") / "model.bin"
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(ValueError, match=f"model.bin .*{complaint}"):
        next(whisper_graphs(tmp_path))
