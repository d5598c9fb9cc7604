"""A document's paragraphs and headings, as a question sees them."""

import numpy as np

from sumkit.filtering.document import GOVERNOR, NEW_LINE, Document
from sumkit.jit import Floats, Ints
from sumkit.text.characters import STOP, UPPER

# A paragraph under no heading names its subject within this many words.
_OPENING_WORDS = 6
_MOST_HEADING_WORDS = 8
_LEVELS = 4  # of headings and labels above a unit


class Sections:
    """Arrays have an entry for each unit, but `starts` has one for each paragraph."""

    def __init__(self, document: Document) -> None:
        self._ids, self._offsets = document.words.ids, document.word_offsets
        self.lengths = np.diff(self._offsets)
        self.is_heading = np.zeros(len(document), np.bool_)
        self.is_heading[document.units.starts.searchsorted(list(document.headings), "right") - 1] = True
        self.is_heading[document.parts[:-1]] |= document.has_titles
        self._governors = governors = document.requires[:, GOVERNOR]
        if len(document.headings) < len(document.parts) and not document.speakers:
            self._governors = governors = self._with_bare_headings(document)
        self.is_text = document.is_content & ~self.is_heading
        self.opens = document.breaks >= NEW_LINE
        self.opens[1:] |= ~self.is_text[:-1]
        self.starts, self.paragraph = np.flatnonzero(self.opens), self.opens.cumsum() - 1

        is_headed = (governors >= 0) & self.is_heading[governors]
        # The unit that says what each one is about: its heading, or else its paragraph's first.
        self.subject = np.where(is_headed, governors, self.starts[self.paragraph])
        lengths = self.lengths[self.subject]
        self._subject_start = self._offsets[self.subject]
        self._subject_end = self._subject_start + np.where(
            is_headed, lengths, lengths.clip(max=_OPENING_WORDS)
        )

    def _with_bare_headings(self, document: Document) -> Ints:
        """Governors for a text that marks no headings: there, a short line without a stop is one.

        That is too unsure to make a sentence bring the line, but good enough to rank by.
        """
        governors, kinds, units = self._governors, document.texts.kinds, document.units
        is_free = (governors < 0) | self.is_heading[governors]
        is_bare = (
            is_free & (document.roles == 0) & (document.breaks >= NEW_LINE) & (kinds[units.starts] == UPPER)
        )
        is_bare &= (kinds[units.ends - 1] < STOP) & (self.lengths <= _MOST_HEADING_WORDS)
        is_bare[:-1] &= (document.breaks[1:] >= NEW_LINE) & (self.lengths[1:] > self.lengths[:-1])
        is_bare[-1] = False
        nearest = np.maximum.accumulate(np.where(is_bare, np.arange(len(document)), -1))
        is_under = is_free & (nearest > governors) & (document.part_of[nearest] == document.part_of)
        self.is_heading |= is_bare
        return np.where(is_under & ~self.is_heading, nearest, governors)

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        """Of a value for each word of the vocabulary: its sum over each unit, and over its subject."""
        running = np.zeros(len(self._ids) + 1)
        np.cumsum(values.take(self._ids), out=running[1:])
        return np.diff(running[self._offsets]), running[self._subject_end] - running[self._subject_start]

    def inherited(self, values: Floats, combine: np.ufunc = np.maximum) -> Floats:
        """For each unit, the values (or rows) of the headings and labels above it, combined."""
        combined, above = np.zeros_like(values), self._governors
        for _ in range(_LEVELS):
            if not len(units := np.flatnonzero(above >= 0)):
                break
            combined[units] = combine(combined[units], values[above[units]])
            above = np.where(above >= 0, self._governors[above], -1)
        return combined

    def by_paragraph(self, values: Floats) -> Floats:
        """For each unit, the sum over its paragraph."""
        return np.add.reduceat(values, self.starts)[self.paragraph]
