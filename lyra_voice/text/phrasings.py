"""Meaning hypotheses: what a phrase of the household's stands for, and the evidence for it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.records import Record
from lyra_voice.text.eraser import Eraser
from lyra_voice.text.locale import Locale

KIND = "phrase"
LONGEST = 10  # words
MOST = 200
_REWORDING_SECONDS = 30.0
_CONFIDENCE = {"taught": 1.0, "confirmed": 0.95, "seen again": 0.85, "guessed": 0.4}


@dataclass(frozen=True)
class Phrasing:
    phrase: str
    meaning: str
    """A sentence that Lyra knows."""
    evidence: str = "guessed"
    gist: str = ""
    """The same for two sentences that ask for the same thing."""
    worth_asking: bool = False
    """Something besides their order links the two sentences, and Lyra has not asked yet."""
    conversations: tuple[str, ...] = ()
    at: float = 0.0
    """Where, and when last (UTC), the evidence was heard."""

    @classmethod
    def of(cls, record: Record) -> "Phrasing":
        conversations = tuple(record.fields["conversations"])
        return cls(**{**record.fields, "conversations": conversations})

    def record(self, locale: Locale) -> Record:
        return Record(KIND, key_of(self.phrase, locale), asdict(self))

    @property
    def confidence(self) -> float:
        return _CONFIDENCE[self.evidence]

    @property
    def verified(self) -> bool:
        return self.evidence != "guessed"


def key_of(phrase: str, locale: Locale) -> str:
    """Without spaces, since "tea time" is also written "teatime"."""
    return "".join(locale.plain_words(phrase))


def find(records: Iterable[Record], request: Request, locale: Locale) -> Phrasing | None:
    keys = key_of(request.sentence, locale), key_of(" ".join(request.words), locale)
    return next((Phrasing.of(record) for record in records if record.key in keys), None)


def heard_in(records: Iterable[Record], eraser: Eraser) -> tuple[Record, ...]:
    """The phrases that rest on turns that are being erased, or that tell a fact that is."""
    erasure = eraser.erasure

    def goes(known: Phrasing) -> bool:
        from_those_turns = erasure.conversation in known.conversations and known.at >= erasure.since
        return from_those_turns or eraser.tells(known.phrase) or eraser.tells(known.meaning)

    return tuple(record for record in records if record.kind == KIND and goes(Phrasing.of(record)))


@dataclass(frozen=True)
class Failure:
    phrase: str
    at: float
    """On the steady clock."""
    asked: bool = False
    """Lyra has asked what it means."""
    word: str = ""
    """The word in it that Lyra asked about, if not the whole."""
    is_a_request: bool = False
    """It may mean just what it says, and be something that Lyra cannot do."""


@dataclass(frozen=True)
class Struggle:
    """What the mind remembers of not understanding. None of it is stored."""

    failure: Failure | None = None
    drag: tuple[str, ...] = ()
    """The latest phrases that failed. DRAG is how often a phrase or a word is among them."""
    turn: int = 0
    heard: Request | None = None
    """The latest exchange and, until it is known how that went, its sentence."""
    before: Request | None = None

    def fresh_failure(self, now: float) -> Failure | None:
        return self.failure if self.failure and now - self.failure.at < _REWORDING_SECONDS else None
