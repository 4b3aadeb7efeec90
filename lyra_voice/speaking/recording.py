"""A reply in which some of the words come ready made, as Home Assistant's announcements do."""

from collections.abc import Iterator, Mapping

from lyra_voice.core.commands import Speech
from lyra_voice.core.sound import Samples
from lyra_voice.speaking.clip import Clip
from lyra_voice.speaking.cutting import sentences
from lyra_voice.text.locale import Locale


def pieces(
    speech: Speech, recordings: Mapping[str, Samples], locale: Locale
) -> Iterator[str | Clip]:
    """Sentences to synthesise, and clips. A recording's words are taken to be evenly spread."""
    words, done = speech.text.split(), 0
    for name, first, end in speech.passages:
        if (sound := recordings.get(name)) is not None:
            yield from sentences(" ".join(words[done:first]), locale)
            count, done = end - first, end
            yield Clip(sound, tuple(len(sound) * (n + 1) // count for n in range(count)))
    yield from sentences(" ".join(words[done:]) if done else speech.text, locale)
