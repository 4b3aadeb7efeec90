import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.locale.loading import load_locale
from tests.support.everyday import answer, replies

TOO_BIG = "That number is too big or too small for me to work out."


def test_spoken(talk):
    assert replies(talk, "what's twelve times seven", "how many ounces in a pound") == [
        "12 times 7 is 84.",
        "1 pound is 16 ounces.",
    ]


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("0.1+0.2", "0.1 plus 0.2 is 0.3."),
        ("2+3*4", "That's 14."),
        ("05-8", "5 minus 8 is minus 3."),
        ("1/64", "1 divided by 64 is 0.015625."),
        ("2/3", "2 divided by 3 is about 0.667."),
        ("1000000/7", "1,000,000 divided by 7 is about 142,857.14."),
        ("sqrt(144)", "The square root of 144 is 12."),
        ("sqrt(2)**2", "That's 2."),
        ("sqrt(2)*100000000", "That's about 141,421,356.237."),
        ("(-8)**(1/3)", "That's minus 2."),
        ("2**100", "2 to the power of 100 is about 1.27 times 10 to the power of 30."),
        ("1.000001**1000000", "1.000001 to the power of 1,000,000 is about 2.72."),
        ("1/(2-2)", "You can't divide by zero."),
        ("0**-1", "You can't divide by zero."),
        ("sqrt(-1)", "That has no answer among the real numbers."),
        ("9**9**9", TOO_BIG),
        ("10**200*10**200", TOO_BIG),
        ("1+" * 200 + "1", "That sum is too long for me. Try it in parts."),
        ("print(1)", "I couldn't follow that sum."),
        ("7//2", "I couldn't follow that sum."),
    ],
)
def test_arithmetic(expression, said):
    assert answer("maths.calculate", slots={"expression": expression}) == said


NUMBERS = st.sampled_from(["0", "1", "(-1)", "2", "0.5", "99", "(1/3)", "9" * 30, "0.000001", "."])
SUMS = st.recursive(
    NUMBERS,
    lambda part: (
        st.builds("({}{}{})".format, part, st.sampled_from(["+", "-", "*", "/", "**"]), part)
        | part.map("sqrt({})".format)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(SUMS)
def test_any_sum_gets_a_short_sentence(expression):
    said = answer("maths.calculate", slots={"expression": expression})
    assert len(said) < 170 and "inf" not in said.lower() and "nan" not in said.lower()


def converted(number, source, target, **fields):
    return answer("units.convert", number=number, slots={"from": source, "to": target}, **fields)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ((5, "miles", "km"), "5 miles is about 8.05 kilometres."),
        ((1, "inch", ""), "1 inch is 2.54 centimetres."),
        ((32, "degrees f", "celsius"), "32 degrees Fahrenheit is 0 degrees Celsius."),
        ((180, "degrees", "fahrenheit"), "180 degrees Celsius is 356 degrees Fahrenheit."),
        ((75, "kilos", "stone"), "75 kilograms is about 11 stone 11 pounds."),
        ((11, "stone 4 pounds", "kilos"), "11 stone 4 pounds is about 71.7 kilograms."),
        ((5, "foot 10", "cm"), "5 feet 10 inches is 177.8 centimetres."),
        ((182.5, "cm", "feet and inches"), "182.5 centimetres is about 6 feet."),
        ((None, "tablespoon", "teaspoons"), "1 tablespoon is 3 teaspoons."),
        ((1, "cup", "ounces"), "1 US cup is 8 US fluid ounces."),
        ((1, "gallon", "pints"), "1 gallon is 8 pints."),
        ((1, "UK pint", "ml"), "1 imperial pint is about 568 millilitres."),
        ((1, "pint", "ounces"), "1 US pint is 16 US fluid ounces. 1 imperial pint is 20 imperial"),
        ((1, "year", "days"), "1 year is 365 days."),
        ((1, "acre", "square feet"), "1 acre is 43,560 square feet."),
        ((2, "cups", "grams"), "That depends on the ingredient"),
        ((5, "miles", "kilos"), "I can't convert miles to kilograms, because they measure"),
        ((5, "celsius", "grams"), "I can't convert degrees Celsius to grams"),
        ((5, "pounds", "dollars"), "I can't convert money"),
        ((5, "blorps", "feet"), "I don't know blorps as a unit."),
        ((1e300, "miles", "feet"), TOO_BIG),
    ],
)
def test_conversions(asked, said):
    assert converted(*asked).startswith(said)


def test_ingredients():
    assert converted(2, "cups", "grams", text="flour") == "2 US cups of flour is about 250 grams."
    assert (
        converted(8, "ounces", "cups", text="sugar") == "8 ounces of sugar is about 1.13 US cups."
    )
    assert converted(1, "cup", "grams", text="chestnut flour").startswith("I don't know how heavy")


def test_every_unit_converts_by_its_own_name():
    for names in load_locale("en").vocabulary("units")["units"].values():
        for name in (names["one"], *names.get("also", ())):
            assert f"{names['one']} is " in converted(1, name, "")


def test_a_failed_service_is_owned_up_to():
    assert converted(1, "mile", "km", failure="failed") == "I can't convert units just now."
