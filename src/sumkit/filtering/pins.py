"""Where `keep` patterns match a text: in a sentence, after its speaker's label, or across sentences."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from sumkit.filtering.document import GOVERNOR, Document
from sumkit.filtering.outline import CONTEXT
from sumkit.filtering.reading import parse_document
from sumkit.jit import Ints

_WILDCARD = re.compile(r"(?<!\\)\.[*+]")
_OUTER_WILDCARDS = re.compile(r"^\.\*\??|(?<!\\)\.\*\??$")
# A wildcard is followed across at least this many units. Unbounded, its search would take quadratic time.
_WILDCARD_REACH = 16


def pinned_units(patterns: Sequence[re.Pattern[str]], document: Document) -> Ints:
    """The units that any of the patterns matches, in order."""
    if not patterns:
        return np.empty(0, np.int64)
    readings = _Readings(document)
    return np.array(sorted({unit for pattern in patterns for unit in readings.matched_by(pattern)}), np.int64)


def unmatched(patterns: Iterable[str | re.Pattern[str]], text: str, language: str | None = None) -> list[str]:
    """The patterns that pin nothing in the text, as they were written."""
    compiled = [re.compile(pattern) if isinstance(pattern, str) else pattern for pattern in patterns]
    # Most patterns are found in the text as it stands, which saves splitting it.
    unsure = [
        pattern
        for pattern in compiled
        if _WILDCARD.search(pattern.pattern) or not ((found := pattern.search(text)) and found[0].strip())
    ]
    if not unsure:
        return []
    readings = _Readings(parse_document(text, language))
    return [pattern.pattern for pattern in unsure if not readings.matched_by(pattern)]


class _Readings:
    """A document's units as written, and with each run of blanks as one space."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def _written(self) -> list[str]:
        document = self._document
        return [document.text[start:end] for start, end in document.units.local(document.texts, 0)]

    @cached_property
    def _spaced(self) -> list[str]:
        return [" ".join(text.split()) for text in self._written]

    def matched_by(self, pattern: re.Pattern[str]) -> set[int]:
        document, spaced, matched = self._document, self._spaced, set()
        for unit, governor in enumerate(document.requires[:, GOVERNOR].tolist()):
            readings = {self._written[unit], spaced[unit]}
            if governor >= 0 and document.roles[governor] == CONTEXT:
                readings.add(f"{self._written[governor]} {self._written[unit]}")
            if any(map(pattern.search, readings)):
                matched.add(unit)
        # "dose.*mg" means one sentence if there is such a one, not all that lies between two of them.
        if matched and _WILDCARD.search(pattern.pattern):
            return matched
        return matched.union(*(units for units in self._passages(pattern) if matched.isdisjoint(units)))

    def _passages(self, pattern: re.Pattern[str]) -> Iterator[range]:
        """The units of each match in the whole text."""
        count, spaced_starts = len(self._spaced), [0, *accumulate(len(text) + 1 for text in self._spaced)]
        reach = _WILDCARD_REACH if _WILDCARD.search(pattern.pattern) else max(count, 1)
        pattern = re.compile(_OUTER_WILDCARDS.sub("", pattern.pattern), pattern.flags)
        for text, starts in (
            (self._document.text, [*self._document.units.starts.tolist(), len(self._document.text)]),
            (" ".join(self._spaced), spaced_starts),
        ):
            for first in range(0, count, reach):
                start, end = starts[first] if first else 0, starts[min(first + 2 * reach, count)]
                for found in pattern.finditer(text, start, end):
                    if words := found[0].strip():
                        opening = found.end() - len(found[0].lstrip())
                        yield range(bisect(starts, opening) - 1, bisect(starts, opening + len(words) - 1))
