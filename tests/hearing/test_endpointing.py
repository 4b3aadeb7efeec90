from itertools import pairwise

from lab.mind import Mind, understood
from lyra_voice.mind.endpointing import patience


def test_the_less_whole_the_words_the_longer_the_wait():
    lines = (
        "Lyra, set a timer for ten minutes",
        "Lyra, remind me in two hours to call the dentist",
        "Lyra, remind me in two hours to call",
        "Lyra, set a timer for",
    )
    waits = [patience(Mind().state, understood(line)) for line in lines]
    assert all(shorter < longer for shorter, longer in pairwise(waits)), waits
