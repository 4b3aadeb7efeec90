import pytest

from lyra_voice import load_config
from tests.support.everyday import answer, planned, replies


def test_the_volume_survives_a_restart_and_can_be_put_back(talk):
    assert replies(talk, "louder") == ["Okay, volume 90%."]
    said = replies(talk, "what's the volume", "normal volume", "what's the volume")
    assert said[::2] == ["My volume is at 90%.", "My volume is at 70%."]


def test_quieter_never_silences(talk):
    said = replies(talk, *["quieter"] * 5, "set the volume to zero", "what's the volume")
    assert said[-2:] == ["This is as quiet as I go.", "My volume is at 10%."]


def test_quieter_is_not_louder_than_a_very_low_setting():
    config = load_config(None, ["speaking.volume=0.05"])
    assert not planned("voice.volume", config=config, slots={"change": "down"}).keep


@pytest.mark.parametrize(
    ("number", "sentence", "said"),
    [
        (5, "volume 5", "Okay, volume 50%."),
        (10, "volume 10%", "Okay, volume 10%."),
        (200, "volume 200", "This is as loud as I go."),
    ],
)
def test_numbers(number, sentence, said):
    assert answer("voice.volume", number=number, sentence=sentence) == said


def test_slower_speech_takes_longer(talk):
    def seconds():
        events = talk((0, "Lyra, what's the date"))
        return events.of("closure")[0]["t"]

    usual = seconds()
    replies(talk, "speak slower", "speak slower")
    assert seconds() == pytest.approx(usual / 0.7, rel=0.1)
