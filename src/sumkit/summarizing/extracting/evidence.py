"""A document's sentences as a summary would use them: tidied, ranked, and each with those that it needs."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from sumkit.filtering.choosing import Chooser
from sumkit.filtering.document import BEFORE, SAME_LINE, Document
from sumkit.filtering.outline import CONTEXT, WHOLE
from sumkit.filtering.pins import pinned_units
from sumkit.jit import Bools, Ints
from sumkit.summarizing.extracting.sections import section_factors, spread_over_sections
from sumkit.summarizing.extracting.suitability import UNSUITABLE, can_open, suitability
from sumkit.summarizing.extracting.tidying import CONNECTIVE, opens_with_pronoun, tidy
from sumkit.text import Texts, split_words

_ITEM_MARKER = re.compile(r"(?:[-*+•]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})[.)])\s+")
# The best of a document's first sentences is taken, unless it ranks below this share of them all.
_OPENING_SENTENCES, _PLAUSIBLE_SHARE = 3, 0.25
# A sentence is the main point if it scores this many times as high as any other.
_OUTRANKS = 2.0


def find_items(document: Document) -> Bools:
    """Which units open an item of a list."""
    is_item = document.breaks != SAME_LINE
    starts = document.units.starts[is_item].tolist()
    is_item[is_item] = [bool(_ITEM_MARKER.match(document.text, start)) for start in starts]
    return is_item


class Evidence:
    """Lists and arrays here have an entry for each unit of the document.

    verbatim: only blanks are changed, for a user who asked for the document's own sentences.
    for_model: an instruction-tuned model reads it, and can use a table or a fragment as well as a sentence.
    """

    def __init__(
        self, document: Document, chooser: Chooser, query: str | None, *, verbatim: bool, for_model: bool
    ) -> None:
        spans = document.units.local(document.texts, 0)
        self.written = [document.text[start:end] for start, end in spans]
        self.speakers = [document.speaker_of(unit) for unit in range(len(spans))]
        self._clear_quoting_speakers(document)
        self.is_heading = np.array([start in document.headings for start, _ in spans], np.bool_)
        self.is_block = document.roles & WHOLE > 0
        self.is_item = find_items(document)
        self.is_statement = (document.roles & CONTEXT == 0) & ~self.is_heading
        self._is_verbatim = verbatim or for_model
        self.sentences = [self.tidied(unit, follows_its_source=False) for unit in range(len(spans))]
        words = np.diff(split_words(Texts(self.sentences)).offsets)
        self.words: list[int] = words.tolist()
        self.is_statement &= (words > 0) | self.is_block  # "Mm-hmm?" is nothing once it is tidied.

        factors = np.ones(len(spans))
        if not for_model:
            is_speech = np.array([name is not None for name in self.speakers], np.bool_)
            factors = suitability(document, self.sentences, is_speech, self.is_item) * self.is_statement
            factors *= section_factors(document, self.is_heading, factors > UNSUITABLE)
        self.is_suitable: list[bool] = (factors > UNSUITABLE).tolist()
        self.document = replace(
            document, requires=self._needs(document), emphasis=document.emphasis * factors
        )
        self._requires: list[list[int]] = self.document.requires.tolist()
        pinned = pinned_units(chooser.keep, document)
        self.pinned: list[int] = pinned.tolist()
        ranking = chooser.rank(self.document, query, pinned)
        order = ranking.order[self.is_statement[ranking.order]]
        self.order: list[int] = (
            order if query else spread_over_sections(order, ranking.scores, self.is_heading)
        ).tolist()
        self.scores = ranking.scores
        self.ignores_query = ranking.bearing is not None and not ranking.bearing.any()
        is_general = not (for_model or query) and len(document.parts) == 2
        self.main_point = self._find_main_point() if is_general else None
        if is_general and self.main_point is None:
            self._put_an_opening_first()

    def tidied(self, unit: int, *, follows_its_source: bool) -> str:
        text = self.written[unit]
        if self.is_block[unit]:
            return text
        if self._is_verbatim:
            return " ".join(text.split())
        return tidy(text, is_speech=self.speakers[unit] is not None, follows_its_source=follows_its_source)

    def is_prose(self, unit: int) -> bool:
        """Whether a model may reword it. A list's item or a row means little without its layout."""
        return bool(self.is_statement[unit] and not self.is_item[unit] and not self.is_block[unit])

    def with_needs(self, units: Iterable[int], kept: Container[int] = ()) -> set[int]:
        """The units, and all that they rest on, headings and labels included, unless already `kept`."""
        found: set[int] = set()
        waiting = list(units)
        while waiting:
            unit = waiting.pop()
            if unit >= 0 and unit not in kept and unit not in found:
                found.add(unit)
                waiting += self._requires[unit]
        return found

    def _clear_quoting_speakers(self, document: Document) -> None:
        """Who quotes a line did not write it. Only a quoted sender's own line names its writer."""
        quoting = None
        for unit in np.flatnonzero(document.is_content).tolist() if document.is_quoted.any() else ():
            if not document.is_quoted[unit]:
                quoting = self.speakers[unit]
            elif self.speakers[unit] == quoting:
                self.speakers[unit] = None

    def _find_main_point(self) -> int | None:
        """A stated conclusion that far outranks the rest, and that can be read before anything else."""
        if len(self.order) < 2 or self.scores[self.order[0]] < _OUTRANKS * self.scores[self.order[1:]].max():
            return None
        unit = self.order[0]
        needs_others = any(self.is_statement[other] for other in self.with_needs([unit]) - {unit})
        is_needed = unit + 1 < len(self._requires) and unit in self._requires[unit + 1]
        is_plain = self.is_prose(unit) and not (self.speakers[unit] or needs_others or is_needed)
        return unit if is_plain and can_open(self.sentences[unit]) else None

    def _put_an_opening_first(self) -> None:
        """A reader must first learn what the document is about, which one of its first sentences says."""
        is_prose = (unit for unit, suits in enumerate(self.is_suitable) if suits and self.is_prose(unit))
        openings = {unit for unit in islice(is_prose, _OPENING_SENTENCES) if not self.speakers[unit]}
        plausible = self.order[: int(_PLAUSIBLE_SHARE * len(self.order))]
        if (best := next((unit for unit in plausible if unit in openings), None)) is not None:
            self.order.remove(best)
            self.order.insert(1, best)

    def _needs(self, document: Document) -> Ints:
        """A sentence that leans on the one before only by a "However" stands alone once that is gone."""
        requires = document.requires.copy()
        if self._is_verbatim:
            return requires
        for unit in range(1, len(document)):
            has_connective = CONNECTIVE.match(self.written[unit])
            if has_connective or self.speakers[unit]:
                if opens_with_pronoun(self.sentences[unit]):
                    requires[unit, BEFORE] = unit - 1 - (unit > 1 and not self.is_statement[unit - 1])
                elif has_connective:
                    requires[unit, BEFORE] = -1
        return requires
