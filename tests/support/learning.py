"""Text for the language loop, and its commands run in this process."""

import json
import random

from typer.testing import CliRunner

from lyra_voice.cli.app import app

_PARTS = (
    ("The kettle", "My brother", "Our neighbour", "The old clock", "A small parcel", "Her garden"),
    ("is waiting", "was painted", "looks better", "stays warm", "went missing", "came back"),
    ("in the kitchen", "after dinner", "every morning", "by the window", "on Sunday", "upstairs"),
)


def sentences(count, seed=0):
    dice = random.Random(seed)
    return [" ".join(map(dice.choice, _PARTS)) + "." for _ in range(count)]


def lyra(folder, *arguments, typed=None):
    arguments = [*map(str, arguments), "--state-dir", str(folder)]
    result = CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def learned(folder):
    return json.loads(lyra(folder, "words", "--json"))


def words_in(folder):
    return [entry["word"] for entry in learned(folder)["words"]]
