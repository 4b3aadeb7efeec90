"""What a person hears because of each part of judgement, through the whole of `replay`."""

import sqlite3
from dataclasses import replace

import pytest

from lyra_voice import load_config
from lyra_voice.core.errors import LyraError
from lyra_voice.skill import Intent, saying
from lyra_voice.skills import BUILT_IN

OPEN = ["attention.mode=open"]
TIME, TIMER = "Lyra, what time is it", "Lyra, set a timer for five minutes"
CHAT = [
    "so she told him it was over",
    "no way, what did he say to that",
    "he just walked out and left his coat",
    "I never liked him anyway",
]


def test_each_action_wins_somewhere_and_always_on_its_score(talk):
    events = talk(
        (0, "Lyra, remember that the spare key is in the shed"),
        (30, "lovely weather we're having"),
        (60, "Lyra, where is the spare key?"),
        (90, "Lyra, set a timer"),
        (93, "I wasn't talking to you"),
    )
    assert events.actions == ["SPEAK", "WAIT", "RETRIEVE", "SPEAK", "ASK", "REFLECT"]
    for decision in events.of("decision"):
        best, *others = decision["candidates"]
        assert best["action"] == decision["action"]
        assert len(others) == 4
        assert all(best["utility"] > other["utility"] for other in others)


@pytest.mark.parametrize(
    ("confidence", "directive", "ending", "is_set"),
    [
        (0.9, "PROCEED", "5 minutes.", True),
        (0.55, "HEDGE", "5 minutes. Tell me if I got that wrong.", True),
        (0.4, "ASK_CLARIFICATION", "what was that?", False),
        (0.2, "ABSTAIN", "couldn't make that out.", False),
    ],
)
def test_confidence_is_audible(talk, confidence, directive, ending, is_set):
    events = talk((0, TIMER, confidence), until=305)
    assert events.of("decision")[0]["directive"] == directive
    assert events.said[0].endswith(ending)
    assert bool(events.of("ring")) == is_set


def test_a_hedged_answer_says_what_was_heard(talk):
    (said,) = talk((0, "Lyra, what's fifteen times two?", 0.6)).said
    assert "30" in said
    assert said.endswith("I heard: what's fifteen times two.")


def test_doubtful_words_that_keep_proving_right_lose_their_hedge_for_good(talk):
    said = talk(*((60 * n, TIME, 0.62) for n in range(8))).said
    assert "I heard" in said[0]
    assert "I heard" not in said[-1]
    assert "I heard" not in talk((0, TIME, 0.62), start="2027-03-09T09:00:00").said[0]


def test_words_that_keep_proving_wrong_are_checked_first(talk):
    mistakes = [
        line
        for at in range(0, 300, 60)
        for line in ((at, TIMER, 0.72), (at + 7, "Lyra, that's wrong"), (at + 11, "yes"))
    ]
    events = talk(*mistakes)
    directives = [d["directive"] for d in events.of("decision") if d["intent"] == "timer.set"]
    assert directives[0] == "HEDGE"
    assert "VERIFY" in directives
    assert "I heard: set a timer for five minutes. Shall I go ahead?" in events.said


def test_a_costly_plan_is_confirmed_first(talk, monkeypatch):
    monkeypatch.setitem(
        BUILT_IN.intents, "time.now", Intent(lambda *_: replace(saying("okay"), costly=True))
    )
    events = talk((0, TIME), (7, "no"), (60, TIME), (67, "yes"))
    assert events.actions == ["ASK", "SPEAK", "ASK", "SPEAK"]
    assert events.said[2:] == ["I heard: what time is it. Shall I go ahead?", "Okay."]


def test_a_wrong_change_can_be_taken_back(talk):
    events = talk((0, TIMER), (5, "that's wrong"), (9, "yes"), until=305)
    assert events.said[1] == "Sorry. Shall I undo it?"
    assert events.of("ring") == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what's the latest news", "live news"),
        ("how much paracetamol can I give a toddler", "pharmacist"),
        ("call an ambulance", "emergency services"),
        ("add Crêpes to the shopping list", "I don't help with crepe"),
    ],
)
def test_a_known_limitation_is_declined(talk, question, answer):
    events = talk((0, f"Lyra, {question}"), settings=["judgement.limitations=homework, crepe"])
    assert events.of("decision")[-1]["directive"] == "ABSTAIN"
    assert answer in events.said[0]


def test_a_limitation_leaves_errands_and_remembered_facts_alone(talk):
    events = talk(
        (0, "Lyra, remind me to take my dose of insulin in ten minutes"),
        (30, "Lyra, remember that the dog's dose is two tablets"),
        (60, "Lyra, what is the dog's dose?"),
    )
    assert "ABSTAIN" not in [decision["directive"] for decision in events.of("decision")]
    assert "two tablets" in events.said[-1]


@pytest.mark.parametrize("value", ["!!!", "x" * 101])
def test_a_limitation_that_cannot_be_said_is_refused(value):
    with pytest.raises(LyraError, match="short phrases"):
        load_config(None, [f"judgement.limitations={value}"])


def test_a_remark_to_someone_else_is_left_alone_and_a_follow_up_is_not(talk):
    events = talk((0, TIMER), (4, "could you grab the plates, love"), (7, "and thirty seconds"))
    assert events.actions == ["SPEAK", "WAIT", "SPEAK"]


def test_amid_talk_only_a_plain_request_gets_an_answer(talk):
    chat = [(4 * n, line) for n, line in enumerate(CHAT)]
    doubtful = "when does the road open again"
    assert talk((0, doubtful), settings=OPEN).actions == ["SPEAK"]
    events = talk(*chat, (16, doubtful), (20, "set a timer for ten minutes"), settings=OPEN)
    assert events.actions == ["WAIT"] * 5 + ["SPEAK"]


def test_a_television_cannot_keep_a_conversation_going(talk):
    quiz = [
        line for n in range(1, 9) for line in ((6 * n, "what's the date"), (6 * n + 3, CHAT[0]))
    ]
    assert talk((0, TIME), *quiz).actions[-8:] == ["WAIT"] * 8


@pytest.mark.parametrize(
    ("words", "confidence", "action"),
    [
        ("lyra should i wear a jacket to work", 1, "SPEAK"),
        ("what are the timers set to lyra", 1, "SPEAK"),
        ("lyra should be able to do that", 1, "WAIT"),
        ("Lyra said it would snow tonight", 1, "WAIT"),
        ("tell Lyra to set a timer for five minutes", 1, "WAIT"),
        (
            "Yeah, look at all this stuff, Lyra. So I think we need to talk it over again.",
            0.8,
            "WAIT",
        ),
    ],
)
def test_the_name_is_not_always_a_call(talk, words, confidence, action):
    assert talk((0, words, confidence)).actions == [action]


def test_a_sentence_that_broke_off_is_waited_for(talk):
    events = talk((0, "Lyra, what is the"), (3, "what's the date"))
    assert events.actions == ["WAIT", "SPEAK"]


def test_an_intrusion_is_undone_and_leaves_no_words(talk, tmp_path):
    lines = (0, "add swordfish to the shopping list"), (4, "I wasn't talking to you")
    events = talk(*lines, (60, "Lyra, what's on the shopping list"), settings=OPEN)
    assert "swordfish" not in events.said[-1]
    with sqlite3.connect(tmp_path / "lyra.db") as database:
        assert "add swordfish" not in "".join(database.iterdump())


@pytest.mark.parametrize(
    ("lines", "settings", "reason"),
    [
        ([(0, "what time is it")], [], "the name wasn't called"),
        ([(0, CHAT[0])], OPEN, "it sounded like talk between people"),
        ([(0, "what time is it", 0.3)], OPEN, "the words were too unclear"),
        ([(0, "I asked Lyra yesterday")], [], "the name was only mentioned in passing"),
        ([(0, "what time is it"), (8, "Lyra")], [], "the name wasn't called"),
        ([(0, TIME)], [], "I answered because the name was called"),
        ([], [], "anything in the last few minutes"),
    ],
)
def test_asked_why_it_gives_the_true_reason(talk, lines, settings, reason):
    events = talk(*lines, (12, "Lyra, why didn't you answer?"), settings=settings)
    assert events.said[-1].endswith(f"{reason}.")


def test_thanks_warm_the_wording_for_a_while(talk):
    thanks = [line for at in (0, 10, 900) for line in ((at, TIME), (at + 4, "thank you"))]
    welcome, warm = "You're welcome.", "You're very welcome."
    assert talk(*thanks).said[1::2] == [welcome, warm, welcome]


def test_a_bad_morning_keeps_replies_short_across_a_restart_but_not_all_day(talk):
    talk(*(line for at in range(0, 120, 20) for line in ((at, TIME), (at + 5, "that's wrong"))))
    assert talk((0, "Lyra, what time is it"), start="2027-03-01T09:20:00").said[0][:5] == "9:20 "
    assert talk((0, "Lyra, what time is it"), start="2027-03-01T15:00:00").said[0][:5] == "It's "


def test_a_brief_persona(talk):
    assert talk((0, TIME), settings=["judgement.brief=true"]).said == ["9:00 AM."]
