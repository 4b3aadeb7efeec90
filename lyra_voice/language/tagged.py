"""Reads a sentence by what the tagger makes of each word.

The tagger only says where a slot is likely to be. The slot's own reader must still be able to read
those words, so a value is never made up.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from math import log
from typing import NamedTuple

from lyra_voice.core.meaning import Request
from lyra_voice.language.classifiers.tagger import ASIDE, FRAME, JOINT, Tags, tag_of
from lyra_voice.language.details import detailed
from lyra_voice.language.grammar.matching import Match, Sentence
from lyra_voice.language.grammar.templates import Filled, Path
from lyra_voice.language.reading import is_within
from lyra_voice.skill import Trait
from lyra_voice.text.words import written

# An intent with only one of these takes for it what looks like another.
_ALIKE = (
    {"when", "old_when"},
    {"length", "less", "own_length", "number"},
    {"text", "items", "label", "place"},
)
_IN_PARTS = ("when", "items", "text")
_FREE = ("items", "text")
_TIMES = {"when", "old_when", "length"}
_NEVER_LOST = ("when", "length", "items", "label")
_HINTED, _EAGERLY = 0.08, 8
_NEW_SLOT = 1.0  # its cost, beside each word's, which is minus the log of a probability
_NEVER, _WORTH_TRYING, _LIKELY, _SURE = 1e-4, 0.02, 0.6, 0.9


class Tagged(NamedTuple):
    sentence: Sentence
    tags: Tags

    def only(self, places: Sequence[int]) -> "Tagged":
        words = [self.sentence.words[n] for n in places]
        return Tagged(self.sentence.of(words), [self.tags[n] for n in places])

    def has(self, tag: str) -> bool:
        return any(word[tag] > _LIKELY for word in self.tags)

    def unread(self, filled: Sequence[Filled]) -> str:
        """Words that surely belong in a slot, though none could read them."""
        read = {n for slot in filled for n in range(slot.start, slot.end)}
        keys = self.sentence.keys
        known = {
            self.sentence.locale["numbers"]["also_a_pronoun"],
            *self.sentence.locale.listed("not_names"),
            *(keys[n] for n in read),
        }
        lost = [
            word
            for n, word in enumerate(self.sentence.words)
            if word.key not in known and word.key.partition("'")[0] not in known
            if any(self.tags[n][tag] > _SURE for tag in _NEVER_LOST)
        ]
        return " ".join(word.written for word in lost)

    def halves(self) -> "tuple[Tagged, Tagged] | None":
        """Of two requests."""
        keys, joints = self.sentence.keys, self.sentence.locale.phrases("joints")
        for end in range(self.sentence.starts[-1] + 1, len(keys) - 1):
            if self.tags[end][JOINT] > _LIKELY / 2 and not any(
                is_within(slot, self.sentence, end) for slot in ("when", "length")
            ):
                start = min(joints.skip_all(keys, end), len(keys) - 1)
                return self.only(range(end)), self.only(range(start, len(keys)))
        return None

    def at_another_length(self) -> "tuple[Tagged, Tagged] | None":
        """Of "noodles three minutes, eggs six minutes", which no word joins."""
        words = self.sentence.words
        for end in (n for n in range(1, len(words)) if words[n].after_a_pause):
            halves = self.only(range(end)), self.only(range(end, len(words)))
            if all(half.has("label") and half.has("length") for half in halves):
                return halves
        return None

    def without_asides(self) -> "Tagged":
        """An aside that would change the request stays, and is then left over."""
        kept: list[int] = []
        for is_aside, run in groupby(range(len(self.tags)), self._is_aside):
            places = list(run)
            if not is_aside or self.only(places).sentence.best("left_over", "aside"):
                kept += places
        return self.only(kept) if 0 < len(kept) < len(self.tags) else self

    def _is_aside(self, place: int) -> bool:
        """Its neighbours in the clause have a say, since an aside is seldom one word of many."""
        words, clause = self.sentence.words, [place]
        if place and not words[place].after_a_pause:
            clause.append(place - 1)
        if place + 1 < len(words) and not words[place + 1].after_a_pause:
            clause.append(place + 1)
        shares = [self.tags[n][ASIDE] for n in (place, *clause)]
        return sum(shares) / len(shares) > _LIKELY and shares[0] > 1 - _SURE

    def slots(self, intent: str, *, eager: bool) -> tuple[Filled, ...]:
        """The likeliest way to fill those that the intent's templates have.

        If it is `eager`, free words are taken on less evidence, since the request needs some.
        """
        own = self.sentence.grammar.slots_of(intent)
        names = sorted(own | ({"further"} if "when" in own else set()))
        tags = {tag_of(name) for name in names} - {FRAME}
        shares = {tag: [_share(word, tag, tags) for word in self.tags] for tag in tags}
        for tag in tags.intersection(_FREE if eager else ()):
            shares[tag] = [share * _EAGERLY if share > _HINTED else share for share in shares[tag]]
        for tag in tags.intersection(_FREE):
            shares[tag] = self._whole_phrases(shares[tag])
        costs = {
            tag: [0, *accumulate(-log(min(p, 1) + _NEVER) for p in shares[tag])] for tag in tags
        }
        paths: list[dict[frozenset[str], Path]] = [{} for _ in range(len(self.tags) + 1)]
        paths[0][frozenset()] = Path(0)

        def keep(end: int, used: frozenset[str], path: Path) -> None:
            if used not in paths[end] or path.cost < paths[end][used].cost:
                paths[end][used] = path

        for start, word in enumerate(self.tags):
            tried = [
                n for n in names if tag_of(n) in tags and shares[tag_of(n)][start] > _WORTH_TRYING
            ]
            outside = -log(word[FRAME] + word[ASIDE] + word[JOINT] + _NEVER)
            for used, path in paths[start].items():
                keep(start + 1, used, Path(path.cost + outside, path.filled))
                for filled in self._readings(tried, start, used):
                    tag = tag_of(filled.slot)
                    cost = path.cost + _NEW_SLOT + costs[tag][filled.end] - costs[tag][start]
                    now_used = used if tag in _IN_PARTS else used | {tag}
                    keep(filled.end, now_used, Path(cost, (*path.filled, filled)))
        return min(paths[-1].values(), key=lambda path: path.cost).filled

    def named(self, request: Request, filled: Sequence[Filled]) -> Request:
        """With an errand that was said around its time, and the milk of "the milk's gone"."""
        words, texts = self.sentence.words, [s for s in filled if tag_of(s.slot) == "text"]
        if len(texts) > 1:
            times = {n for s in filled if tag_of(s.slot) in _TIMES for n in range(s.start, s.end)}
            places = [n for n in range(texts[0].start, texts[-1].end) if n not in times]
            if sum(self.tags[n][FRAME] > _LIKELY for n in places) < 2:
                request = replace(request, text=written([words[n] for n in places]))
            elif texts[-1].end - texts[-1].start == 1:  # the "day" of "remind me at two that day"
                request = replace(request, text=written(words[texts[0].start : texts[0].end]))
        for slot in texts:
            before = slice(max(slot.start - 2, 0), slot.start)
            opens = (request.text or "").startswith(written(words[slot.start : slot.end]))
            forbidding = self.sentence.locale.listed("forbidding")
            if opens and " ".join(self.sentence.keys[before]) in forbidding:
                request = replace(request, text=f"{written(words[before])} {request.text}")
        items = tuple(map(self._without_is, request.items))
        return replace(
            request, items=items, label=request.label and self._without_is(request.label)
        )

    def _without_is(self, name: str) -> str:
        """A possessive is a person's, so it has a capital."""
        for word in self.sentence.words:
            for ending in self.sentence.locale.listed("possessives"):
                if word.written.islower() and word.key.endswith(ending) and name.endswith(word.key):
                    return name.removesuffix(ending)
        return name

    def _whole_phrases(self, shares: list[float]) -> list[float]:
        """A rare word is easily missed, but "the Worcester sauce" is one thing. Thanks are none."""
        keys, listed = self.sentence.keys, self.sentence.locale.listed
        for n in range(1, len(keys) - 1):
            is_inside = keys[n - 1] in listed("determiners") and keys[n] not in listed("not_names")
            if is_inside and not self.sentence.words[n + 1].after_a_pause:
                shares[n] = max(shares[n], shares[n + 1] * (self.tags[n].get("label", 0) < _LIKELY))
        for n in range(len(keys) - 1):  # the "me" of "remind me" is no part of the errand
            if keys[n] in listed("not_texts") and self.tags[n][FRAME] > _LIKELY / 2 > shares[n - 1]:
                shares[n] = 0
        end = self.sentence.ends[-1]
        for n in range(1, end):  # nor does a thing end one word before its clause does
            is_last = n + 1 == end or self.sentence.words[n + 1].after_a_pause
            is_loose = sum(self.tags[n][tag] for tag in (FRAME, ASIDE, *_FREE)) > _LIKELY
            if (
                is_last
                and is_loose
                and keys[n] not in listed("not_names") | listed("after_a_thing")
            ):
                shares[n] = max(
                    shares[n], 0 if self.sentence.words[n].after_a_pause else shares[n - 1]
                )
        return shares[:end] + [0.0] * (len(keys) - end)

    def _readings(self, names: Sequence[str], start: int, used: frozenset[str]) -> Iterator[Filled]:
        sentence = self.sentence
        is_a_wait = start and sentence.keys[start - 1] in sentence.locale.listed("before_minutes")
        if is_a_wait and sentence.read("number", start):  # "in ten" is not ten o'clock
            names = [name for name in names if tag_of(name) != "when"]
        for name in (name for name in names if tag_of(name) not in used):
            for end, _, value in self.sentence.read(name, start):
                yield Filled(name, start, end, value)


def by_tags(meaning: str, tagged: Tagged, confidence: float) -> Request:
    """The tagger finds the fields of an intent that has no [details] to say where they are."""
    sentence, intent = tagged.sentence, meaning.split()[0]
    has_details = intent in sentence.grammar.tables["details"].slots
    start = sentence.starts[-1] if sentence.core else 0
    match = Match(meaning, 0, start, start + len(sentence.core or sentence.words))
    if has_details or not tagged.tags:
        return detailed(match, sentence, confidence)
    for eager in (False, True):
        filled = tagged.slots(intent, eager=eager)
        request = tagged.named(
            detailed(match._replace(filled=filled), sentence, confidence), filled
        )
        if not sentence.skills[intent].lacks_something(request):
            break
    stores = request.items or sentence.skills.has(intent, Trait.SCHEDULES)
    return replace(
        request, left_over=request.left_over or (tagged.unread(filled) if stores else "")
    )


def _share(word: Mapping[str, float], tag: str, wanted: set[str]) -> float:
    others = next((group - wanted for group in _ALIKE if tag in group), ())
    return word.get(tag, 0) + sum(word.get(other, 0) for other in others) / 2
