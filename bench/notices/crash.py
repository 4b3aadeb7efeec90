"""Kills Lyra and its broker in mid-stream. Is an accepted notice lost, or a finished one repeated?

    python -m bench.notices.crash [KILLS]

Notices go by turns over the socket, and over MQTT until they are acknowledged. What was heard is
judged by Whisper from the sound that left the daemon, and not from Lyra's own events.
"""

import contextlib
import json
import random
import re
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel

from lab.rooms import Mosquitto, Onlooker
from lab.session import Session
from lyra_voice.adapters import control
from lyra_voice.adapters.models import ensure_recogniser
from lyra_voice.core.errors import LyraError
from lyra_voice.core.messaging.messages import Message, MessageType
from lyra_voice.core.priority import Priority
from lyra_voice.core.sound import RATE, Samples

THINGS = """
    kitchen garden window bicycle computer telephone garage oven printer camera piano television
    umbrella basket blanket calendar chimney dishwasher elevator furniture guitar helicopter
    library magazine newspaper package radio sandwich tractor hospital
""".split()  # noqa: SIM905


def send_all(folder: Path, client: Onlooker, accepted: set[str]) -> None:
    for number, thing in enumerate(THINGS):
        text = f"The {thing} is ready."
        while thing not in accepted:
            if number % 2:
                content, kind = {"text": text}, MessageType.NOTICE
                message = Message(
                    "script", "hall", kind, content, time.time(), Priority.HIGH, None, True, thing
                )
                client.client.publish("lyra/hall/inbox", message.to_json())
            else:
                with contextlib.suppress(LyraError):
                    fields = {"text": text, "id": thing, "priority": "high"}
                    accepted.add(control.ask(folder, {"command": "notify", **fields})["id"])
            time.sleep(0.5)
            answers = (json.loads(answer)["content"] for answer in client.on("lyra/script/inbox"))
            accepted.update(a["id"] for a in answers if a["refusal"] in (None, "duplicate"))


def waiting(folder: Path) -> int:
    return int(control.ask(folder, {"command": "status"})["notices"]["waiting"])


def things_in(model: WhisperModel, sound: Samples) -> list[str]:
    """Each stretch of sound is transcribed apart, so that Whisper does not tidy a repeat away."""
    loud, found = np.flatnonzero(np.abs(sound) > 0.01), []
    for run in np.split(loud, np.flatnonzero(np.diff(loud) > 2 * RATE) + 1) if len(loud) else ():
        piece = np.pad(sound[run[0] : run[-1]], RATE // 2)
        text = "".join(part.text for part in model.transcribe(piece, "en", temperature=0)[0])
        words = re.findall(r"[a-z]+", text.lower())
        # A misheard thing is kept as it was heard, so that it can be told from a lost one.
        following = zip(words, [*words[1:], ""], strict=True)
        found += [word for word, after in following if word in THINGS or after == "is"]
    return found


def main(kills: int) -> None:
    chance, accepted, lives, outcomes = random.Random(0), set[str](), [], {}
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = stack.enter_context(Mosquitto(folder / "broker"))
        client = stack.enter_context(Onlooker(broker, "lyra/script/inbox"))
        options = ["--state-dir", str(folder), *(f"--set={s}" for s in broker.settings("hall"))]
        sender = threading.Thread(target=send_all, args=(folder, client, accepted), daemon=True)
        sender.start()
        for life in range(kills + 1):
            with Session(options=options) as session:
                if life < kills:
                    time.sleep(3)  # so that several are waiting
                    broker.kill()
                    broker.start()
                    session.wait_until("say", since=0)
                    session.wait(chance.uniform(1, 9))
                    session.process.kill()
                else:
                    sender.join()
                    session.wait(1)
                    while waiting(folder) and session.seconds < 900:
                        session.wait(5)
                lives.append(np.concatenate(session.played))
                outcomes |= {
                    event["id"]: event["outcome"]
                    for event in session.since(0, "notice")
                    if event["outcome"] == "spoken"
                }

    model = WhisperModel(str(ensure_recogniser("base")), compute_type="int8")
    heard = [things_in(model, sound) for sound in lives]
    for life, things in enumerate(heard):
        again = [thing for thing in things if any(thing in later for later in heard[life + 1 :])]
        wrong = [thing for thing in again if thing != things[-1]]
        print(
            f"life {life}: {' '.join(things)}\n  repeated later: {again}; not the last one: {wrong}"
        )
    unheard = accepted - {thing for things in heard for thing in things}
    misheard = [thing for things in heard for thing in things if thing not in THINGS]
    print(f"{kills} kills of Lyra and of the broker; {len(accepted)} notices accepted")
    print(f"reported as spoken: {len(outcomes)}; never made out by Whisper: {sorted(unheard)}")
    print(f"heard in their place: {misheard}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4)
