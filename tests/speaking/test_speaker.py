import numpy as np
import pytest

from lab.voices import STORY, transcript
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.audio.link import Link
from lyra_voice.audio.mixer import Mixer
from lyra_voice.core.commands import Cancel, Pause, Prepare, Resume, Speak, Speech
from lyra_voice.core.events import ReplyEnded
from lyra_voice.core.messaging.notices import Played
from lyra_voice.core.reports import Saying
from lyra_voice.core.sound import FRAME, RATE
from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.speaker import Speaker
from lyra_voice.speaking.synthesiser import Synthesiser

FRUIT = "Take some apples and oranges, then wash the potatoes and the carrots."


@pytest.fixture(scope="module")
def piper():
    return Synthesiser(
        ensure_voice("en_US-ljspeech-medium"), RATE, locale=load_locale("en"), steady=True
    )


class Rig:
    def __init__(self, piper):
        self.piper, link = piper, Link.create()
        self.speaker, self.mixer = Speaker(link, RATE, load_locale("en")), Mixer(link, FRAME)
        self.news, self.synthesised = [], []

    def obey(self, command):
        self.news += self.speaker.obey(command)

    def speak(self, text, reply=1):
        self.obey(Speak(reply, Speech(text, rate=1, volume=0.7)))

    def play(self, seconds, *, synthesise=True):
        blocks = []
        for _ in range(round(seconds * 100)):
            if synthesise and (order := self.speaker.next_order()):
                self.synthesised.append(order.sentence)
                self.news += self.speaker.deliver(self.piper.synthesise(order))
            self.news += self.speaker.advance()
            blocks.append(self.mixer.next_block(1).copy())
        return np.concatenate(blocks)


@pytest.fixture
def rig(piper):
    return Rig(piper)


def test_a_reply_starts_at_once_and_before_the_rest_is_synthesised(rig):
    rig.speak(STORY)
    sound = rig.play(0.02)
    assert np.abs(sound).max() > 0.005
    assert rig.news == [Saying(STORY)]
    assert not any("Ships" in sentence for sentence in rig.synthesised)


def test_a_prepared_reply_needs_no_synthesis(rig):
    rig.obey(Prepare(Speech("Okay.", rate=1, volume=0.7)))
    assert not rig.play(0.1).any()
    rig.speak("Okay.")
    assert rig.play(0.1, synthesise=False).any()


@pytest.mark.parametrize("seconds", [1.2, 2.6, 4.5, 6.1])
def test_closure_knows_what_was_played_to_the_word(rig, seconds):
    rig.speak(STORY)
    sound = rig.play(seconds)
    rig.obey(Cancel(1))
    played = rig.news[-1].played
    assert STORY.startswith(played)
    # The word that was cut in two may be made out or not.
    assert len(transcript(sound).split()) - len(played.split()) in (0, 1)
    assert not rig.play(3)[FRAME:].any()


def test_a_sentence_that_arrives_after_its_reply_was_cancelled_is_not_played(rig):
    rig.speak("This is stale.")
    order = rig.speaker.next_order()
    rig.obey(Cancel(1))
    rig.news += rig.speaker.deliver(rig.piper.synthesise(order))
    assert not rig.play(1).any()
    assert rig.news == [ReplyEnded(1, "CANCELLED", "", "This is stale.")]


def test_failed_synthesis_closes_the_reply(rig):
    rig.speak("Never heard.")
    rig.speaker.next_order()
    assert [news.status for news in rig.speaker.deliver(None)] == ["FAILED"]


def test_it_resumes_from_the_start_of_the_clause(rig):
    rig.speak(FRUIT)
    rig.play(3.2)
    rig.obey(Pause(1))
    assert not rig.play(1)[FRAME:].any()
    rig.obey(Resume(1))
    assert transcript(rig.play(5)).split()[:2] == ["then", "wash"]
    clauses = [Played(1, 5), Played(1, 12)]
    assert rig.news == [Saying(FRUIT), *clauses, ReplyEnded(1, "COMPLETED", FRUIT)]


def test_constant_interruption_does_not_trap_it_in_one_clause(rig):
    rig.speak(FRUIT)
    for _ in range(20):
        rig.play(1)
        rig.obey(Pause(1))
        rig.obey(Resume(1))
    assert rig.news[-1] == ReplyEnded(1, "COMPLETED", FRUIT)


@pytest.mark.parametrize("text", ["...", "\N{PARTY POPPER}", "*** ###"])
def test_text_with_no_sound_still_closes(rig, text):
    rig.speak(text)
    assert not rig.play(0.1).any()
    assert rig.news[-1].status == "COMPLETED"


def test_the_time_is_heard_as_a_time(piper):
    heard = transcript(piper.synthesise(Order("It's 7:05 PM.", 1)).samples)
    assert "".join(filter(str.isalnum, heard)) == "its705pm"
