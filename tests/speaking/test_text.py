import re
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from piper.phonemize_espeak import EspeakPhonemizer

from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking import cutting

ENGLISH = load_locale("en")
speakable = ENGLISH.speech.speakable
sentences = partial(cutting.sentences, locale=ENGLISH)
ends_clause = partial(cutting.ends_clause, locale=ENGLISH)


def said(text):
    words = [word for sentence in sentences(text) for word in speakable(sentence.split())]
    return " ".join(" ".join(words).split())


@pytest.fixture(scope="module")
def sounds():
    espeak = EspeakPhonemizer()

    def of(text):
        phonemes = "".join("".join(part) for part in espeak.phonemize("en-us", text))
        return re.sub("[ \u02c8\u02cc\u02b2,.]", "", phonemes)

    return of


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("7:00 AM", "seven A.M."),
        ("7:05 pm", "seven oh five P.M."),
        ("at 7:00", "at seven o'clock"),
        ("in 1984", "in nineteen eighty four"),
        ("March 22, 2027", "March twenty second, twenty twenty seven"),
        ("the 1990s", "the nineteen nineties"),
        ("$3.50", "three dollars and fifty cents"),
        ("£1", "one pound"),
        ("1 1/2 cups", "one and a half cups"),
        ("5-10 km", "five to ten kilometres"),
        ("-5°C", "minus five degrees Celsius"),
        (".5", "zero point five"),
        ("Henry VIII", "Henry the eighth"),
        ("**yes** \N{PARTY POPPER}", "yes"),
    ],
)
def test_espeak_says_what_was_meant_only_after_rewriting(sounds, written, meant):
    assert sounds(said(written)) == sounds(meant) != sounds(written)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("21st", "twenty first"),
        ("1,200,004", "one million two hundred thousand four"),
        ("3.14", "three point one four"),
        ("50%", "fifty percent"),
    ],
)
def test_what_espeak_reads_well_stays_so(sounds, written, meant):
    assert sounds(said(written)) == sounds(meant)


CASES = """
7.30 p.m. on Monday | 7 30 pee-em on Monday
9-5pm | 9 to 5 pee-em
09:15-17:30 | 9 15 to 17 30
I am 5 | I am 5
won 3:1 | won 3 to 1
In Tokyo it's Monday, March 1, 2027. | In Tokyo it's Monday, March 1st, 20 27.
May 11 | May 11th
1 March 2005 | 1st of March 2005
2027-03-01 | March 1st, 20 27
25/12/2026 | December 25th, 20 26
3/4/2026 | 3, 4, 20 26
Jan. 5 | January 5th
Jan is here | Jan is here
In March, 3 people | In March, 3 people
1905 and 1939-45 | 19 oh 5 and 19 39 to 45
1250 metres | 1250 metres
the '80s | the eighties
wait 30s | wait 30 seconds
€0.99 | 99 cents
$5 million | 5 million dollars
$2.5bn | 2.5 billion dollars
$5-$10 | 5 to 10 dollars
-$1,200.00 | minus 1,200 dollars
US$5 | 5 dollars US
$9/month | 9 dollars per month
3/4 tsp | 3 quarters of a teaspoon
1½ oz | 1 and a half ounces
22/7 | 22 over 7
10%-20% | 10 to 20 percent
5 - 10 | 5 to 10
5 - 3 = 2 | 5 minus 3 = 2
3 * 4 | 3 times 4
2^10 | 2 to the power of 10
~1 min | about 1 minute
5'10" | 5 foot 10
2 oz. of gin | 2 ounces of gin
5kg/11lb | 5 kilograms 11 pounds
a 4K or 1080p screen | a 4K or 1080p screen
the gate code is 1984. | the gate code is 1 9 8 4.
ring 555-123-4567 | ring 5 5 5, 1 2 3, 4 5 6 7
07700 900123 | 0 7 7 0 0 9 0 0 1 2 3
the number of seats is 450 | the number of seats is 450
500-1000 | 500 to 1000
Dr. Lee of 12 Baker St. knows St. John | doctor Lee of 12 Baker street knows saint John
fruit, e.g., pears, etc. and more | fruit, for example, pears, et cetera and more
[[ok]] `so` | ok so
room No. 5 | room number 5
World War II, then I left | World War 2, then I left
https://www.example.org/a_b?x=1. | example dot org.
jo.k@example.org | jo dot k at example dot org
192.168.1.1 | 192 dot 168 dot 1 dot 1
[the docs](https://example.org/a), ![a cat](c.png) | the docs, a cat
## A *very* __big__ ~~deal~~[1] | A very big deal
- [x] he/she<br>went—home | he she went, home
> **$5** &amp; up :) | 5 dollars & up
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_rewriting(case):
    written, meant = case.split(" | ")
    assert said(written) == meant


def test_tables_and_emoji_are_silent():
    family = "\N{MAN}\u200d\N{WOMAN}\u200d\N{GIRL} \N{HEAVY BLACK HEART}\ufe0f \U0001f1ec\U0001f1e7"
    assert said(f"| a | b |\n|---|:-:|\n```python\n{family}\n***") == "a b"


@pytest.mark.parametrize(
    "pieces",
    [
        ["Ask Dr. Lee.", "Now!"],
        ["**Done.**", "Next"],
        ["1. Ask J. K. Rowling about vitamin C.", "Then go at 7 p.m. on Monday."],
        ["It took 10 ms.", "Go at 7 p.m.", "No.", "5 is wrong."],
        ["One two three four five six,", "seven, eight"],
    ],
)
def test_sentences(pieces):
    assert list(sentences(" ".join(pieces))) == pieces
    assert list(sentences("\n".join(pieces))) == pieces


def test_clauses():
    words = ["so,", "**so.**", "Dr.", "so", "3.5"]
    assert list(map(ends_clause, words)) == [True, True, False, False, False]


PIECES = [*"0123456789.,:-/$£%°½²~*_[]()#'^ \n", "AM", "km", "May ", "St", "II", "٣", "9" * 600]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join))
def test_any_text_keeps_the_contract_with_playback(text):
    assert " ".join(sentences(text)).split() == text.split()
    words = speakable(text.split())
    assert len(words) == len(text.split())
    assert all(len(word) < 110 and not set(word) & set("[]*`#|") for word in words)
