import json
import random

import numpy as np
import pytest

from bench.judgement.data import talk
from bench.learning.loop import CharacterModel, at_random
from lyra_voice import LyraError
from lyra_voice.learning import checkpoint, passages, sass
from lyra_voice.learning.control import Action, Bandit, Senses
from lyra_voice.learning.lexicon import MOST_WORDS, Lexicon
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Context, Passage, Replay
from lyra_voice.learning.tokens import CAPACITY, Tokens
from lyra_voice.locale.loading import load_locale
from tests.support.learning import lyra, sentences, words_in


def trained(count=600):
    loop = Loop()
    for passage in passages.passages(sentences(count)):
        loop.read(passage)
    return loop


def test_every_gradient_matches_its_numerical_estimate():
    dice = np.random.default_rng(1)
    weights = {
        name: value + 0.2 * dice.standard_normal(value.shape)
        for name, value in sass.random_weights(dice).items()
    }
    prior = dice.standard_normal(20)
    batch = sass.Batch.of((dice.integers(20, size=40).tolist(), 0), ([3, 1, 4, 1, 5], 2))

    def loss(name, change):
        changed = weights | {name: weights[name] + change}
        return sass.Forward(changed, prior, batch).bits().mean() * np.log(2)

    gradients = sass.Forward(weights, prior, batch).gradients()
    assert gradients.keys() == weights.keys()
    for name, gradient in gradients.items():
        change = 1e-6 * dice.standard_normal(gradient.shape)
        estimate = (loss(name, change) - loss(name, -change)) / 2
        assert (gradient * change).sum() == pytest.approx(estimate, rel=1e-4), name


def test_a_token_is_predicted_from_what_came_before_it_only():
    model = trained(100).model
    one, other = (model.forward(([5, 6, 7, last, 9], 0)).bits() for last in (8, 80))
    assert np.allclose(one[:3], other[:3]) and not np.allclose(one[4], other[4])


def test_it_learns_from_nothing_to_beat_a_character_bigram():
    loop, bigram = trained(), CharacterModel(2)
    for passage in passages.passages(sentences(600)):
        bigram.read(passage)
    unseen = list(passages.passages(sentences(50, seed=9)))
    bits = loop.model.bits_per_char(unseen)
    assert bits < bigram.bits_per_char(unseen) < Loop().model.bits_per_char(unseen)
    assert b" kettle" in loop.model.tokens
    assert any(piece.count(b" ") == 2 for piece in loop.model.tokens.pieces), "no pattern"
    for passage in loop.replay.kept[:30]:
        loop.act(Action.SASS, passage)
    assert loop.model.bits_per_char(unseen) < 0.8 * bits, "the counts did it all"


def test_any_text_comes_back_from_its_tokens():
    tokens, text = trained(200).model.tokens, " the kettle, żółć 42 日本語 the kettles\n"
    assert tokens.decode(tokens.encode(text)) == text


def test_the_gate_shuts_on_what_is_not_new():
    loop, passage = Loop(), next(passages.passages(sentences(20)))
    rounds = [loop.read(passage) for _ in range(60)]
    assert rounds[0].senses.worth_a_step
    assert Action.SASS not in {each.action for each in rounds[30:]}


def test_the_bandit_learns_more_from_a_text_than_chance_does():
    lines = [row["text"] for row in talk("fit_2")]
    random.Random(0).shuffle(lines)
    read, unseen = (list(passages.passages(part)) for part in (lines[:1100], lines[-150:]))
    loops = Loop(), at_random(0)
    for loop in loops:
        for passage in read:
            loop.read(passage)
    chosen, by_chance = (loop.model.bits_per_char(unseen) for loop in loops)
    assert chosen < by_chance - 0.05


def test_the_bandit_turns_to_what_pays_and_spends_no_step_on_an_idle_table():
    bandit, dice, new = Bandit(), np.random.default_rng(0), Senses(new=1, uncertainty=1)

    def choices(words):
        waiting = {Action.MEMORY_OP: words, Action.VERIFY: 0}
        return [bandit.choose(new, waiting, dice) for _ in range(100)]

    for _ in range(100):
        bandit.reward(Action.MEMORY_OP, 0.1)
        bandit.reward(Action.SASS, 0.0)
    assert choices(words=30).count(Action.MEMORY_OP) > 90
    assert set(choices(words=2)) == {Action.SASS}


def test_the_adapter_tells_contexts_apart():
    loop = Loop()
    lessons = [Passage(" ab\n" * 8, Context.LIST), Passage(" ac\n" * 8, Context.TURN)]
    for lesson in lessons:
        loop.replay.add(lesson, loop.random)
    for lesson in lessons * 30:
        loop.act(Action.SASS, lesson)
    fitting, swapped = (loop.model.bits_per_char([Passage(" ab\n", c)]) for c in (1, 2))
    assert fitting < swapped / 2


def test_rehearsal_keeps_old_lessons():
    old, new = Passage(" red apples\n" * 5, 0), Passage(" rude plans\n" * 5, 0)
    bits = []
    for rehearses in (True, False):
        loop = Loop()
        if rehearses:
            loop.replay.add(old, loop.random)
        for lesson in [old] * 20 + [new] * 30:
            loop.act(Action.SASS, lesson)
        bits.append(loop.model.bits_per_char([old]))
    assert bits[0] < bits[1] / 2


def test_the_tables_are_bounded():
    tokens, replay, lexicon, loop, dice = (
        Tokens(),
        Replay(),
        Lexicon(load_locale("en")),
        Loop(),
        random.Random(0),
    )
    for _ in range(2 * MOST_WORDS + 500):
        word = "".join(dice.choices("bdfgklmnprt", k=9))
        tokens.add(word.encode())
        replay.add(Passage(word, 0), loop.random)
        lexicon.read(word, "noise.txt")
    assert (len(tokens), len(replay.kept), len(lexicon.ranked())) == (CAPACITY, 1000, MOST_WORDS)
    assert len(lexicon.words) < 2 * MOST_WORDS and word in lexicon.confident()


def test_a_heard_word_needs_repeating_and_never_displaces_a_written_one():
    lexicon = Lexicon(load_locale("en"))
    lexicon.read("Bronwyn", "contacts.csv")
    for _ in range(2):
        lexicon.hear("buy zorbles from Bronwin", aim=0)
        lexicon.hear("buy quandongs", aim=1)
    assert "zorbles" not in lexicon.confident() and "quandongs" in lexicon.confident()
    lexicon.hear("buy zorbles from Bronwin", aim=0)
    assert "zorbles" in lexicon.confident() and "Bronwin" not in lexicon.confident()


def test_learn_prints_its_figures_and_goes_on_from_its_checkpoint(tmp_path):
    (file := tmp_path / "notes.txt").write_text("\n".join(sentences(300)))
    first, second = (json.loads(lyra(tmp_path, "learn", file, "--json")) for _ in range(2))
    assert first["tokens_before"] == 256 < first["tokens_after"] == second["tokens_before"]
    assert first["bits_per_char_after"] < 0.7 * first["bits_per_char_before"]
    assert second["bits_per_char_before"] == first["bits_per_char_after"]


def test_the_measured_lines_are_not_trained_on(tmp_path):
    (file := tmp_path / "notes.txt").write_text("\n".join([*sentences(9), "Quibble"]))
    lyra(tmp_path, "learn", file)
    assert "Quibble" not in str(checkpoint.load(tmp_path, load_locale("en")).loop.replay.kept)
    assert "Quibble" in words_in(tmp_path)


@pytest.mark.parametrize(
    "data",
    [
        "Zoë O'Brien,zoe@example.org\nNiamh,555 0100\n".encode(),
        '"Zoë O\u2019Brien";;"555 0100"\r\n;;\r\n"NIAMH";;\r\n'.encode("utf-8-sig"),
        "Zoë O\u2019Brien\t1\rNiamh\t2".encode("cp1252"),
        "sep=;\r\nZoe\u0308 O'Brien\r\nNiamh".encode("utf-16"),
        b"- [x] **Zo&euml;**&nbsp;[O'Brien](https://example.org/page)\n\n| `Niamh's` |\n|---|",
    ],
)
def test_files_are_read_as_people_save_them(tmp_path, data):
    (file := tmp_path / "contacts.csv").write_bytes(data)
    lyra(tmp_path, "learn", file)
    assert set(words_in(tmp_path)) == {"Zoë", "O'Brien", "Niamh"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no words"),
        (b"1,2\n", "no words"),
        (b"PK\3\4\0\0", "not plain"),
        (None, "Cannot read"),
    ],
)
def test_one_bad_file_stops_it_before_anything_is_learned(tmp_path, data, cause):
    (good := tmp_path / "good.txt").write_text("Niamh")
    if data is not None:
        (tmp_path / "bad.txt").write_bytes(data)
    with pytest.raises(LyraError, match=cause):
        lyra(tmp_path, "learn", good, tmp_path / "bad.txt")
    assert not words_in(tmp_path)


def test_a_save_that_is_cut_short_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    (file := tmp_path / "names.txt").write_text("Niamh")
    lyra(tmp_path, "learn", file)

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    file.write_text("Bronwyn")
    with pytest.raises(LyraError, match="No space"):
        lyra(tmp_path, "learn", file)
    assert words_in(tmp_path) == ["Niamh"]


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / checkpoint.FILE).write_bytes(b"PK\3\4 half a file")
    with pytest.raises(LyraError, match="is damaged"):
        lyra(tmp_path, "words")


def test_chat_shows_surprisal_falling_and_keeps_nothing(tmp_path):
    lines = lyra(tmp_path, "learn", "--chat", typed="the kettle is on\n" * 12).splitlines()
    bits = [float(line.split()[0]) for line in lines if "bits a character" in line]
    assert bits[-1] < bits[0] / 2 and "'k':8.0" in lines[0]
    assert sum(line.startswith("model:") for line in lines) == 12
    assert not list(tmp_path.iterdir())
