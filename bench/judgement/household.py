"""Simulated people who use Lyra, and tell it when it is wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np

from lab.mind import SECONDS_A_WORD, Mind
from lyra_voice.core import events
from lyra_voice.core.messaging.messages import notice_message
from lyra_voice.core.messaging.notices import NoticeArrived
from lyra_voice.core.reports import Action, Directive

COMPLAINS = 0.8  # how often a person bothers to give feedback
_REQUESTS_A_DAY, _TALKS_A_DAY = 40, 80
# How often the words are right, by the recogniser's confidence.
RECOGNISERS: dict[str, Callable[[float], float]] = {
    "too sure": lambda raw: raw**2,
    "too modest": lambda raw: 1 - (1 - raw) ** 2,
}
_MISHEARD = {13: 30, 14: 40, 15: 50, 16: 60, 17: 70, 18: 80, 19: 90}
_PATIENCE_WORDS = 7
_IN_A_HURRY = (
    "what time is it",
    "add eggs and flour to the shopping list",
    "what's twelve times fourteen",
    "make a note that the meter is due",
    "what's the date",
    "remember that the spare key is in the shed",
)


class Day(NamedTuple):
    intrusions: int
    missed: int


def live_a_day(mind: Mind, seed: int, requests: Sequence[str], remarks: Sequence[str]) -> Day:
    """Requests without the name, among bursts of talk. The seed fixes all that is said unasked."""
    random, intrusions, missed = Random(seed), 0, 0
    happenings = [True] * _REQUESTS_A_DAY + [False] * _TALKS_A_DAY
    random.shuffle(happenings)
    for is_request in happenings:
        count = 1 if is_request else random.randint(1, 3)
        for text in random.sample(requests if is_request else remarks, count):
            complains, thanks = random.random() < COMPLAINS, random.random() < 0.15
            responded = mind.responds(text, random.uniform(0.7, 0.95))
            mind.wait(1)
            if is_request and not responded:
                missed += 1
                if complains:
                    mind.hear(f"Lyra, {text}")
            elif responded and not is_request:
                intrusions += 1
                if complains:
                    mind.hear("I wasn't talking to you")
            elif responded and thanks:
                mind.hear("thank you")
            mind.wait(1)
        mind.wait(random.expovariate(1 / 400))
        if random.random() < 0.03:
            mind.on(events.Startled())
            mind.wait(random.uniform(0, 60))
    mind.wait(10 * 3600)
    return Day(intrusions, missed)


def live_a_week(mind: Mind, seed: int, *sentences: Sequence[str]) -> list[Day]:
    """The last day has the first one's sentences, so that the two compare. No words are learned."""
    return [live_a_day(mind, 100 * seed + day % 6, *sentences) for day in range(7)]


@dataclass
class Hearings:
    raw: list[float] = field(default_factory=list)
    calibrated: list[float] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)
    wrong_and_unflagged: int = 0
    """Acted on with neither a hedge nor a question."""
    wrong_and_set: int = 0
    needless_checks: int = 0
    """Hedges and questions about words that were right."""


def set_timers(
    mind: Mind, recogniser: Callable[[float], float], turns: int, *, spells: bool = False
) -> Hearings:
    """Fifteen is heard as fifty. Lyra learns only what the person says, and they miss some.

    With `spells`, a fan runs for ten turns in every fifty, and the recogniser is wrong twice as
    often without being any less sure.
    """
    random, found = Random(0), Hearings()
    minutes = 15
    while len(found.raw) < turns:
        raw = 0.2 + 0.8 * random.betavariate(3, 1.5)
        is_noisy = spells and len(found.raw) % 50 >= 40
        errs = (1 - recogniser(raw)) * (1 + is_noisy)
        right, complains = random.random() < 1 - errs, random.random() < 0.9
        heard = minutes if right else _MISHEARD[minutes]
        decision = mind.hear(f"Lyra, set a timer for {heard} minutes", raw)
        found.raw.append(raw)
        found.calibrated.append(decision.confidence)
        found.right.append(right)
        found.needless_checks += right and decision.directive is not Directive.PROCEED
        acts = decision.action is Action.SPEAK and decision.directive is not Directive.ABSTAIN
        found.wrong_and_set += acts and not right
        found.wrong_and_unflagged += not right and decision.directive is Directive.PROCEED
        mind.wait(1)
        pause = random.choice([10, 60, 600, 3600])
        following = random.choice(list(_MISHEARD))
        if decision.directive in (Directive.ASK_CLARIFICATION, Directive.ABSTAIN):
            continue  # they try again
        if decision.directive is Directive.VERIFY:
            mind.hear("yes" if right else "no")
        elif not right and complains:
            mind.hear(f"no, I said {minutes} minutes")
        mind.wait(10 if is_noisy else pause)
        minutes = following
    return found


def hurry(mind: Mind) -> float:
    """The seconds of replies that someone sits through who cuts in, grumbles, and is back soon."""
    random, seconds = Random(0), 0.0
    for _ in range(20):
        for text in random.sample(_IN_A_HURRY, len(_IN_A_HURRY)):
            mind.hear(f"Lyra, {text}")
            speech = mind.spoken[-1]
            seconds += SECONDS_A_WORD * len(speech.text.split()) / speech.rate
            if len(speech.text.split()) > _PATIENCE_WORDS and random.random() < 0.6:
                mind.hear(random.choice(["Lyra, stop", "Lyra, you're so annoying"]))
            mind.wait(1)
        mind.state.records = {}
        mind.wait(random.choice([300, 900, 8 * 3600]))
    return seconds


def urgent_news(mind: Mind) -> float:
    """The seconds for which a high notice waits, when it comes just after a crash."""
    for event in (events.SpeechBegan(), events.Startled(), events.NothingHeard()):
        mind.on(event)
    fields = {"text": "The back door is open", "priority": "high"}
    mind.on(NoticeArrived(notice_message(fields, "lyra", mind.state.now.wall.timestamp())))
    while not mind.spoken:
        mind.pass_time(0.1)
    return mind.state.now.elapsed


def give_thanks(mind: Mind) -> int:
    """Of 20 replies to thanks, how many sound no livelier than usual."""
    flat = 0
    for _ in range(20):
        for text in ("Lyra, what time is it", "thank you"):
            mind.hear(text)
            mind.wait(1)
        flat += mind.spoken[-1].liveliness <= 1
        mind.wait(3600)
    return flat


def brier(confidences: Sequence[float], right: Sequence[bool]) -> float:
    return float(np.mean((np.array(confidences) - right) ** 2))


def bands(confidences: Sequence[float], right: Sequence[bool]) -> np.ndarray:
    """For each tenth that has turns: the mean confidence, the share right, and the count."""
    sure, outcome = np.array(confidences), np.array(right)
    tenth = np.minimum(sure * 10, 9).astype(int)
    chosen = (tenth == band for band in np.unique(tenth))
    return np.array([(sure[each].mean(), outcome[each].mean(), each.sum()) for each in chosen])


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    sure, observed, counts = bands(confidences, right).T
    return float(np.average(abs(sure - observed), weights=counts))
