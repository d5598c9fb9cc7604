"""The one number reader: the numbers that a summary states and its document does not, however written."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from sumkit.text.numerals import han_numbers, is_spelled, spelled_numbers

_NAMES_OF_POWERS = {
    3: "k thousand tausend mille тыс тысяч тысячи",
    6: "m mn mln million millions millionen mio millón millones milioni milhões miljoen млн миллионов",
    9: "b bn billion milliard milliards milliarde milliarden mrd miliardi miljard млрд миллиарда миллиардов",
    12: "tn trillion",
}
_SCALES = {name: power for power, names in _NAMES_OF_POWERS.items() for name in names.split()}
_DIGITS = r"\d(?:\d{0,2}(?:[ \u00a0\u202f]\d{3}(?!\d))+|\d*(?:[.,]\d+)*)"
_NUMBER = re.compile(rf"({_DIGITS})(?:[ -]?((?i:{'|'.join(_SCALES)}))\b)?")
_SCALE_ALONE = re.compile(rf"(?:\bin |[(£$€] ?|, )(?:{'|'.join(_SCALES)}|'?000)s?\b")
_REST_OF_RANGE = rf"(?: ?[-–/,]| to| and| or) ?\W?{_DIGITS}[ -]?(?:{'|'.join(_SCALES)})\b"
_LIST_MARKER = re.compile(r"^[ \t]*\(?\d{1,2}[.)](?=\s)", re.MULTILINE)
_FULL_HOUR = re.compile(r"\b\d\d?:00\b")
_AFTERNOON = re.compile(r"\b(\d\d?)(?::\d\d)? ?[pP]\.?[mM]\b|\b(1[3-9]|2[0-3]):\d\d\b")
_TOKENIZED = re.compile(r"(\d) ?([.,]) (?=\d)")
_ROUGHLY = re.compile(
    r"(?i)\b(?:about|around|almost|nearly|roughly|approximately|some|over|under|than|least|etwa|rund|fast|über"
    r"|knapp|environ|près de|plus de|casi|unos|más de) \W?$|[約约近]$"
)
_ROUNDING, _HEDGE = Decimal("0.05"), 20  # How far a rough number may be off, and the characters of its hedge.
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

Span = tuple[int, int]


class KnownNumbers:
    """A document's numbers. "1,500", "1500", "1.5k" and "千五百" are one number, as are 12 and twelve."""

    def __init__(self, document: str) -> None:
        self._document = document
        self._spelled: dict[Decimal, bool] = {}

    def missing(self, summary: str) -> list[Span]:
        """The places of the summary's numbers that the document lacks."""
        han = list(han_numbers(summary))
        lacking = [
            (start, end)
            for start, end, value, is_sure in han
            if is_sure and not self._has_near(summary, start, value)
        ]
        lacking += [
            (start, end)
            for start, end, value in spelled_numbers(summary)
            if not (
                _has_verbatim(self._lowered, summary[start:end].lower())
                or self._has_near(summary, start, value)
            )
        ]
        within_han = {place for start, end, *_ in han for place in range(start, end)}
        numbers = [number for number in _NUMBER.finditer(summary) if number.start() not in within_han]
        if len(numbers) <= _MOST_SEARCHED:  # Nearly all are copied, and a search is far quicker than a scan.
            numbers = [number for number in numbers if not _has_verbatim(self._document, number[0])]
        if numbers:
            markers = {marker.end() - 1 for marker in _LIST_MARKER.finditer(summary)}
            markers |= {time.end() for time in _FULL_HOUR.finditer(summary)}
            hours = self._other_hours if _AFTERNOON.search(summary) else set()
            lacking += [
                number.span()
                for number in numbers
                if number.end(1) not in markers and not self._has_number(number, hours)
            ]
        return sorted(lacking)

    def _has_number(self, number: re.Match[str], hours: set[Decimal]) -> bool:
        digits, scale = number.groups()
        values, (plain, before_scales) = _readings(digits), self._values
        if power := _SCALES.get((scale or "").lower()):
            # A table may give the scale once for all its cells, but "5 billion" is no source for "5 million".
            return (not plain.isdisjoint(values) and self._may_share_a_scale(digits)) or any(
                self._has_near(number.string, number.start(), value.scaleb(power)) for value in values
            )
        if any(
            value in hours or value in before_scales or self._has_near(number.string, number.start(), value)
            for value in values
        ):
            return True
        return (not values or " " in digits) and plain.issuperset(_parts(digits))

    def _may_share_a_scale(self, digits: str) -> bool:
        """As in "(in millions)" or "9 to 12 million". The 9 of a date is no source for "9 million"."""
        in_a_range = re.search(rf"(?<!\d){re.escape(digits)}{_REST_OF_RANGE}", self._lowered)
        return bool(in_a_range or _SCALE_ALONE.search(self._lowered))

    def _has_near(self, summary: str, start: int, value: Decimal) -> bool:
        """The value itself or, for a round one after a word such as "about", one that rounds to it."""
        if value in self._values[0]:
            return True
        if value not in self._spelled and len(self._spelled) < _MOST_SPELLED:
            self._spelled[value] = is_spelled(self._lowered, value)
        if self._spelled.get(value):
            return True
        is_rough = int(value) % 10 == 0 and _ROUGHLY.search(summary, max(start - _HEDGE, 0), start)
        low, high = value * (1 - _ROUNDING), value * (1 + _ROUNDING)
        return bool(is_rough) and bisect_left(self._ordered, low) < bisect_right(self._ordered, high)

    @cached_property
    def _ordered(self) -> list[Decimal]:
        return sorted(self._values[0])

    @cached_property
    def _values(self) -> tuple[set[Decimal], set[Decimal]]:
        """The numbers' values, and those of the digits that stand before a scale such as "million"."""
        document = self._document
        written = set(_NUMBER.findall(document))
        if _TOKENIZED.search(document):
            written.update(_NUMBER.findall(_TOKENIZED.sub(r"\1\2", document)))
        plain, before_scales = {value for _, _, value, _ in han_numbers(document)}, set[Decimal]()
        for digits, scale in written:
            values, power = _readings(digits), _SCALES.get(scale.lower(), 0)
            plain.update(value.scaleb(power) for value in values)
            before_scales.update(values if power else ())
            if not values or " " in digits:  # a date, a version or a list
                plain.update(_parts(digits))
        return plain, before_scales

    @cached_property
    def _other_hours(self) -> set[Decimal]:
        """3 pm is 15:00."""
        return {
            Decimal(pm) + 12 if pm else Decimal(late) - 12 for pm, late in _AFTERNOON.findall(self._document)
        }

    @cached_property
    def _lowered(self) -> str:
        return self._document.lower()


def _has_verbatim(document: str, number: str) -> bool:
    at = -1
    for _ in range(_MOST_HITS):
        if (at := document.find(number, at + 1)) < 0:
            break
        before, after = document[max(at - 2, 0) : at][::-1], document[at + len(number) : at + len(number) + 2]
        is_in_word = (number[0].isalpha() and before[:1].isalpha()) or (
            number[-1].isalpha() and after[:1].isalpha()
        )
        if not is_in_word and not any(side.lstrip(".,")[:1].isdecimal() for side in (before, after)):
            return True
    return False


def _readings(digits: str) -> list[Decimal]:
    if len(digits) > _LONGEST:
        return []
    if digits.isdecimal():
        return [Decimal(digits)]
    return [Decimal(digits.translate(plain)) for form, plain in _READINGS if form.fullmatch(digits)]


def _parts(digits: str) -> Iterator[Decimal]:
    return map(Decimal, re.findall(rf"\d{{1,{_LONGEST}}}", digits))
