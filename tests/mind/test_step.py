"""What the mind does with events that a scenario cannot hold."""

import copy
from datetime import UTC, datetime

from lyra_voice import load_config
from lyra_voice.core import events
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Cancel, Log, Pause, Prepare, Resume, Speak, Store
from lyra_voice.core.messaging.messages import notice_message
from lyra_voice.core.messaging.notices import NoticeArrived
from lyra_voice.core.reports import Report
from lyra_voice.core.stored.timers import Timer
from lyra_voice.mind.judgement.reflection import stored_in
from lyra_voice.mind.state import State
from lyra_voice.mind.step import step
from tests.support.understanding import understander

WALL = datetime(2027, 3, 1, 9, tzinfo=UTC)
TIMER = "Lyra, set a timer for five minutes"
TELEVISION = "and the markets closed a little lower"
understand = understander().understand


def partial(text):
    return events.Heard(understand(text), final=False)


def final(text):
    return events.Heard(understand(text), final=True)


def at(seconds):
    return events.Tick(Moment(seconds, WALL))


class Mind:
    def __init__(self, *settings):
        self.state = State(load_config(None, settings), Moment(0, WALL))

    def on(self, *happenings):
        """The commands for the last event, without reports, the log and judgement's notes."""
        for event in happenings:
            before = copy.deepcopy(given := self.state, {id(given.skills): given.skills})
            self.state, commands = step(given, event)
            assert given == before
        return [
            command
            for command in commands
            if not isinstance(command, Report | Log) and not stored_in(getattr(command, "keep", ()))
        ]

    def kinds(self, *happenings):
        return [type(command) for command in self.on(*happenings)]


def test_a_partial_prepares_the_very_reply_and_does_nothing_else():
    mind = Mind()
    (prepare,) = mind.on(events.SpeechBegan(), partial(TIMER))
    assert isinstance(prepare, Prepare)
    (store,) = mind.on(final(TIMER))
    assert isinstance(store, Store)
    (speak,) = mind.on(events.Stored(store.turn, ok=True))
    assert speak.speech == prepare.speech


def test_what_was_not_stored_is_not_called_done():
    mind = Mind()
    (store,) = mind.on(final(TIMER))
    (speak,) = mind.on(events.Stored(store.turn, ok=False))
    assert speak.speech.text == "I couldn't save that, so nothing has changed."
    assert mind.on(at(301)) == []


def test_the_voice_stays_paused_however_long_recognition_takes():
    mind = Mind()
    assert mind.kinds(events.SayRequested("A story."), events.SpeechBegan()) == [Pause]
    assert mind.kinds(at(30)) == []
    assert mind.kinds(partial("what is the")) == []
    assert mind.kinds(events.NothingHeard()) == [Resume]


def test_a_television_gets_the_floor_once_and_the_name_still_does():
    mind = Mind()
    mind.on(events.SayRequested("A story."), events.SpeechBegan())
    assert mind.kinds(partial(TELEVISION)) == [Resume]
    assert mind.kinds(final(TELEVISION), events.SpeechBegan()) == []
    assert mind.kinds(partial("Lyra, stop")) == [Pause]
    assert mind.kinds(final("Lyra, stop")) == [Cancel]
    assert mind.kinds(at(60), events.SayRequested("More."), events.SpeechBegan()) == [Pause]


def test_a_follow_up_counts_from_when_it_began():
    mind = Mind()
    (speak,) = mind.on(final("Lyra, what time is it"))
    mind.on(events.ReplyEnded(speak.reply, events.Status.COMPLETED, ""), at(7))
    assert mind.kinds(events.SpeechBegan(), at(15), final("what's the date")) == [Speak]


def test_a_startle_quickens_the_next_reply():
    (calm,) = Mind().on(final("Lyra, what time is it"))
    (startled,) = Mind().on(events.Startled(), final("Lyra, what time is it"))
    assert startled.speech.rate > calm.speech.rate == 1
    assert startled.speech.liveliness < calm.speech.liveliness == 1


def test_a_hedged_reply_and_a_warm_one_are_prepared_as_they_are_spoken():
    mind = Mind()
    for text in ["Lyra, what time is it", "Lyra, thank you"] * 2:
        request = understand(text, 0.6)
        (prepare,) = mind.on(events.SpeechBegan(), events.Heard(request, final=False))
        (speak,) = mind.on(events.Heard(request, final=True))
        assert speak.speech == prepare.speech
        mind.on(events.ReplyEnded(speak.reply, events.Status.COMPLETED, speak.speech.text))
    assert speak.speech.liveliness > 1


def test_talk_does_not_pause_a_critical_notice():
    smoke = notice_message({"text": "Smoke!", "priority": "critical"}, "lyra", WALL.timestamp())
    mind = Mind()
    store = mind.on(NoticeArrived(smoke))[0]
    mind.on(events.Stored(store.turn, ok=True))
    assert mind.state.floor.reply
    assert mind.kinds(events.SpeechBegan()) == []


def test_a_ring_grows_from_its_minimum_even_when_the_voice_is_off():
    mind, volumes = Mind("speaking.volume=0"), []
    mind.on(events.Restored((Timer(1, "tea", 5, due=5),)))
    for seconds in range(5, 85, 10):
        speak = mind.on(at(seconds))[-1]
        volumes.append(speak.speech.volume)
        mind.on(events.ReplyEnded(speak.reply, events.Status.COMPLETED, ""))
    assert volumes == sorted(volumes)
    assert (volumes[0], volumes[-1]) == (0.5, 1)
