from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lyra_voice.adapters.embedder import embedder
from lyra_voice.locale.loading import load_locale


def test_the_same_meaning_lies_closer_than_the_same_words():
    asked, paraphrase, lookalike = embedder(load_locale("en")).embed(
        ["where did I leave the car", "the vehicle is parked on level two", "where did I grow up"]
    )
    assert asked @ paraphrase > asked @ lookalike


def test_a_vector_does_not_depend_on_its_batch_or_its_thread():
    texts = ["tea", "the spare key is in the blue pot by the back door", "what time is it"] * 4
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: embedder(load_locale("en")).embed([text])[0], texts))
    assert np.array_equal(embedder(load_locale("en")).embed(texts), alone)


@pytest.mark.parametrize("text", ["", " ", "\0", "\udcff", "🙂", "word " * 2_000_000], ids=len)
def test_any_text_has_a_vector_of_unit_length(text):
    vectors = embedder(load_locale("en")).embed([text])
    assert (vectors.shape, vectors.dtype) == ((1, 384), np.float32)
    assert np.linalg.norm(vectors) == pytest.approx(1, abs=1e-5)


def test_no_texts_make_no_rows():
    assert embedder(load_locale("en")).embed([]).shape == (0, 384)
