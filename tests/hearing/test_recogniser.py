import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.model_spec import visit_spec
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from lab.voices import spoken
from lyra_voice import Config, load_config
from lyra_voice.adapters.models.graphs.ctranslate2_file import read_weights
from lyra_voice.adapters.models.graphs.whisper import whisper_graphs
from lyra_voice.adapters.models.recognisers import ensure_recogniser, recogniser_of
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.hearing.engine import whisper
from lyra_voice.hearing.engine.beam_search import BeamSearch
from lyra_voice.hearing.engine.network import PART
from lyra_voice.hearing.engine.pull import Expectations, Progress, Pull
from lyra_voice.runtime.processes.model_workers import RecognitionOptions
from lyra_voice.runtime.recognition.profiles import profiled, schedule_of
from lyra_voice.runtime.recognition.sayable import sayable

REQUESTS = {"Turn on the light.": "light", "What time is it?": "time", "Louder.": "louder"}


def hearing(*settings):
    loaded, _ = RecognitionOptions.of(load_config(None, settings)).load()

    def hear(sound, thorough=False, **context):
        return loaded.transcribe(np.pad(sound, (4000, 0)), Context(**context), thorough=thorough)

    return hear


@pytest.fixture(scope="module")
def hear():
    return hearing('hearing.words=["Kwabena", "porch light"]')


def right(hear, **how):
    return sum(
        hear(spoken(line), **how).text.lower().count(word) == 1 for line, word in REQUESTS.items()
    )


@pytest.mark.parametrize("thorough", [False, True])
def test_requests_are_heard_once_each(hear, thorough):
    assert right(hear, thorough=thorough) == 3


def test_the_households_words_are_spelled_its_way(hear):
    assert "Kwabena" in hear(spoken("Remind me to ring Kwabena tomorrow.")).text


def test_the_name_is_heard_across_a_room_but_not_in_other_names(hear):
    def is_called(name, seed):
        room = np.random.default_rng(seed).standard_normal(6000) * np.exp(-np.arange(6000) / 1300)
        room[0] = 12
        sound = np.convolve(spoken(f"{name}, cancel my alarm."), room).astype(np.float32)
        return hear(sound).text.startswith("Lyra")

    assert sum(is_called("Lyra", seed) for seed in range(6)) >= 5
    assert not any(is_called(name, 0) for name in ("Laura", "Sarah", "Tyler", "Later"))


def test_a_name_at_hand_wins_over_what_sounds_the_same(hear):
    sound = spoken("Do we have any flour?")
    assert "flour" in hear(sound, words=("flour",)).text
    assert "flower" in hear(sound, words=("flower",)).text


def test_the_homes_names_count_as_the_households_words(hear):
    assert "Ngozi" in hear(spoken("Turn on Ngozi's lamp."), home=("Ngozi lamp",)).text


@pytest.mark.parametrize("values", [("off", "on"), ("15", "50"), ("two", "three")])
def test_a_name_favours_no_number_and_no_direction(values):
    expected = Expectations(sayable(Config()))

    def favour(value):
        pull = Pull(expected, Context(home=(f"Lamp {values[0]}",)), ())
        return pull.advanced(Progress(), f"lamp {value}.").favour

    assert favour(values[0]) == favour(values[1]) > 0


@pytest.mark.parametrize("name", ["The Doctor", "Seven of Nine", "Mister Timer", "Éloïse 2"])
def test_a_name_of_several_words_is_favoured_but_leaves_requests_alone(name):
    def heard(text, name):
        few = replace(usual, name=name, sentences=("set the timer for seven minutes",))
        return Pull(Expectations(few), Context(), ()).advanced(Progress(), text)

    usual = replace(sayable(Config()), answers={}, word_counts={"weather": 1000})
    for request in ("Set the timer for seven minutes.", "Seven minutes."):
        assert heard(request, name) == heard(request, "Lyra")
    assert heard(f"Stop, {name}.", name).favour >= heard("Stop, Lyra.", "Lyra").favour


def test_a_setting_that_names_whisper_gets_it_pulled_and_on_a_short_window(monkeypatch):
    hear = hearing("hearing.model=base")
    assert right(hear) == right(hear, thorough=True) == 3
    sound = spoken("Do we have any flour?")
    assert "flour" in hear(sound, words=("flour",)).text
    assert "flower" in hear(sound, words=("flower",)).text
    rivals = [text for text, _ in hear(spoken("Set a timer for six minutes.")).runners_up]
    assert not any(re.fullmatch(r"set a timer for (6|six) minutes\W*", r.lower()) for r in rivals)
    assert not hear(0.1 * np.random.default_rng(0).standard_normal(24000, np.float32)).text

    def sureness():
        return np.mean([hear(spoken(word)).confidence for word in ("Yes.", "Seven.", "Louder.")])

    assert sureness() > 0.75
    monkeypatch.setattr(whisper, "_BORROWED_STATES", 0)
    assert sureness() < 0.6


def test_a_folder_of_ones_own_is_heard(tmp_path):
    base = ensure_recogniser("base")
    spec, weights = WhisperSpec(6, 8, 6, 8), read_weights(base / "model.bin", "WhisperSpec")

    def copy(layer, path, value):
        if value is None or path.endswith(("bias", "encodings")):
            stored = weights.get(path, np.zeros(51865, np.float32))
            floats = (stored.T / weights.get(f"{path}_scale", 1)).T.astype(np.float32)
            setattr(layer, path.rpartition("/")[2], floats)

    visit_spec(spec, copy)
    spec.register_vocabulary(json.loads((base / "vocabulary.json").read_text()))
    spec.validate()
    spec.optimize("int8_float16")
    spec.save(str(tmp_path))
    shutil.copy(base / "tokenizer.json", tmp_path)
    hear = hearing(f"hearing.model={tmp_path}")
    assert right(hear) == 3
    assert not hear(np.zeros(16000, np.float32)).text


@pytest.mark.parametrize(("end", "language"), [(50256, "fr"), (50257, "zu")])
def test_a_model_that_lacks_the_language_is_refused(end, language, tmp_path):
    Tokenizer(WordLevel({"<|endoftext|>": end, "<|fr|>": 1})).save(str(tmp_path / "tokenizer.json"))
    with pytest.raises(LyraError, match=f"does not know the language '{language}'.*hearing.model"):
        RecognitionOptions(tmp_path, False, Sayable("lyra", language), 1, "", None).load()


def test_a_letter_of_two_tokens_is_pulled_as_any_other():
    folder = ensure_recogniser("base")
    network = whisper.Whisper(whisper_graphs(folder), folder, 1, "de")
    vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
    names = ("Øystein", "Ēriks")
    spellings = [vocabulary.encode(f" {name}", add_special_tokens=False).ids for name in names]
    assert all(PART in "".join(network.pieces[token] for token in each) for each in spellings)

    def best(name):
        beams = [[]]

        def either_name(tokens, parents):
            if tokens:
                beams[:] = [[*beams[p], token] for p, token in zip(parents, tokens, strict=True)]
            log_odds = np.full((len(beams), network.end + 1), -50.0)
            for row, beam in zip(log_odds, beams, strict=True):
                for whole in (each for each in spellings if each[: len(beam)] == beam):
                    row[[*whole, network.end][len(beam)]] = 0.0
            return log_odds

        pull = Pull(Expectations(Sayable("lyra", "de", (name,))), Context(), ())
        found = BeamSearch(network).run(either_name, pull, 10, ()).hypotheses[0]
        return found.progress.words, found.progress.favour > 0

    assert [best(name) for name in names] == [((name.lower(),), True) for name in names]


def test_french_is_expected_with_its_accents_elisions_and_endings():
    expected = Expectations(sayable(load_config(None, ["locale.language=fr"])))

    def heard(text, **context):
        return Pull(expected, Context(**context), ()).advanced(Progress(), text)

    assert heard("Arrêtez l'alarme.").fit == heard("arrete le alarme.").fit
    assert heard("Arrêtez l'alarme.").fit > heard("Arrêtez la larme.").fit + 1
    assert heard("la lampe d'Éloïse.", home=("Éloïse",)).favour > 0


def test_other_languages_get_whisper():
    def chosen(model, language):
        locale = Config().locale.model_copy(update={"language": language})
        config = load_config(None, [f"hearing.model={model}"])
        return recogniser_of(config.model_copy(update={"locale": locale}))

    assert (chosen("auto", "en-GB"), chosen("auto", "fr")) == ("moonshine", "base")
    assert chosen("small", "en") == "small"
    with pytest.raises(LyraError, match="only English"):
        chosen("Moonshine", "de")


@pytest.mark.parametrize("written", ['["porch  light", "Zoe\u0308"]', "porch light, Zo\u00eb,"])
def test_words_may_be_a_list_or_have_commas_between(written):
    words = load_config(None, [f"hearing.words={written}"]).hearing.words
    assert words == ("porch light", "Zo\u00eb")


@pytest.mark.parametrize(("seconds", "name"), [(0.1, "laptop"), (0.4, "pi5"), (1.5, "pi4")])
def test_the_profile_follows_the_measurement_and_fills_only_what_is_left_open(seconds, name):
    settings = profiled(load_config(None, ["hearing.partial_seconds=3"]).hearing, seconds)
    assert (settings.profile, settings.partial_seconds) == (name, 3)
    assert schedule_of(settings).thorough is (name != "pi4")
    assert profiled(load_config(None, ["hearing.profile=Pi5"]).hearing, seconds).profile == "pi5"
