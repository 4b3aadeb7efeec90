"""For a sentence that no exact template fits: a guess with an honest confidence, or no intent."""

from dataclasses import replace

from lyra_voice.core.meaning import Form, Request
from lyra_voice.language.classifiers.embedding import Embed
from lyra_voice.language.classifiers.intents import TALK, UNSUPPORTED, Opinion, classifier
from lyra_voice.language.details import detailed
from lyra_voice.language.grammar.matching import Grammar, Match, Sentence
from lyra_voice.language.reading import Reader, fragment, joints, may_be_joined
from lyra_voice.language.remarks import beside_remarks, needs_no_remark
from lyra_voice.language.repairs import repaired
from lyra_voice.skill import Skills, Trait
from lyra_voice.text.words import written

_LOOSE_MATCH = 0.8
_SUREST = 0.92
_LEAST = 0.45  # probability, below which the classifier's choice is no intent
_MORE_THAN_A_NAME = 0.8
_WITHOUT_A_CUE = 0.55
_SURELY_TALK = 0.9
_LONGEST_TAKEN_APART = 24  # words
_NEEDS_NO_CUE = 0.8
_DOUBTED = 0.03
_NOT_OPPOSED = 0.1
_HALF_OF_TWO = 0.8
_AMONG_REMARKS = 0.9
_SMALL_TALK = Trait.OPEN_ENDED | Trait.THANKS | Trait.FAREWELL


class Guesser:
    def __init__(self, grammar: Grammar, reader: Reader, embed: Embed | None) -> None:
        self._locale, self._skills = grammar.locale, grammar.skills
        self._reader = reader
        self._embed = embed
        self._classify = classifier(grammar.locale) if embed else None

    def guess(self, sentence: Sentence) -> Request:
        if len(sentence.words) > _LONGEST_TAKEN_APART:
            return self._declined(sentence) or self._one(sentence)
        return (
            self._declined(sentence)
            or self._cut_off(sentence)
            or self._half_known(sentence)
            or self._beside_a_remark(sentence)
            or self._one(sentence)
        )

    def opposes(self, request: Request, sentence: Sentence) -> bool:
        """Of a doubtful match: "add milk" is for a list, but "add lunch with Jo at one" is not."""
        if request.confidence == 1 or request.then:
            return False
        if sentence.best("statements"):
            return True
        if (opinion := self._opinion(sentence)) is None:
            return False
        doubted = opinion.odds.get(request.intent or "", 0) < _DOUBTED and opinion.intent != TALK
        return doubted or opinion.odds[UNSUPPORTED] > 0.5 or opinion.odds[TALK] > _SURELY_TALK

    def _declined(self, sentence: Sentence) -> Request | None:
        for start in sentence.starts:
            end = self._locale.phrases("refusals").skip(sentence.keys, start)
            if start < end < len(sentence.keys) and sentence.keys[end] not in self._locale.listed(
                "insisting"
            ):
                refused = sentence[end:]
                # "Don't set an alarm, set a timer."
                pauses = [n for n, word in enumerate(refused.words) if n and word.after_a_pause]
                if pauses and (instead := self._reader.read(refused[pauses[0] :])):
                    return instead
                request = self._reader.read(refused) or self._one(refused)
                is_talk = self._skills.has(request.intent, _SMALL_TALK)
                if request.intent and not (is_talk or request.intent.startswith("answer.")):
                    return Request("control.decline", confidence=request.confidence)
                return _no_intent(sentence)
        return None

    def _cut_off(self, sentence: Sentence) -> Request | None:
        """Lyra can ask for the rest of "set a timer for"."""
        end, hanging = (
            len(sentence.keys),
            self._locale.listed("dangling") | self._locale.listed("leading_on"),
        )
        for _ in range(3):
            if end < 2 or sentence.keys[end - 1] not in hanging:
                break
            end -= 1
            request = self._reader.read(sentence[:end])
            if request and self._skills.has(request.intent, Trait.ASKS_FOR_MORE):
                return request
        return None

    def _half_known(self, sentence: Sentence) -> Request | None:
        """Two requests, of which the grammar knows one."""
        for end, start in joints(sentence)[:2]:
            parts = sentence[:end], sentence[start:]
            known = [self._reader.read(part) for part in parts]
            if not any(known) or any(r and not may_be_joined(r, self._skills) for r in known):
                continue
            first, second = (
                read or self._one(part) for read, part in zip(known, parts, strict=True)
            )
            if all(_stands_alone(request, self._skills) for request in (first, second)):
                return replace(first, then=replace(second, sentence=written(parts[1].words)))
            if known[0] and second.form is Form.REQUEST and not second.intent:
                # The part that Lyra cannot do is not passed over in silence.
                return replace(first, then=replace(second, sentence=written(parts[1].words)))
            break
        return None

    def _beside_a_remark(self, sentence: Sentence) -> Request | None:
        for asked in beside_remarks(sentence):
            request = self._reader.read(asked)
            is_whole = request and needs_no_remark(request, self._skills)
            if request and is_whole and not self.opposes(request, asked):
                return replace(request, confidence=_AMONG_REMARKS)
        return None

    def _one(self, sentence: Sentence) -> Request:
        request = self._likeliest(sentence)
        if request.intent is None and (match := sentence.best("personal")):
            return detailed(match, sentence, _LOOSE_MATCH)
        return request

    def _likeliest(self, sentence: Sentence) -> Request:
        opinion = self._opinion(sentence)
        is_a_reply = opinion and self._skills.has(opinion.intent, Trait.REMARK)
        if not is_a_reply and sentence.best("statements"):
            return _no_intent(sentence)
        if mended := repaired(sentence.words, sentence.starts[-1], self._locale):
            sentence = sentence.of(mended[-1])
        for match in sentence.matches("loose"):
            if opinion is None or _allows(opinion, match.intent):
                return detailed(match, sentence, _LOOSE_MATCH)
        nothing = _no_intent(sentence)
        if opinion is None or nothing.seconds or nothing.number is not None or nothing.when:
            return nothing
        if opinion.intent == UNSUPPORTED:
            return replace(nothing, form=Form.REQUEST if len(sentence.core) > 2 else Form.REMARK)
        probability = _probability(opinion, sentence)
        # "Milk" or "the pasta one" is an answer, however much it sounds like a list or a timer.
        if (
            opinion.intent == TALK
            or probability < _LEAST
            or _is_a_name(nothing, opinion, self._skills)
        ):
            return nothing
        start = sentence.starts[-1] if sentence.core else 0
        match = Match(opinion.meaning, 0, start, start + len(sentence.core or sentence.words))
        return detailed(match, sentence, _SUREST * probability)

    def _opinion(self, sentence: Sentence) -> Opinion | None:
        if self._embed is None or self._classify is None or not sentence.core:
            return None
        return self._classify(sentence.keys, self._embed(written(sentence.words)))


def _probability(opinion: Opinion, sentence: Sentence) -> float:
    intent, skills = opinion.intent, sentence.skills
    probability, skill = opinion.odds[intent], intent.partition(".")[0]
    if skills.has(intent, Trait.VERBATIM):
        # Which of them is meant is no matter where the same words go to the same function.
        alike = (name for name in opinion.odds if skills[name].plan is skills[intent].plan)
        probability = sum(opinion.odds[name] for name in alike)
    if skill in sentence.locale["hints"]:
        cued = probability > _NEEDS_NO_CUE or sentence.best("hints", skill) is not None
    else:
        cues = sentence.locale["cues"].get(skill)
        cued = cues is None or not set(cues).isdisjoint(sentence.keys)
    return probability * (1 if cued else _WITHOUT_A_CUE)


def _allows(opinion: Opinion, intent: str) -> bool:
    return opinion.odds.get(intent, 0) >= max(_NOT_OPPOSED, opinion.odds[opinion.intent] / 3)


def _is_a_name(nothing: Request, opinion: Opinion, skills: Skills) -> bool:
    one_word = " " not in (nothing.label or "") and not opinion.intent.startswith("control.")
    unsure = one_word or opinion.odds[opinion.intent] < _MORE_THAN_A_NAME
    unsure = unsure and not skills.has(opinion.intent, Trait.REMARK)
    return nothing.label is not None and (unsure or skills.has(opinion.intent, Trait.NEVER_A_NAME))


def _stands_alone(request: Request, skills: Skills) -> bool:
    known = request.intent is not None and may_be_joined(request, skills)
    return known and request.confidence >= _HALF_OF_TWO


def _no_intent(sentence: Sentence) -> Request:
    return replace(fragment(sentence), text=written(sentence.core or sentence.words) or None)
