"""Numbers that a summary states and its document does not, however either of them writes a number."""

import re
from collections.abc import Iterator
from decimal import Decimal

_NAMES_OF_POWERS = {3: "k thousand", 6: "m mn million", 9: "b bn billion", 12: "trillion"}
_SCALES = {name: power for power, names in _NAMES_OF_POWERS.items() for name in names.split()}
_DIGITS = r"\d(?:\d{0,2}(?:[ \u00a0\u202f]\d{3}(?!\d))+|\d*(?:[.,]\d+)*)"
_NUMBER = re.compile(rf"({_DIGITS})(?:[ -]?((?i:{'|'.join(_SCALES)}))\b)?")
_LIST_MARKER = re.compile(r"^[ \t]*\(?\d{1,2}[.)](?=\s)", re.MULTILINE)
_FULL_HOUR = re.compile(r"\b\d\d?:00\b")
_AFTERNOON = re.compile(r"\b(\d\d?)(?::\d\d)? ?[pP]\.?[mM]\b|\b(1[3-9]|2[0-3]):\d\d\b")
_TOKENIZED = re.compile(r"(\d) ?([.,]) (?=\d)")
# Thousands grouped by commas, the Indian way too, with a decimal point; and the reverse.
_READINGS = (
    (
        re.compile(r"(?:\d+|\d{1,3}(?:(?:,\d\d)*,\d{3}|\s\d{3})+)(?:\.(?!000$)\d+)?"),
        str.maketrans("", "", ", \u00a0\u202f"),
    ),
    (re.compile(r"(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,(?!000$)\d+)?"), str.maketrans(",", ".", ".")),
)
_LONGEST = 40  # digits
# These bound the searches of a document, which would else be quadratic in a text full of numbers.
_MOST_SEARCHED, _MOST_SPELLED, _MOST_HITS = 50, 200, 20

_SMALL = (
    *("zero", "one|first", "two|second|twice", "three|third", "four", "five|fifth", "six", "seven", "eight"),
    *("nine|ninth", "ten", "eleven", "twelve|twelfth|dozen", "thirteen", "fourteen", "fifteen", "sixteen"),
    *("seventeen", "eighteen", "nineteen"),
)
_TENS = ("twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet")
_POWERS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}


def unsupported_numbers(document: str, summary: str) -> list[tuple[int, int]]:
    """Their places in the summary. "1,500", "1500" and "1.5k" are one number, as are 12 and twelve."""
    numbers = list(_NUMBER.finditer(summary))
    if len(numbers) <= _MOST_SEARCHED:  # Nearly all are copied, and a search is far quicker than a scan.
        numbers = [number for number in numbers if not _has_verbatim(document, number[1])]
    if not numbers:
        return []
    markers = {marker.end() - 1 for marker in _LIST_MARKER.finditer(summary)}
    markers |= {time.end() for time in _FULL_HOUR.finditer(summary)}
    known = set(_values_in(document))
    if _AFTERNOON.search(summary):  # 3 pm is 15:00.
        known.update(
            Decimal(pm) + 12 if pm else Decimal(late) - 12 for pm, late in _AFTERNOON.findall(document)
        )
    if " , " in document:
        known.update(_values_in(_TOKENIZED.sub(r"\1\2", document)))
    lowered = document.lower()
    verdicts: dict[str, bool] = {}
    for number in numbers:
        if number[0] not in verdicts:
            values = _readings(*number.groups())
            verdicts[number[0]] = (
                not known.isdisjoint(values)
                or (len(verdicts) < _MOST_SPELLED and any(_is_spelled(lowered, value) for value in values))
                or ((not values or " " in number[1]) and known.issuperset(_parts(number[1])))
            )
    return [number.span() for number in numbers if not verdicts[number[0]] and number.end(1) not in markers]


def _has_verbatim(document: str, digits: str) -> bool:
    at = -1
    for _ in range(_MOST_HITS):
        if (at := document.find(digits, at + 1)) < 0:
            break
        before, after = document[max(at - 2, 0) : at][::-1], document[at + len(digits) : at + len(digits) + 2]
        if not any(side.lstrip(".,")[:1].isdecimal() for side in (before, after)):
            return True
    return False


def _values_in(text: str) -> Iterator[Decimal]:
    for digits, scale in set(_NUMBER.findall(text)):
        values = _readings(digits, scale)
        yield from values
        if not values or " " in digits:  # a date, a version or a list
            yield from _parts(digits)


def _readings(digits: str, scale: str | None) -> list[Decimal]:
    if len(digits) > _LONGEST:
        return []
    if digits.isdecimal():
        values = [Decimal(digits)]
    else:
        values = [Decimal(digits.translate(plain)) for form, plain in _READINGS if form.fullmatch(digits)]
    power = _SCALES.get(scale.lower()) if scale else None
    return values + [value.scaleb(power) for value in values if power]


def _parts(digits: str) -> Iterator[Decimal]:
    return map(Decimal, re.findall(rf"\d{{1,{_LONGEST}}}", digits))


def _is_spelled(lowered: str, value: Decimal) -> bool:
    """In English: up to ninety-nine and a half, or that many hundreds, thousands, millions or billions."""
    patterns = []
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
