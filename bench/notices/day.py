"""A simulated day of talk and 200 notices, beside an assistant that speaks each at once.

    python -m bench.notices.day DATA_DIR [DAYS]

When people speak and pause is taken from the AMI meeting recordings, and what they say from the
MRDA transcripts. The real mind and store run on a virtual clock. The people do not react to Lyra.
"""

import bisect
import contextlib
import csv
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from lab.room import index, read
from lyra_voice import load_config
from lyra_voice.adapters.store.database import Database
from lyra_voice.core import events
from lyra_voice.core.clock import VirtualClock
from lyra_voice.core.messaging.notices import LastVoice
from lyra_voice.core.sound import RATE, Samples
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.messaging.intake import Intake

HOUR = 3600
# The day runs from 07:00 to 07:00, and on for two hours so that the night's notices end too.
START, NIGHT, DAWN, END = (
    datetime.fromisoformat("2027-03-01T07:00"),
    15 * HOUR,
    24 * HOUR,
    26 * HOUR,
)
ONSET, TURN_END, RECOGNITION = 0.1, 1.3, 0.5  # seconds, as in the live path at its slowest
LASTING = 10.0
THINGS = "washer dryer oven printer boiler garage freezer doorbell backup router".split()  # noqa: SIM905
PRIORITIES = {"low": 70, "medium": 90, "high": 30, "critical": 10}


class Spurt(NamedTuple):
    start: float
    end: float


def spurts_in(sound: Samples) -> list[Spurt]:
    found = get_speech_timestamps(sound, VadOptions(min_silence_duration_ms=300, speech_pad_ms=0))
    return [Spurt(part["start"] / RATE, part["end"] / RATE) for part in found]


def meetings(data: Path) -> dict[str, Samples]:
    rows = (row for row in index(data / "speech") if row["kind"].startswith("meeting"))
    return {row["file"]: read(data / "speech" / row["file"]) for row in rows}


def talk(excerpts: list[list[Spurt]], chance: random.Random) -> Iterator[Spurt]:
    """Conversations of 1 to 20 minutes, 2 to 30 minutes apart, until an hour into the night."""
    now = chance.uniform(0, 600)
    while now < NIGHT + HOUR:
        for _ in range(chance.randint(2, 40)):
            yield from (Spurt(now + start, now + end) for start, end in chance.choice(excerpts))
            now += 30
        now += chance.uniform(120, 1800)


def turns(spurts: list[Spurt]) -> list[Spurt]:
    """As the listener would join them."""
    joined = spurts[:1]
    for spurt in spurts[1:]:
        if spurt.start - joined[-1].end < TURN_END:
            joined[-1] = Spurt(joined[-1].start, spurt.end)
        else:
            joined.append(spurt)
    return joined


def notices(chance: random.Random) -> Iterator[tuple[float, dict[str, Any]]]:
    priorities = [priority for priority, count in PRIORITIES.items() for _ in range(count)]
    for number, priority in enumerate(priorities, 100):
        at = chance.uniform(0, NIGHT) if chance.random() < 0.85 else chance.uniform(NIGHT, DAWN)
        sender = chance.choice(THINGS)
        text, ttl = f"The {sender} reports event {number}", chance.choice([None, None, None, 300])
        yield at, {"text": text, "priority": priority, "ttl": ttl, "from": sender, "id": number}


def run(heard: list[Spurt], sent: list[Any], lines: Iterator[str]) -> list[dict[str, Any]]:
    published: list[dict[str, Any]] = []
    clock, config = VirtualClock(START), load_config(None, ["quiet.hours=22:00-07:00"])
    script = [
        *((turn.start + ONSET, "began") for turn in heard),
        *((turn.end + TURN_END + RECOGNITION, "ended") for turn in heard),
        *sent,
        (END, None),
    ]
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Database(Path(folder))) as db:
        lyra = SilentLyra(config, db, clock, published.append)
        intake = Intake(lyra.conductor, lambda work: work(), lambda: clock().wall.timestamp())
        for at, what in sorted(script, key=lambda line: line[0]):
            lyra.pass_until(at)
            if what == "began":
                lyra.conductor.mailbox.post(events.SpeechBegan())
            elif what == "ended":
                lyra.conductor.hear(next(lines), 0.9, final=True)
                lyra.conductor.mailbox.post(LastVoice(TURN_END + RECOGNITION))
            elif what:
                intake.take(what)
            lyra.play(0)
    return published


def score(spurts: list[Spurt], sent: list[Any], published: list[Any]) -> tuple[Counter, dict]:
    starts, counts = [spurt.start for spurt in spurts], Counter[str]()
    delays: dict[str, list[float]] = defaultdict(list)

    def last_voice(moment: float) -> float:
        place = bisect.bisect(starts, moment)
        return spurts[place - 1].end if place else -np.inf

    says = [event for event in published if event["event"] == "say"]
    outcomes = {e["id"]: e["outcome"] for e in published if e["event"] == "notice"}
    openings: dict[float, float] = {}
    for at, notice in sent:
        counts[outcomes.get(str(notice["id"]), "no outcome")] += 1
        spoken = [say["t"] for say in says if notice["text"] in say["text"]]
        if notice["priority"] == "critical":
            delays["critical"].append(spoken[0] - at if spoken else np.inf)
            continue
        for who, moments in (("at once", [at]), ("lyra", spoken)):
            counts[f"{who}: over a voice"] += any(last_voice(t) > t for t in moments)
            counts[f"{who}: within 2 s of one"] += any(last_voice(t) > t - 2 for t in moments)
            counts[f"{who}: voice in its first 3 s"] += any(last_voice(t + 3) > t for t in moments)
            counts[f"{who}: in quiet hours"] += any(NIGHT <= t < DAWN for t in moments)
        if spoken and spoken[0] - at > 1:
            pause = _lasting_pause(spurts, DAWN if NIGHT <= at < DAWN else at, spoken[0])
            delays["night" if at < DAWN <= spoken[0] else "talk"].append(spoken[0] - pause)
            openings[pause] = min(openings.get(pause, np.inf), spoken[0] - pause)
    delays["pause"] = list(openings.values())
    return counts, delays


def _lasting_pause(spurts: list[Spurt], since: float, spoken: float) -> float:
    """When the first pause began that lasted, or that the notice was spoken in."""
    free = since
    for spurt in spurts:
        if spurt.end > free:
            if spurt.start > min(free + LASTING, spoken):
                break
            free = spurt.end
    return DAWN if NIGHT <= free < DAWN <= spoken else free


def main(data: Path, days: int) -> None:
    excerpts = [spurts_in(sound) for sound in meetings(data).values()]
    with (data / "text" / "mrda.tsv").open() as file:
        texts = [
            row["text"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
    total, delays = Counter[str](), defaultdict(list)
    began = time.process_time()
    for day in range(days):
        chance = random.Random(day)
        spurts, sent = list(talk(excerpts, chance)), list(notices(chance))
        heard = turns(spurts)
        counts, late = score(
            spurts, sent, run(heard, sent, iter(chance.choices(texts, k=len(heard))))
        )
        total.update(counts)
        total["turns"] += len(heard)
        for name, values in late.items():
            delays[name] += values
    seconds = (time.process_time() - began) / days
    print(
        f"{days} days, {200 * days} notices, {total['turns']} turns; {seconds:.1f} s of CPU a day"
    )
    print(f"{'notices, not critical, begun':<30} at once  Lyra  fewer")
    for how in ("over a voice", "within 2 s of one", "voice in its first 3 s", "in quiet hours"):
        naive, ours = total[f"at once: {how}"], total[f"lyra: {how}"]
        print(f"{how:<30} {naive:>7} {ours:>5} {1 - ours / naive:>6.1%}")
    print(f"critical: {len(delays['critical'])}, slowest start {max(delays['critical']):.2f} s")
    for name, what in (
        ("talk", "held by day"),
        ("night", "held overnight"),
        ("pause", "the first of each pause"),
    ):
        values = np.array(delays[name])
        print(
            f"{what}: {np.sum(values <= LASTING)} of {len(values)} within 10 s of the pause's start"
            f" (median {np.median(values):.1f} s, longest {values.max():.1f} s)"
        )
    ends = ("spoken", "expired", "duplicate", "silenced", "deferred", "no outcome")
    print("last outcomes:", ", ".join(f"{total[name]} {name}" for name in ends))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
