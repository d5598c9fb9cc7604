"""Numbers written without digits: English words, small numbers in a few other languages, and Han numerals."""

import re
from collections.abc import Iterator
from decimal import Decimal

_SMALL = (
    *("zero", "one|first", "two|second|twice", "three|third", "four", "five|fifth", "six", "seven", "eight"),
    *("nine|ninth", "ten", "eleven", "twelve|twelfth|dozen", "thirteen", "fourteen", "fifteen", "sixteen"),
    *("seventeen", "eighteen", "nineteen"),
)
_TENS = ("twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet")
_POWERS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
# German, French and Spanish prose spells these.
_ELSEWHERE = {
    **{1: "eins|erste[mnrs]?|premier|première|primer[oa]?", 2: "zwei|deux|dos", 3: "drei|trois|tres"},
    **{4: "vier|quatre|cuatro", 5: "fünf|cinq|cinco", 6: "sechs|seis", 7: "sieben|sept(?![.])|siete"},
    **{
        8: "acht|huit|ocho",
        9: "neun|neuf|nueve",
        10: "zehn|dix|diez",
        11: "elf|onze",
        12: "zwölf|douze|doce",
    },
    **{15: "fünfzehn|quinze|quince", 20: "zwanzig|vingt|veinte", 30: "dreißig|trente|treinta"},
}
_UNITS = {names.partition("|")[0]: value for value, names in enumerate(_SMALL)}
_CARDINALS = _UNITS | {f"{stem}y": 10 * tens for tens, stem in enumerate(_TENS, 2)}
NUMBER_WORDS = frozenset(_CARDINALS)
_CARDINAL = re.compile(
    rf"\b({'|'.join(_CARDINALS)})(?:(?<=ty)[ -]({'|'.join(list(_UNITS)[1:10])}))?"
    rf"(?:[ -]({'|'.join(_POWERS)}))?\b"
)
_MOST_COUNTED = 2  # A summary counts so few things itself: "the two men".

_HAN_DIGITS = {**dict(zip("〇一二三四五六七八九", range(10), strict=True)), "零": 0, "两": 2, "兩": 2}
_HAN_SMALL = {"十": 10, "百": 100, "千": 1000}
_HAN_LARGE = {"万": 10**4, "萬": 10**4, "億": 10**8, "亿": 10**8, "兆": 10**12}
_HAN = f"[{''.join([*_HAN_DIGITS, *_HAN_SMALL, *_HAN_LARGE])}]"
_HAN_PART = re.compile(rf"{_HAN}|\d{{1,20}}(?:,\d{{3}}){{0,5}}(?:\.\d{{1,9}})?")
_HAN_NUMBER = re.compile(rf"(?<![\d.,])(?=[\d.,]{{0,20}}{_HAN})(?:{_HAN_PART.pattern}){{1,20}}")
# Numerals are part of many ordinary words. Before one of these counters they are a number.
_COUNTER = re.compile("[人名年月日円元个個件台岁歳倍回次家位本枚%％]")


def spelled_numbers(text: str) -> Iterator[tuple[int, int, Decimal]]:
    """The start, end and value of each number in English words that the text is unlikely to have counted."""
    lowered = text.lower()
    for found in _CARDINAL.finditer(lowered if len(lowered) == len(text) else text):
        first, units, power = found.groups()
        value = (_CARDINALS[first] + _UNITS.get(units, 0)) * _POWERS.get(power, 1)
        if value > _MOST_COUNTED:
            yield *found.span(), Decimal(value)


def han_numbers(text: str) -> Iterator[tuple[int, int, Decimal, bool]]:
    """Such as 三千五百 and 1億2000万: each one's start, end and value, and whether it is surely a number."""
    for found in _HAN_NUMBER.finditer(text) if not text.isascii() and re.search(_HAN, text) else ():
        value = _han_value(found[0])
        is_counted = (
            _COUNTER.match(text, found.end()) and value > _MOST_COUNTED and found[0][0] not in _HAN_LARGE
        )
        yield *found.span(), value, bool(is_counted or re.search(r"\d", found[0]))


def _han_value(numerals: str) -> Decimal:
    total = section = number = Decimal(0)
    for part in _HAN_PART.findall(numerals):
        if part in _HAN_SMALL:
            section, number = section + (number or 1) * _HAN_SMALL[part], Decimal(0)
        elif part in _HAN_LARGE:
            unit, rest = _HAN_LARGE[part], section + number
            total = (total + rest) * unit if 0 < total < unit else total + (rest or 1) * unit  # 三万亿
            section = number = Decimal(0)
        elif part in _HAN_DIGITS:
            number = 10 * number + _HAN_DIGITS[part]  # A year is spelled digit by digit.
        else:
            number = Decimal(part.replace(",", ""))
    return total + section + number


def is_spelled(lowered: str, value: Decimal) -> bool:
    """In English: up to ninety-nine and a half, or that many hundreds, thousands, millions or billions."""
    patterns = [_ELSEWHERE[int(value)]] if value in _ELSEWHERE else []
    for word, power in {"": 1, **_POWERS}.items():
        count, unit = value / power, word and f"[ -]{word}"
        if count < 100 and count == int(count) and (count or not word):
            patterns.append(word if word and count == 1 else f"(?:{_spelling(int(count))}){unit}")
        elif count < 100 and count - int(count) == 0.5:
            whole = f"(?:{_spelling(int(count))})[ -]and[ -]a[ -]" if count > 1 else ""
            patterns.append(f"{whole}half(?:[ -]a)?{unit}")
    found = (match for pattern in patterns for match in re.finditer(rf"(?:{pattern})(?:th|h|s)?\b", lowered))
    return any(not lowered[max(match.start() - 1, 0) : match.start()].isalpha() for match in found)


def _spelling(value: int) -> str:
    if value < 20:
        return _SMALL[value]
    tens, units = divmod(value, 10)
    return f"{_TENS[tens - 2]}y[ -]+(?:{_SMALL[units]})" if units else f"{_TENS[tens - 2]}(?:y|ie)"
