"""For a sentence that no exact template fits: a guess with an honest confidence, or no intent."""

from dataclasses import replace

from lyra_voice.core.meaning import Form, Request
from lyra_voice.language.classifiers.intents import TALK, UNSUPPORTED, Opinion, classify, is_known
from lyra_voice.language.classifiers.tagger import Tags, tag
from lyra_voice.language.details import detailed, with_its_day
from lyra_voice.language.grammar.matching import Match, Sentence
from lyra_voice.language.reading import (
    Reader,
    fragment,
    joints,
    may_be_joined,
    sequel_of,
    sharing,
)
from lyra_voice.language.repairs import repaired
from lyra_voice.language.tagged import Tagged, by_tags
from lyra_voice.skill import Skills, Trait
from lyra_voice.text.encoded import Encode
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import keys_of, written

_LOOSE_MATCH = 0.8
_SUREST = 0.92
_LEAST = 0.45  # probability, below which the classifier's choice is no intent
_MORE_THAN_A_NAME = 0.8
_WITHOUT_A_CUE = 0.55
_SURELY_TALK = 0.9
_LONGEST_TAKEN_APART = 36  # words
_WARY = 0.5  # to do something else is worse than to do nothing, so that chance counts again
_WORTH_ACTING_ON = 0.5
_MOST_PAUSES = 3
_NEEDS_NO_CUE = 0.8
_DOUBTED = 0.03
_NOT_OPPOSED = 0.1
_HALF_OF_TWO = 0.8
_AMONG_ASIDES = 0.9
_SMALL_TALK = Trait.OPEN_ENDED | Trait.THANKS | Trait.FAREWELL


class Guesser:
    """For one utterance, of whose parts it keeps the classifiers' verdicts."""

    def __init__(self, reader: Reader, encode: Encode | None, *, called: bool) -> None:
        self._locale, self._skills = reader.grammar.locale, reader.grammar.skills
        self._reader, self._encode, self._called = reader, encode, called
        self._opinions: dict[tuple[str, ...], Opinion] = {}
        self._tags: dict[tuple[str, str], Tags] = {}

    def guess(self, sentence: Sentence) -> Request:
        if len(sentence.words) > _LONGEST_TAKEN_APART:
            return self._declined(sentence) or self._one(sentence)
        return (
            self._declined(sentence)
            or self._cut_off(sentence)
            or self._two(sentence)
            or self._half_known(sentence)
            or self._or_the_second(self._single(sentence), sentence)
        )

    def _or_the_second(self, guess: Request, sentence: Sentence) -> Request:
        """The first half of "cancel the rice and…" means something only while a rice timer runs."""
        for end, start in joints(sentence)[:1] if guess.left_over or not guess.intent else ():
            first, second = (
                sentence[:end],
                self._known(sentence[start:]) or self._one(sentence[start:]),
            )
            if _stands_alone(second, self._skills) and not _stands_alone(
                self._one(first), self._skills
            ):
                return _both(Request(words=tuple(keys_of(first.core))), second, sentence[start:])
        return guess

    def reconsidered(self, request: Request, sentence: Sentence) -> Request:
        """A template's free words may have swallowed an aside, a time or a second request."""
        intent, has = self._skills[request.intent], self._skills.has
        is_open = request.items or (request.text and has(request.intent, Trait.SCHEDULES))
        if request.then or request.sparing or not (is_open or request.left_over):
            return request
        if not (tagged := self._tagged(sentence, request.intent)):
            return request
        is_lacking = request.left_over or intent.lacks_something(request)
        if (both := self._two(sentence)) and both.then and both.intent == request.intent:
            free = " ".join([request.text or "", *request.items])
            swallowed = both.then.sentence.split()[-1] in free
            if is_lacking or (swallowed and not intent.lacks_something(both)):
                return both
        has_a_slip = repaired(sentence.words, sentence.starts[-1], self._locale)
        if not is_lacking and (has_a_slip or tagged.without_asides() is tagged):
            return request
        other = self._one(sentence)
        is_whole = not (other.left_over or intent.lacks_something(other))
        if other.intent != request.intent or other.confidence < _HALF_OF_TWO or not is_whole:
            return request
        dropped = (request.text or "").replace(other.text or "", "")
        is_better = (
            is_lacking or _is_tidier(other, request, self._locale) or other.when != request.when
        )
        is_better = is_better or bool(other.text and {",", "."} & set(dropped))
        return other if is_better else request

    def opposes(self, request: Request, sentence: Sentence) -> bool:
        """Of a doubtful match: "add milk" is for a list, but "add lunch with Jo at one" is not."""
        if request.confidence == 1 or request.then:
            return False
        if _is_a_statement(sentence):
            return True
        if not (opinion := self._opinion(sentence)) or not is_known(request.intent, self._locale):
            return False
        doubted = opinion.odds.get(request.intent or "", 1) < _DOUBTED and opinion.intent != TALK
        doubted = doubted and not self._skills.has(request.intent, Trait.ASIDE)
        return doubted or opinion.odds[UNSUPPORTED] > 0.5 or opinion.odds[TALK] > _SURELY_TALK

    def _declined(self, sentence: Sentence) -> Request | None:
        for start in sentence.starts:
            end = self._locale.phrases("refusals").skip(sentence.keys, start)
            if start < end < len(sentence.keys) and sentence.keys[end] not in self._locale.listed(
                "insisting"
            ):
                if self._removes_something(sentence):  # "don't bother reminding me about it"
                    return None
                refused = sentence[end:]
                # "Don't set an alarm, set a timer", or "...just set a timer".
                pauses = [n for n, word in enumerate(refused.words) if n and word.gap.strip(" -'")]
                if pauses and (instead := self._reader.read(refused[pauses[0] :])):
                    return instead
                request = self._reader.read(refused) or self._one(refused)
                is_talk = self._skills.has(request.intent, _SMALL_TALK)
                if request.intent and not (is_talk or request.intent.startswith("answer.")):
                    return Request("control.decline", confidence=request.confidence)
                return _no_intent(sentence)
        return None

    def _removes_something(self, sentence: Sentence) -> bool:
        if (opinion := self._opinion(sentence)) is None:
            return False
        traits = self._skills[opinion.intent].traits
        removes = Trait.SPARES in traits and Trait.ASKS_FOR_MORE not in traits
        return removes and opinion.odds[opinion.intent] > _SURELY_TALK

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

    def _two(self, sentence: Sentence) -> Request | None:
        """Two requests, where the tagger hears a second begin."""
        if not (tagged := self._tagged(sentence)):
            return None
        has_a_slip = repaired(sentence.words, sentence.starts[-1], self._locale)
        if not (halves := tagged.halves() or (None if has_a_slip else tagged.at_another_length())):
            return None
        opening, rest = (half.sentence for half in halves)
        first = self._known(opening) or self._single(opening)
        if not (first.intent and _stands_alone(first, self._skills)) or first.then:
            return None
        second = self._known(rest) or self.guess(rest)
        lacks = self._skills[second.intent].lacks_something(second)
        if not _stands_alone(second, self._skills) or (second.intent == first.intent and lacks):
            leaning = by_tags(first.intent, halves[1].without_asides(), first.confidence)
            if sequel := sequel_of(first, leaning, self._skills):
                second = sequel
            elif leaning.left_over and not first.text:  # so that it is not passed over in silence
                second = leaning
            elif not (second.intent or first.text or first.items):  # a skill may know its things
                second = replace(second, words=tuple(keys_of(rest.core)))
            else:
                return None
        first, second = sharing(first, second, self._skills)
        return _both(first, second, rest)

    def _known(self, sentence: Sentence) -> Request | None:
        request = self._reader.read(sentence)
        if request is None or self.opposes(request, sentence):
            return None
        return self.reconsidered(request, sentence)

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
                return _both(first, second, parts[1])
            break
        return None

    def _single(self, sentence: Sentence) -> Request:
        """A clause that a template explains beats a guess at the whole that is in any doubt."""
        guess, has = self._one(sentence), self._skills.has
        is_whole = not (guess.left_over or self._skills[guess.intent].lacks_something(guess))
        is_sure = guess.confidence >= _HALF_OF_TWO and is_whole
        if guess.intent and is_sure and not has(guess.intent, Trait.VERBATIM | Trait.ASIDE):
            return guess
        words, therefore = sentence.words, self._locale.listed("therefore")
        places = range(sentence.starts[-1] + 1, len(words))
        pauses = [n for n in places if words[n].after_a_pause or words[n].key in therefore]
        for n in pauses[:_MOST_PAUSES]:
            for asked, remark in ((sentence[n:], sentence[:n]), (sentence[:n], sentence[n:])):
                request = self._reader.read(asked)
                if request and self._needs_no_remark(request, remark):
                    return with_its_day(replace(request, confidence=_AMONG_ASIDES), remark)
        return guess

    def _needs_no_remark(self, request: Request, remark: Sentence) -> bool:
        """In "the rice takes ten minutes, set a timer", the remark is a part of the request."""
        intent, has = self._skills[request.intent], self._skills.has
        if request.confidence < 1 or request.left_over or intent.lacks_something(request):
            return False
        if len(remark.core) < 2 or remark.best("left_over", "aside"):
            return False
        if has(request.intent, Trait.CORRECTION):  # "six is too early, make it seven"
            has_a_day = any(remark.read("day", n) for n in range(len(remark.keys)))
            names = self._tagged(remark, request.intent)
            return not (
                request.label or request.items or has_a_day or (names and names.has("label"))
            )
        if has(request.intent, Trait.ASIDE):  # "cancel that" may be for what the remark names
            return has(request.intent, Trait.SPARES) and not self._locale.key_words(
                written(remark.core)
            )
        opens = remark.core[0].key in self._locale.listed("remark_starts")
        return (
            opens
            and has(request.intent, Trait.BESIDE_REMARKS)
            and not remark.best("left_over", "amount")
        )

    def _one(self, sentence: Sentence) -> Request:
        if len(mended := repaired(sentence.words, sentence.starts[-1], self._locale)) == 1:
            sentence = sentence.of(mended[0])
        opinion, whole = self._opinion(sentence), self._tagged(sentence)
        tagged, request = whole, None
        if opinion and whole and self._skills.has(opinion.intent, Trait.BESIDE_REMARKS):
            tagged = whole.without_asides()
            request = None if tagged is whole else self._among_asides(tagged.sentence, opinion)
            is_verbatim = self._skills.has(opinion.intent, Trait.VERBATIM)
            tagged = whole if is_verbatim and not request else tagged
        request = request or self._likeliest(sentence, opinion, tagged)
        is_unsure = request.confidence < _WORTH_ACTING_ON
        if (is_unsure or not request.intent) and (match := sentence.best("personal")):
            return detailed(match, sentence, _LOOSE_MATCH)
        for match in sentence.matches("loose") if is_unsure else ():
            if self._skills.has(match.intent, Trait.CATCH_ALL):
                return detailed(match, sentence, _LOOSE_MATCH)
        return (
            with_its_day(request, sentence) if tagged is not whole or request.left_over else request
        )

    def _among_asides(self, bare: Sentence, opinion: Opinion) -> Request | None:
        """In "the rice takes ten minutes, set a timer", what looks like an aside is needed."""
        request = self._reader.read(bare)
        if not request or request.left_over or not _allows(opinion, str(request.intent)):
            return None
        is_doubtful = request.confidence < 1 and request.intent != opinion.intent
        if is_doubtful or self._skills[request.intent].lacks_something(request):
            return None
        return replace(request, confidence=min(request.confidence, _AMONG_ASIDES))

    def _likeliest(
        self, sentence: Sentence, opinion: Opinion | None, tagged: Tagged | None
    ) -> Request:
        nothing, bare = _no_intent(sentence), tagged.sentence if tagged else sentence
        is_a_reply = opinion and self._skills.has(opinion.intent, Trait.REMARK)
        is_one_clause = not any(word.after_a_pause for word in sentence.core[1:])
        if not is_a_reply and (
            _is_a_statement(bare) or (is_one_clause and _is_a_statement(sentence))
        ):
            return nothing
        for match in bare.matches("loose"):
            if not (opinion and is_known(match.intent, self._locale)) or _allows(
                opinion, match.intent
            ):
                return _by_loose(match, bare, tagged)
        if opinion is None or nothing.seconds or nothing.number is not None or nothing.when:
            return nothing
        is_outside = sentence.best("left_over", "outside")  # "book us a table" is no appointment
        if opinion.intent == UNSUPPORTED or (is_outside and not sentence.best("left_over", "kept")):
            return replace(nothing, form=Form.REQUEST if len(sentence.core) > 2 else Form.REMARK)
        # "Milk" or "the pasta one" is an answer, however much it sounds like a list or a timer.
        if opinion.intent == TALK or _is_a_name(nothing, opinion, self._skills):
            return nothing
        request = by_tags(opinion.meaning, tagged or Tagged(sentence, ()), 1)
        is_dictated = self._skills.has(request.intent, Trait.DICTATED)
        if is_dictated and request.text == nothing.text:  # no word of it asks for it to be kept
            return nothing
        probability = _probability(opinion, request, sentence)
        is_bare = self._skills[request.intent].lacks_something(request)
        least = (
            _WORTH_ACTING_ON / _SUREST if is_a_reply else _LEAST
        )  # no greeting is asked for again
        if probability < (_NEEDS_NO_CUE if is_bare else least):
            is_asked = opinion.odds[UNSUPPORTED] > _NOT_OPPOSED and len(sentence.core) > 2
            return replace(nothing, form=Form.REQUEST) if is_asked else nothing
        return replace(request, confidence=min(request.confidence, _SUREST * probability))

    def _opinion(self, sentence: Sentence) -> Opinion | None:
        if self._encode is None or not sentence.core:
            return None
        if (keys := tuple(sentence.keys)) not in self._opinions:
            vector = self._encode(written(sentence.words)).vector
            self._opinions[keys] = classify(keys, vector, self._locale, called=self._called)
        return self._opinions[keys]

    def _tagged(self, sentence: Sentence, intent: str | None = None) -> Tagged | None:
        if not (self._encode and sentence.core) or len(sentence.words) > _LONGEST_TAKEN_APART:
            return None
        if intent is None and (opinion := self._opinion(sentence)):
            intent = opinion.intent
        key = written(sentence.words), intent or ""
        if key not in self._tags:
            if not len((encoded := self._encode(key[0])).tokens):
                return None
            self._tags[key] = tag(sentence.words, encoded, key[1], self._locale)
        return Tagged(sentence, self._tags[key])


def _is_tidier(other: Request, request: Request, locale: Locale) -> bool:
    """Its items are the same, but for words that were asides."""
    ends = (item.split()[-1].lower() for item in other.items)
    is_within = all(any(item in old for old in request.items) for item in other.items)
    return bool(other.items) and is_within and locale.listed("dangling").isdisjoint(ends)


def _both(first: Request, second: Request, rest: Sentence) -> Request:
    """A half that Lyra cannot do is not passed over, and may change what the other half means."""
    if not second.intent and rest.best("left_over", "sequel"):
        return replace(first, left_over=written(rest.words))
    return replace(first, then=replace(second, sentence=written(rest.words)))


def _is_a_statement(sentence: Sentence) -> bool:
    return (match := sentence.best("statements")) is not None and match.meaning == "statement"


def _by_loose(match: Match, sentence: Sentence, tagged: Tagged | None) -> Request:
    if tagged and any(slot.slot == "any" for slot in match.filled):
        return by_tags(match.meaning, tagged, _LOOSE_MATCH)
    return detailed(match, sentence, _LOOSE_MATCH)


def _probability(opinion: Opinion, request: Request, sentence: Sentence) -> float:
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
    if intent not in sentence.grammar.tables["details"].slots:  # the tagger's finds are a cue too
        is_whole = skills[intent].needs and not skills[intent].lacks_something(request)
        cued = cued or bool(is_whole) or probability > _SURELY_TALK
    probability -= _WARY * opinion.odds[UNSUPPORTED]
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
