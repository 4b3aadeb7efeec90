"""What recognition is told about the words that it may hear."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

FREE, NUMBER = "*", "#"
"""In a sentence, these stand for any words and for any number."""


@dataclass(frozen=True)
class Sayable:
    """What holds until the settings change."""

    name: str
    language: str
    words: tuple[str, ...] = ()
    """The household's words and short phrases."""
    sentences: tuple[str, ...] = ()
    """A sample of the requests, in lower case."""
    answers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The same for each thing that Lyra may be waiting to hear."""
    folded: Callable[[str], str] = str.lower
    """A word without what the sentences leave out, such as accents."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """From how a word may be written to how the sentences have it."""
    respellings: Mapping[str, str] = field(default_factory=dict)
    """From a recogniser's odd spelling to the usual one."""
    numbers: Mapping[str, int] = field(default_factory=dict)
    directions: frozenset[str] = frozenset()
    """Such as on and off."""
    word_counts: Mapping[str, int] = field(default_factory=dict)
    """In everyday talk."""
    prompt: str = ""
    """For a server, which can only be prompted."""


@dataclass(frozen=True)
class Context:
    """What holds for this turn."""

    words: tuple[str, ...] = ()
    """Such as the names of timers and list items."""
    awaited: str = ""
    """A key of `Sayable.answers`."""
    learned: tuple[str, ...] = ()
    faint: bool = False
    """The voice detector was never sure that this is speech."""
    home: tuple[str, ...] = ()
    """Home Assistant's names, which count as `Sayable.words` do."""
    urged: tuple[str, ...] = ()
    """Words that gain as much as the name, since missing one costs more than imagining it."""
    titles: tuple[str, ...] = ()
    """Of music. They gain only after one of `title_cues`, since they are made of any words."""
    title_cues: frozenset[str] = frozenset()
