"""Each limit that the manual states, just past it; and the cost of ten times the usual input.

    python -m bench.endurance.limits

Times are the processor's, start-up included for a command. Memory is the peak resident size.
"""

import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from lyra_voice import DialogueManager

WORDS = ["".join(letters) for letters in itertools.product("bdfgklmnprt", "aiou", "bgkmp", "aou")]


def _each(template: str, count: int) -> list[str]:
    return [template.format(word=word, n=n) for n, word in enumerate(WORDS[:count], 1)]


def _text(length: int) -> str:
    return " ".join(["x" * 30] * length)[:length].strip().ljust(length, "x")


def _scenario(count: int) -> str:
    sentences = itertools.cycle(["Lyra, what time is it?", "did you see the match last night"])
    lines = ({"at": 30 * n, "hear": next(sentences)} for n in range(count))
    return "\n".join(map(json.dumps, lines))


# The arguments of `lyra`, and the content of FILE, which is also its standard input.
PAST: dict[str, tuple[list[str], Callable[[], str]]] = {
    "config, 1 MB": (["chat", "--config", "FILE"], lambda: "#" * 1_000_001),
    "config of one dotted key": (["chat", "--config", "FILE"], lambda: "a." * 499_000 + "a=1"),
    "scenario, 50 MB": (["replay", "FILE"], lambda: '{"at": 1}\n' * 5_000_001),
    "scenario's line": (["replay", "FILE"], lambda: "[" + "[]," * 16_000_000),
    "learn, 10 MB": (["learn", "FILE"], lambda: "word " * 2_000_001),
    "say": (["say", _text(10_001)], str),
    "chat": (["chat"], lambda: _text(10_001)),
    "chat, with no end of line": (["chat"], lambda: "x" * 50_000_000),
    "notice's text": (["notify", "-"], lambda: _text(1001)),
    "notice's sender": (["notify", "hello", "--from", _text(101)], str),
    "notice's id": (["notify", "hello", "--id", _text(101)], str),
    "notice's ttl": (["notify", "hello", "--ttl", str(30 * 86_400 + 1)], str),
}
GROWING: dict[str, tuple[list[str], Callable[[int], str], int]] = {
    "config, in phrases": (
        ["chat", "--config", "FILE"],
        lambda count: "[phrases]\n" + "\n".join(_each('"{word} time" = "what time is it"', count)),
        50,
    ),
    "scenario, in lines": (["replay", "FILE"], _scenario, 100),
    "chat, in lines": (["chat"], lambda count: "what is two plus two\n" * count, 50),
    "facts": (
        ["chat"],
        lambda count: "\n".join(_each("remember that the {word} is in box {n}", count)),
        50,
    ),
    "learn, in lines": (
        ["learn", "FILE"],
        lambda count: "\n".join(_each("The {word} was seen {n} times in the garden.", count)),
        60,
    ),
}
# All but the last sentence are within the limit.
SPOKEN = {
    "timers": _each("set a timer for {n} hours", 21),
    "timer's length": ["set a timer for 49 hours"],
    "alarms": _each("set an alarm for 7:{n:02} am tomorrow", 51),
    "alarm's distance": [f"set an alarm for 7 am on 1 March {time.gmtime().tm_year + 7}"],
    "reminders": _each("remind me in {n} minutes to buy {word}", 201),
    "reminder's length": [f"remind me in an hour to {_text(301)}"],
    "lists": _each("add milk to the {word} list", 21),
    "things on a list": _each("add {word} to the shopping list", 201),
    "thing's length": [f"add {_text(101)} to the shopping list"],
    "notes": _each("make a note that {word} rang", 201),
    "note's length": [f"make a note that {_text(1001)}"],
    "fact's length": [f"remember that the key is {_text(292)}"],
    "sum's size": ["what is 10 to the power of 301", "what is 9 to the power of 999999999"],
    "sum's length": ["what is " + " plus ".join(["123456789"] * 18)],
    "words in a request": ["make a note that " + " ".join(WORDS[:57])],
    "a turn's text": [_text(10_001)],
}


def _command(arguments: list[str], content: str) -> tuple[float, float, str]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "input")).write_text(content)
        words = [str(file) if word == "FILE" else word for word in arguments]
        command = [sys.executable, "-m", "lyra_voice", *words, "--state-dir", folder]
        # A child's peak starts from its parent's, so a small process stands between.
        with Path(os.devnull if "FILE" in arguments else file).open() as typed:
            run = subprocess.run(
                [sys.executable, "-c", _METER, *command],
                stdin=typed,
                capture_output=True,
                text=True,
            )
    *printed, cost = run.stdout.splitlines()
    seconds, kilobytes = map(float, cost.split())
    return seconds, kilobytes / 1000, (run.stderr or "".join(printed[-1:])).replace(folder, "")


_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def _turns(sentences: list[str]) -> Iterator[tuple[float, str]]:
    with tempfile.TemporaryDirectory() as folder, DialogueManager(state_dir=folder) as manager:
        for number, sentence in enumerate(sentences):
            began = time.process_time()
            result = manager.process_dialogue_turn(str(number), "limits", "ann", sentence)
            yield time.process_time() - began, result.get("error") or result["va_response_text"]


def _show(name: str, seconds: float, megabytes: float, words: str) -> None:
    print(f"{name:<28}{seconds:6.2f} s {megabytes:5.0f} MB  {words.strip()[:130]}", flush=True)


def main() -> None:
    for name, sentences in SPOKEN.items():
        *_, (seconds, reply) = _turns(sentences)
        _show(name, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, reply)
    for name, (arguments, content) in PAST.items():
        _show(name, *_command(arguments, content()))
    for name, (arguments, sized, usual) in GROWING.items():
        small, large = (_command(arguments, sized(count)) for count in (usual, 10 * usual))
        growth = f"{large[0] / small[0]:.1f} and {large[1] / small[1]:.2f} times that for {usual}"
        _show(name, *large[:2], growth)


if __name__ == "__main__":
    main()
