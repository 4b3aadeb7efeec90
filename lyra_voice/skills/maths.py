"""Arithmetic, in exact fractions. An expression is parsed and walked, never run."""

import ast
import math
import operator
import re
from dataclasses import replace
from fractions import Fraction

from lyra_voice.skill import (
    LAST_RESULT,
    Intent,
    Locale,
    Plan,
    Request,
    Skill,
    Trait,
    World,
    about,
    figure,
    refusing,
    saying,
)

LONGEST = 200
MOST_DIGITS = 300

_SIGNS = re.compile(r"[£$€¢%]")
_CENTS = "¢"  # of whichever currency the rest of the sum is in
_MONEY_BY_MONEY = re.compile(r"[£$€¢].*/ \(*[£$€¢]")
_FINEST_FRACTION = 32
_EXPRESSION = re.compile(r"([0-9.+\-*/() ]|sqrt)+")
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_LAST_NUMBER = re.compile(r"\d+(?:\.\d+)?(?=\D*$)")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

_Number = Fraction | float


class _NotRealError(ArithmeticError):
    pass


def calculate(request: Request, world: World) -> Plan:
    if not (expression := request.slots.get("expression", "").strip()):
        return refusing("maths.what")
    if len(expression) > LONGEST:
        return refusing("maths.too_long")
    sign, expression = _sign_of(expression, world.locale), _SIGNS.sub("", expression)
    if len(sign) > 1:
        return refusing("units.money")
    if not _EXPRESSION.fullmatch(expression):
        return refusing("maths.unclear")
    try:
        tree = ast.parse(_LEADING_ZEROS.sub("", expression), mode="eval").body
        value = _value(tree)
        result = _amount(value, sign, world.locale)
    except SyntaxError:
        return refusing("maths.unclear")
    except ZeroDivisionError:
        return saying("maths.by_zero")
    except _NotRealError:
        return saying("maths.not_real")
    except OverflowError:
        return refusing("maths.too_big")
    if not sign and _is_in_fractions(request, value, world.locale):
        whole, part = divmod(Fraction(value), 1)
        return saying("maths.fraction", fraction=f"{whole or ''} {part}".strip(), result=result)
    if not sign and (said := _said_back(tree, world.locale)):
        return saying("maths.sum", sum=said, result=result)
    return saying("maths.result", result=result)


def _sign_of(expression: str, locale: Locale) -> str:
    """Of the result. There are several where currencies are mixed."""
    signs = set(_SIGNS.findall(expression))
    usual: str = locale.vocabulary("numbers")["currency"] if _CENTS in signs else ""
    currencies = "".join(signs - {_CENTS, "%"}) or usual
    if len(currencies) > 1:
        return currencies
    return "%" if "%" in signs else "" if _MONEY_BY_MONEY.search(expression) else currencies


def _amount(value: _Number, sign: str, locale: Locale) -> str:
    words = locale.vocabulary("numbers")
    if sign in ("", "%"):
        number = figure(value, locale, decimals=2)
        return str(words["percentage"].format(number=number)) if sign else number
    exact = abs(Fraction(value)) * 100
    whole, cents = divmod(math.floor(exact + Fraction(1, 2)), 100)
    text = str(words["money" if cents else "round_money"]).format(
        sign=sign, whole=locale.figures(f"{whole:,}"), cents=cents
    )
    text = words["negative"].format(number=text) if value < 0 else text
    return text if exact.denominator == 1 else about(text, locale)


def _is_in_fractions(request: Request, value: _Number, locale: Locale) -> bool:
    """Whoever asks for half of three quarters wants eighths."""
    said = not locale["numbers"]["fractions"].keys().isdisjoint(request.words)
    is_simple = isinstance(value, Fraction) and 2 < value.denominator <= _FINEST_FRACTION
    return said and is_simple and 0 < value < 10


def with_another_number(old: Request, heard: Request, _world: World) -> Request | None:
    expression = old.slots.get("expression", "")
    if heard.number is None or not _LAST_NUMBER.search(expression):
        return None
    expression = _LAST_NUMBER.sub(f"({heard.number:f})", expression)
    return replace(old, slots={**old.slots, "expression": expression})


def carrying_on(heard: Request, world: World) -> Request | None:
    """As in "and divide that by three"."""
    done, step = world.recent_turn and world.recent_turn.done, heard.slots.get("expression", "")
    if LAST_RESULT not in step or not (done and (so_far := done.slots.get("expression"))):
        return None
    return replace(heard, slots={"expression": step.replace(LAST_RESULT, f"({so_far})")})


def _value(node: ast.expr) -> _Number:
    value: _Number
    match node:
        case ast.Constant(int() | float() as number):
            value = Fraction(str(number))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            value = -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(base, ast.Pow(), exponent):
            value = _power(_value(base), _value(exponent))
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            value = _OPERATORS[type(operation)](_value(left), _value(right))
        case ast.Call(ast.Name("sqrt"), [argument], []):
            value = _power(_value(argument), Fraction(1, 2))
        case _:
            raise SyntaxError
    if value and not Fraction(1, 10**MOST_DIGITS) <= abs(value) <= 10**MOST_DIGITS:
        raise OverflowError
    return value


def _power(base: _Number, exponent: _Number) -> _Number:
    if base and abs(exponent * math.log10(abs(float(base)))) > MOST_DIGITS:
        raise OverflowError
    ratio = Fraction(exponent)
    if base < 0 and ratio.denominator % 2 == 0:
        raise _NotRealError
    sign = -1 if base < 0 and ratio.numerator % 2 else 1
    if isinstance(base, Fraction) and ratio.denominator == 1:
        # 1.000001 to a vast power is a small number, but not a short fraction.
        length = max(base.numerator.bit_length(), base.denominator.bit_length())
        if length * abs(ratio) <= 4 * MOST_DIGITS:
            return base**ratio.numerator
    return float(sign * abs(float(base)) ** float(exponent))


def _said_back(node: ast.expr, locale: Locale) -> str | None:
    """Only a single step: brackets cannot be heard."""
    match node:
        case ast.BinOp(ast.Constant() as left, operation, ast.Constant() as right):
            name, numbers = type(operation).__name__, [left, right]
        case ast.Call(_, [ast.Constant() as argument]):
            name, numbers = "sqrt", [argument]
        case _:
            return None
    form: str = locale.vocabulary("numbers")["sums"][name]
    return form.format(*(figure(_value(number), locale) for number in numbers))


_CALCULATE = Intent(
    calculate, Trait.BESIDE_REMARKS | Trait.NEVER_A_NAME, refill=with_another_number
)
SKILL = Skill({"maths.calculate": _CALCULATE}, refer=carrying_on)
