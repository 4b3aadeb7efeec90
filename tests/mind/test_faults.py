"""Whatever fails, Lyra says something true and goes on."""

import threading
from dataclasses import replace

import pytest

from lab.processes import PATIENCE
from lyra_voice.cli.display import Display
from lyra_voice.config import Config
from lyra_voice.core.calls import Call, ServiceError
from lyra_voice.core.stored.records import Record
from lyra_voice.mind.dialogue import corrections
from lyra_voice.runtime.service_calls import Caller
from lyra_voice.runtime.skill_registry import SkillRegistry
from lyra_voice.skill import Intent, saying
from lyra_voice.skills import BUILT_IN
from tests.support.household import household

ASK = "what is the date"  # its skill is replaced
STILL_WORKS = ("what time is it", "9:00 AM")


@pytest.fixture
def home(tmp_path):
    with household(tmp_path) as home:
        yield home
        assert STILL_WORKS[1] in home.ask(STILL_WORKS[0])


@pytest.fixture
def skill(monkeypatch):
    return lambda function: monkeypatch.setitem(BUILT_IN.intents, "date.today", Intent(function))


@pytest.mark.parametrize("broken", [lambda *_: 1 / 0, lambda *_: "It's Monday."])
def test_a_skill_that_fails(home, skill, broken):
    skill(broken)
    assert home.ask(ASK) == "Sorry, something went wrong, and I couldn't do that."
    assert type(home.conductor.fault).__name__ == "ActionExecutionError"
    assert "date.today" in home.of("error", "message")[0]


def test_a_skill_that_fails_on_a_partial_transcript_says_nothing(home, skill):
    skill(lambda *_: 1 / 0)
    home.conductor.hear(f"Lyra, {ASK}", 1.0, final=False)
    home.lyra.finish()
    assert home.of("say", "text") == home.of("error", "message") == []


def test_the_log_names_an_exception_but_not_the_words_in_it(home, monkeypatch, capsys):
    monkeypatch.setattr(corrections, "corrected", lambda heard, _world: {}[heard.sentence])
    home.ask("set a timer for five minutes")
    home.ask("no, I said six")
    display = Display(Config())
    for event in home.events:
        display.show(event)
    log = capsys.readouterr().err
    assert "KeyError at test_faults.py" in log
    assert "six" not in log


def test_a_policy_that_fails(home, monkeypatch):
    monkeypatch.setattr(corrections, "corrected", lambda *_: 1 / 0)
    home.ask("set a timer for five minutes")
    assert "so I've done nothing" in home.ask("no, I said six")
    assert type(home.conductor.fault).__name__ == "DialoguePolicyError"
    assert "The 5 minute timer" in home.ask("how long is left")


def test_a_failure_over_talk_that_did_not_call_lyra_is_not_spoken(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(home.conductor.phrasebook, "understand", lambda *_, **__: 1 / 0)
        home.lyra.hear("did you see the match")
        home.lyra.finish()
    assert (home.of("say", "text"), len(home.of("error", "message"))) == ([], 1)
    assert home.conductor.state.attention.utterances == 0


@pytest.mark.parametrize(
    ("keep", "opening"), [((), "Sorry,"), ((Record("a", "b", {}),), "That's done, but")]
)
def test_words_that_cannot_be_found_say_whether_it_was_done(home, skill, keep, opening):
    skill(lambda *_: replace(saying("no such phrase"), keep=keep))
    assert home.ask(ASK) == f"{opening} I couldn't put my answer into words."
    assert type(home.conductor.fault).__name__ == "NLGGenerationError"


def test_a_record_that_cannot_be_stored(home, skill):
    skill(lambda *_: replace(saying("okay"), keep=(Record("a", "b", {"set": {1}}),)))
    assert home.ask(ASK) == "I couldn't save that, so nothing has changed."


def test_a_full_disk(home):
    home.ask("set a timer for five minutes")
    sql = home.database._sql
    sql.execute(f"PRAGMA max_page_count = {sql.execute('PRAGMA page_count').fetchone()[0]}")
    replies = [home.ask(f"make a note that {number} {'is long ' * 25}") for number in range(25)]
    kept = [reply for reply in replies if "made a note" in reply]
    assert set(replies) - set(kept) == {"I couldn't save that, so nothing has changed."}
    assert len(kept) == sum(record.kind == "note" for record in home.database.records())
    assert "disk is full" in home.of("error", "message")[-1]


def test_a_snooze_that_was_not_stored_leaves_it_ringing(tmp_path):
    with household(tmp_path) as home:
        home.ask("set an alarm for 9:01 am")
        home.jump(60)
        home.database._sql.execute("PRAGMA query_only = ON")
        assert "couldn't save" in home.ask("snooze")
        home.jump(5)
        assert "This is your alarm" in home.of("say", "text")[-1]


@pytest.fixture
def serving(tmp_path, skill):
    """A household whose date skill calls this service, and says how that ended."""

    def open_with(service, then=None, patience=PATIENCE):
        def tell(outcome, _world):
            return saying("verbatim", text=f"Ended: {outcome.failure}.")

        call = Call("trial", patience=patience)
        skill(lambda *_: replace(saying("okay"), call=call, then=then or tell))
        registry = SkillRegistry(Config())
        registry.caller = Caller(Config(), {"trial": lambda _config: service})
        return household(tmp_path, registry=registry)

    return open_with


def test_a_dead_service(serving):
    def dead(_arguments, _cancelled):
        raise ServiceError("unreachable", "nobody answers")

    with serving(dead) as home:
        assert home.ask(ASK) == "Ended: unreachable."
        assert home.of("error", "message") == ["The trial service failed: nobody answers"]


def test_a_slow_service_is_given_up_on_and_told_so(serving):
    told = threading.Event()

    def slow(_arguments, cancelled):
        assert cancelled.wait(PATIENCE)
        told.set()
        return {}

    with serving(slow, patience=0.05) as home:
        assert home.ask(ASK) == "Ended: slow."
        assert told.wait(PATIENCE)


def test_a_stream_that_breaks_off_says_so_in_the_same_reply(serving):
    def broken(_arguments, _cancelled):
        yield "One."
        raise OSError

    with serving(broken) as home:
        home.ask(ASK)
        assert home.of("closure", "played") == ["Okay. One. Ended: failed."]


def test_a_skill_that_fails_after_its_call_does_not_claim_that_nothing_happened(serving):
    with serving(lambda *_: {}, then=lambda *_: 1 / 0) as home:
        assert "can't tell whether that worked" in home.ask(ASK)


@pytest.mark.parametrize(
    ("words", "heard"), [("stop", []), ("time", ["It's 9:00 AM."]), ("thanks", ["Ended: None."])]
)
def test_only_a_stop_or_another_request_abandons_a_call(serving, words, heard):
    go = threading.Event()

    def waiting(_arguments, _cancelled):
        assert go.wait(PATIENCE)
        return {}

    with serving(waiting) as home:
        home.lyra.hear(ASK, called=True)
        assert home.conductor.state.working_since == 0
        home.lyra.hear(words, called=True)
        go.set()
        home.lyra.finish()
        assert home.of("say", "text") == heard
        assert home.conductor.state.working_since is None
