"""Kept units as one text: verbatim, in order, with paragraphs apart and gaps marked."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sumkit.filtering.document import BETWEEN_PASSAGES, GOVERNOR, NEW_LINE, NEW_PARAGRAPH, Document
from sumkit.filtering.outline import WHOLE

_DEEPEST_INDENT = 120  # characters


class Joiner:
    def __init__(self, document: Document, gap: str | None) -> None:
        self._text, self._gap = document.text, gap
        self._starts, self._ends = document.units.starts.tolist(), document.units.ends.tolist()
        self._whole = (document.roles & WHOLE).tolist()
        self._lines = np.cumsum(document.breaks >= NEW_LINE).tolist()
        self._paragraphs = np.cumsum(document.breaks == NEW_PARAGRAPH).tolist()
        self._quote_marks = np.where(document.is_quoted, document.requires[:, GOVERNOR], -1).tolist()
        is_list = bool(document.passages) and not document.has_titles
        self._passages = document.part_of.tolist() if is_list else None
        # One character is found far faster than two.
        self._newline = "\r\n" if "\r" in self._text and "\r\n" in self._text else "\n"

    def unit(self, unit: int) -> str:
        return self._text[self._starts[unit] : self._ends[unit]]

    def between(self, left: int, right: int) -> str:
        """What stands between two units that are kept side by side."""
        if self._passages and self._passages[left] != self._passages[right]:
            return BETWEEN_PASSAGES + self._opening(right)  # Nobody reads two passages as one text.
        if right == left + 1:
            return self._text[self._ends[left] : self._starts[right]]
        breaks = (self._lines[right] > self._lines[left]) + (self._paragraphs[right] > self._paragraphs[left])
        # Quoted text stays on the line of its quote marks.
        breaks *= not 0 <= self._quote_marks[right] <= left
        separator = self._newline * breaks or " "
        indent = (
            self._indent(right) if breaks and (self._gap or self._whole[right] or self._whole[left]) else ""
        )
        if not self._gap:
            return separator + indent
        return (separator if self._whole[left] else " ") + self._gap + separator + indent

    def _opening(self, unit: int) -> str:
        return self._indent(unit) if self._whole[unit] else ""

    def _indent(self, unit: int) -> str:
        """Indentation carries meaning in code and in nested lists."""
        start = self._starts[unit]
        before = (
            "\n" * (start < _DEEPEST_INDENT) + self._text[max(0, start - _DEEPEST_INDENT) : start]
        ).rpartition("\n")
        return before[2] if before[1] and before[2].isspace() else ""

    def join(self, kept: Sequence[int]) -> str:
        if not kept:
            return ""
        parts = [self._opening(kept[0]), self.unit(kept[0])]
        for left, right in pairwise(kept):
            parts += [self.between(left, right), self.unit(right)]
        return "".join(parts)
