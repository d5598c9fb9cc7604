"""A document as a sequence of units, each of which may require others."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sumkit.filtering.outline import CONTEXT
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text import Spans, Texts, Words
from sumkit.text.characters import MARK, NEWLINE, UNSPACED
from sumkit.text.sentences import spans_opening_at

# The columns of `Document.requires`: the heading, label or header above, and the units on either side.
GOVERNOR, BEFORE, AFTER = range(3)
# What parts a unit from the one before it.
SAME_LINE, NEW_LINE, NEW_PARAGRAPH = range(3)

BETWEEN_PASSAGES = "\n\n"

# In characters: a piece of a cut sentence, and how far past its length one may go to reach a space.
LONGEST_PIECE = 160
_LONGEST_WORD = 40


class PassageSpan(NamedTuple):
    """One of several texts that are read as one document, and where it stands there."""

    name: Any  # its key in a dict, or its index in a list
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Document:
    """Units are sentences and blocks. Together they cover every character that is not blank."""

    texts: Texts
    words: Words  # stemmed
    units: Spans
    roles: Ints
    requires: Ints  # units × 3, with -1 for none
    emphasis: Floats  # a factor on each unit's worth, from what its format knows
    parts: Ints  # the first unit of each source, when several share a budget, then the number of units
    speakers: Mapping[int, str] = field(default_factory=dict)  # names, by where their label starts
    headings: Mapping[int, str] = field(default_factory=dict)  # likewise, without their markup
    passages: tuple[PassageSpan, ...] = ()
    has_titles: bool = False  # each part opens with a line of ours, "[name]"

    def __len__(self) -> int:
        return len(self.units)

    @property
    def text(self) -> str:
        return self.texts.joined

    def speaker_of(self, unit: int) -> str | None:
        """Who said or wrote the unit: the name alone, without time, colon or address."""
        return self._nearest(self.speakers, unit)

    def heading_of(self, unit: int) -> str | None:
        """The words of the innermost heading over the unit. A heading gives its own."""
        return self._nearest(self.headings, unit)

    def _nearest(self, labels: Mapping[int, str], unit: int) -> str | None:
        seen = set()
        while labels and unit >= 0 and unit not in seen:
            if label := labels.get(int(self.units.starts[unit])):
                return label
            seen.add(unit)
            unit = self.requires[unit, GOVERNOR]
        return None

    @cached_property
    def word_offsets(self) -> Ints:
        return self.words.grouped_by(self.units)

    @cached_property
    def part_of(self) -> Ints:
        return np.repeat(np.arange(len(self.parts) - 1), np.diff(self.parts))

    @cached_property
    def breaks(self) -> Ints:
        return _breaks(self.texts.kinds, self.units.starts, self.units.ends)

    @cached_property
    def is_content(self) -> Bools:
        return self.roles & CONTEXT == 0

    @cached_property
    def is_quoted(self) -> Bools:
        """Whether each unit stands behind quote marks, as an earlier email does in a reply."""
        governors = self.requires[:, GOVERNOR]
        return (governors >= 0) & (self.texts.chars[self.units.starts[governors]] == ord(">"))

    @cached_property
    def sizes(self) -> Ints:
        """A rough token count for each unit, the same for every tokenizer."""
        return _sizes(self.texts.kinds, self.units.starts, self.units.ends)

    def cut(self, piece_lengths: Ints, from_start: Bools | None = None) -> Document:
        """Cut each unit with a length above 0 into pieces of about that many characters, between words.

        Of the units marked `from_start`, a piece requires the one before, so that none loses its "not".
        """
        openings = np.zeros(len(self.text), np.bool_)
        _mark_pieces(self.texts.kinds, self.units.starts, self.units.ends, piece_lengths, openings)
        return self.split_at(openings, np.zeros(len(self), np.bool_) if from_start is None else from_start)

    def split_at(self, openings: Bools, from_start: Bools) -> Document:
        """The document whose units open at the marked characters, which include all present openings."""
        pieces = spans_opening_at(self.texts, openings)
        firsts = pieces.grouped_by(self.units)
        counts = np.diff(firsts)
        origins = np.repeat(np.arange(len(self)), counts)
        # What required a unit now requires all of it, or its first piece if the pieces are independent.
        targets = np.where(from_start, firsts[1:] - 1, firsts[:-1])
        requires = np.where(self.requires >= 0, targets[self.requires], -1)
        is_scattered = (counts > 1) & ~from_start
        requires[is_scattered, BEFORE:] = -1
        requires[is_scattered[self.requires[:, BEFORE]], BEFORE] = -1
        requires = requires[origins]
        continues = np.flatnonzero(from_start[origins[1:]] & (origins[1:] == origins[:-1]))
        requires[continues + 1, BEFORE], requires[continues, AFTER] = continues, -1
        return replace(
            self,
            units=pieces,
            roles=self.roles[origins],
            requires=requires,
            emphasis=self.emphasis[origins],
            parts=firsts[self.parts],
        )

    def without_neighbours(self) -> Document:
        """The document in which a unit requires only what governs it, and a brace its closer."""
        stays = (np.arange(3) == GOVERNOR) | ~self.is_content[self.requires]
        return replace(self, requires=np.where(stays, self.requires, -1))


@kernel
def _breaks(kinds: Ints, starts: Ints, ends: Ints) -> Ints:
    breaks = np.zeros(len(starts), np.int64)
    for unit in range(len(starts)):
        count = 0 if unit else NEW_PARAGRAPH
        for i in range(ends[unit - 1] if unit else 0, starts[unit]):
            count += kinds[i] == NEWLINE
        breaks[unit] = min(count, NEW_PARAGRAPH)
    return breaks


@kernel
def _sizes(kinds: Ints, starts: Ints, ends: Ints) -> Ints:
    sizes = np.empty(len(starts), np.int64)
    for unit in range(len(starts)):
        tenths = 10  # one token, then 0.6 for a blank, 0.8 for a sign or ideograph, and 0.1 for a letter
        for i in range(starts[unit], ends[unit]):
            tenths += 6 if kinds[i] <= NEWLINE else 8 if kinds[i] >= UNSPACED else 1
        sizes[unit] = tenths // 10
    return sizes


@kernel
def _mark_pieces(kinds: Ints, starts: Ints, ends: Ints, lengths: Ints, openings: Bools) -> None:
    for unit in range(len(starts)):
        last = starts[unit]
        openings[last] = True
        for i in range(last + 1, ends[unit] if lengths[unit] else 0):
            if NEWLINE < kinds[i] != MARK and i - last >= lengths[unit]:
                unspaced = kinds[i] == UNSPACED and kinds[i - 1] >= UNSPACED
                unspaced &= last + 2 * lengths[unit] < ends[unit]  # the end is as good as a space
                # Thai has spaces between phrases, and one within reach is a better place than mid-word.
                for ahead in range(i, min(last + 2 * lengths[unit] + 1, ends[unit]) if unspaced else 0):
                    unspaced &= kinds[ahead] > NEWLINE
                if kinds[i - 1] <= NEWLINE or unspaced or i - last >= lengths[unit] + _LONGEST_WORD:
                    openings[i], last = True, i


@kernel
def missing_for(requires: Ints, kept: Bools, unit: int, found: Ints, limit: int) -> int:
    """Write `unit` and what it still requires to `found`. Gives how many, or -1 past `limit`."""
    found[0], kept[unit] = unit, True
    count, done = 1, 0
    while done < count <= limit:
        for column in range(3):
            other = requires[found[done], column]
            if other >= 0 and not kept[other]:
                found[count], kept[other] = other, True
                count += 1
        done += 1
    for i in range(count):
        kept[found[i]] = False
    return count if count <= limit else -1
