"""How often a request is understood, beside plain hassil.

    python -m bench.language.understanding DATA_DIR

DATA_DIR/text holds CLINC150, SLURP, Home Assistant's test sentences, Topical-Chat and MRDA. A
hash splits each into a third whose errors may be read (--errors), and two thirds that are only
reported on. understanding_labels.toml maps the labels.

- Right: an accepted intent, with confidence enough to act (0.5), and every labelled slot.
- Wrong action: any intent at that confidence, but for chat.* and memory.recall, which only reply.
  Every request is said to Lyra by name, and talk is not.
- Plain hassil has Home Assistant's English templates, and is given the names of the devices and
  rooms. Only its intents are checked.
"""

import argparse
import csv
import json
import statistics
import time
import tomllib
import zlib
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

from bench.language.understanding_slots import slots_are_right
from lyra_voice.adapters.embedder import embedder
from lyra_voice.config import Config
from lyra_voice.core.meaning import Request
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.skills import BUILT_IN

LABELS = tomllib.loads(Path(__file__).with_name("understanding_labels.toml").read_text())
ACTS_FROM = 0.5
ONLY_REPLIES = ["chat.*", "memory.recall"]
NEEDS_CONTEXT = ["answer.*", "control.*", "feedback.*", "timer.correct", "notice.not_now"]
ALSO_IN_HASSIL = {
    "HassGetCurrentTime": ["time.now"],
    "HassNevermind": ["control.never_mind"],
    "Hass*ListAddItem": ["list.add"],
}
HOSTILE = [
    "one hundred ",
    "olly. ",
    "remind me to a at 5 ",
    "add x and ",
    "no, 5 ",
    "open door ",
    "9",
]


def understander(encode, skills=BUILT_IN):
    # SLURP's speakers call their assistant Olly.
    return Understander(Config(attention={"name": "olly"}), load_locale("en"), skills, encode)


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def is_inspected(row):
    return zlib.crc32(row["text"].lower().encode()) % 3 == 0


def by_name(row):
    is_talk_or_named = "intent" not in row or "olly" in row["text"].lower()
    return row["text"] if is_talk_or_named else f"Olly, {row['text']}"


def lookup(table, label):
    return next((value for key, value in table.items() if fnmatchcase(label, key)), [])


def among(intent, patterns):
    return any(fnmatchcase(intent or "", pattern) for pattern in patterns)


def label_of(row):
    label, slots = row.get("intent", ""), json.loads(row.get("slots", "{}"))
    if label == "calendar_set" and "remind" in row["text"]:
        return "calendar_set_remind"
    aimed = label.startswith("HassSetVolume") and slots.keys() & {"name", "area", "floor"}
    return "HassTurnOn" if aimed or "conversation_command" in slots else label


def judge(row, request, check_slots):
    """Each measure that this row counts towards, and whether it is met."""
    label = label_of(row)
    intent = request.intent if request.confidence >= ACTS_FROM and not request.left_over else None
    acts = intent is not None and not among(intent, ONLY_REPLIES)
    if not label:
        return {"talk: taken as a request": acts and not among(intent, NEEDS_CONTEXT)}
    if accepted := lookup(LABELS["in_scope"], label):
        right = among(intent, accepted)
        whole = right and (not check_slots or slots_are_right(row, request))
        return {"in scope: right": whole, "in scope: intent right": right}
    if label in LABELS["open"]["labels"]:
        return {"open question: right": among(intent, ["chat.*"]), "open question: action": acts}
    return {
        "out of scope: wrong action": acts and not among(intent, lookup(LABELS["fair"], label)),
        "out of scope: chat or recall": among(intent, ONLY_REPLIES),
    }


def plain_hassil(rows):
    import hassil
    from home_assistant_intents import get_intents

    intents = hassil.Intents.from_dict(get_intents("en"))
    slots = [json.loads(row["slots"]) for row in rows if "slots" in row]
    lists = {
        kind: hassil.TextSlotList.from_strings({each[kind] for each in slots if kind in each})
        for kind in ("area", "floor")
    }
    domains = ["light", "switch", "fan", "cover", "lock", "media_player", "sensor", "binary_sensor"]
    domains += ["climate", "valve", "vacuum", "lawn_mower", "todo", "weather", "scene", "script"]
    names = sorted({each["name"] for each in slots if "name" in each})
    lists["name"] = hassil.TextSlotList.from_tuples(
        (name, name, {"domain": domain}) for name in names for domain in [*domains, "person"]
    )
    context = {"area": {"value": "Here", "text": "here"}}

    def understand(text):
        found = hassil.recognize_best(
            text, intents, slot_lists=lists, intent_context=context, best_slot_name="name"
        )
        if found is None:
            return Request()
        slots = dict.fromkeys(found.entities.keys() - found.intent_data.slots.keys(), "")
        if "area" in slots and found.entities["area"].value == "Here":
            del slots["area"]
        label = label_of({"intent": found.intent.name, "slots": json.dumps(slots)})
        return Request(lookup(ALSO_IN_HASSIL | LABELS["in_scope"], label)[0])

    return understand


def measure(name, understand, sets, show_errors):
    counts, bands, times = defaultdict(list), defaultdict(list), []
    for source, rows in sets.items():
        for row in rows:
            began = time.thread_time()
            request = understand(by_name(row) if "hassil" not in name else row["text"])
            times.append((time.thread_time() - began) * 1000)
            part = "inspected" if is_inspected(row) else "held out"
            verdicts = judge(row, request, check_slots="hassil" not in name)
            for what, met in verdicts.items():
                counts[what, source, part].append(met)
                counts[what, "all", part].append(met)
            what, met = next(iter(verdicts.items()))
            good = met == what.endswith("right")
            if part == "held out" and "intent" in row and request.intent:
                if not among(request.intent, ONLY_REPLIES):
                    bands[min(int(request.confidence * 4), 4) / 4].append(
                        verdicts.get("in scope: intent right", good)
                        if request.confidence >= ACTS_FROM
                        else among(request.intent, lookup(LABELS["in_scope"], label_of(row)))
                    )
            elif show_errors and part == "inspected" and not good:
                print(
                    what,
                    label_of(row),
                    row.get("annotation", row["text"]),
                    brief(request),
                    sep=" | ",
                )
    print(f"\n{name:50}{'held out':>20}{'inspected':>20}")
    for what, source in sorted({key[:2] for key in counts}):
        shares = (share(counts[what, source, part]) for part in ("held out", "inspected"))
        print(f"  {what:32}{source:16}" + "".join(f"{each:>20}" for each in shares))
    for band, verdicts in sorted(bands.items()):
        print(f"  {f'intent right at confidence from {band}':48}{share(verdicts):>20}")
    cuts = statistics.quantiles(times, n=100)
    print(
        f"  ms of processor time: median {cuts[49]:.1f}, p99 {cuts[98]:.1f}, most {max(times):.1f}"
    )


def share(verdicts):
    return f"{sum(verdicts) / len(verdicts):.1%} of {len(verdicts)}" if verdicts else "-"


def brief(request):
    fields = ("intent", "seconds", "label", "items", "place", "slots", "when", "text", "left_over")
    values = [str(value) for name in fields if (value := getattr(request, name))]
    return f"{request.confidence:.2f} {' '.join(values)}" if request.intent else "none"


def hostile(understand):
    slowest = Counter()
    for piece in HOSTILE:
        for size in (100, 200, 300, 1000, 10_000):
            began = time.thread_time()
            understand(piece * (size // len(piece)))
            slowest[piece, size] = (time.thread_time() - began) * 1000
    (piece, size), most = slowest.most_common(1)[0]
    print(f"  ms on hostile text: most {most:.1f}, for {size} characters of {piece!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the inspected third's errors")
    options = parser.parse_args()
    names = ("clinc150", "slurp", "home_assistant", "topical_chat", "mrda")
    sets = {name: read_rows(options.data / "text" / f"{name}.tsv") for name in names}
    understand = understander(embedder(load_locale("en")).encode).understand
    if options.errors:
        sets = {name: list(filter(is_inspected, rows)) for name, rows in sets.items()}
    measure("Lyra", understand, sets, options.errors)
    hostile(understand)
    if not options.errors:
        measure("Lyra without embeddings", understander(None).understand, sets, False)
        requests = {name: sets[name] for name in names[:3]}
        measure("Plain hassil", plain_hassil(sets["home_assistant"]), requests, False)


if __name__ == "__main__":
    main()
