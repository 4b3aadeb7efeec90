import pytest

from lyra_voice.learning.passages import lines_of


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Tom&regina", "Tom&regina"),
        ("Tom&regina;Bob", "Tom&regina, Bob"),
        ("Zo&euml; &amp; Ren&#233;e &#x26; Jo", "Zo\u00eb & Ren\u00e9e & Jo"),
    ],
)
def test_only_whole_entities_are_decoded(text, line):
    assert list(lines_of(text)) == [line]


def test_an_endless_entity_is_plain_text():
    assert next(lines_of(f"Tom &#{'9' * 5000};")).startswith("Tom")
