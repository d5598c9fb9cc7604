"""From a document and a scorer to the selection that fits a budget."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sumkit.filtering.cutting import cut_long_block, cut_sentences
from sumkit.filtering.document import Document
from sumkit.filtering.knapsack import KnapsackPacker
from sumkit.filtering.packing import KeptText, Packer
from sumkit.filtering.passages import split_by_passage
from sumkit.filtering.pins import pinned_units
from sumkit.filtering.reranking import Reranker
from sumkit.filtering.scorers import Lead, Ranking, Scorer
from sumkit.filtering.selection import Passage, Sentence
from sumkit.jit import Bools, Floats, Ints
from sumkit.text.tokens import TokenCounter

_USUAL_BUDGET = 512  # tokens, for a caller that counts in something else


class Choice:
    """A packed text, with what it was chosen from. That is listed only if someone asks."""

    def __init__(
        self,
        packed: KeptText,
        document: Document,
        scores: Floats,
        gap: str | None,
        bearing: Bools | None = None,
    ) -> None:
        self.packed, self.relevant = packed, None if bearing is None else bool(bearing.any())
        self._units, self._scores, self._gap = document.units, scores, gap
        # A parsed document is many times the size of its text, so it is held only to split it by passage.
        self._document = document if document.passages else None
        self._is_label = ~document.is_content & document.is_content.any()

    def sentences(self) -> list[Sentence]:
        """Without the "[name]" lines, which are ours."""
        document = self._document
        titles = set(document.parts[:-1].tolist()) if document and document.has_titles else ()
        return [sentence for unit, sentence in enumerate(self._each_unit) if unit not in titles]

    def passages(self) -> list[Passage]:
        if self._document is None:
            return []
        is_whole = self.packed.text == self._document.text
        return split_by_passage(self._document, self._each_unit, self._gap, is_whole)

    @cached_property
    def _each_unit(self) -> list[Sentence]:
        kept = np.zeros(len(self._units), np.bool_)
        kept[self.packed.units] = True
        columns = (self._units.starts, self._units.ends, self._scores, kept, self._is_label)
        return [Sentence(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


@dataclass(frozen=True)
class Chooser:
    scorer: Scorer
    counter: TokenCounter
    gap: str | None = None
    keep: Sequence[re.Pattern[str]] = ()
    knapsack: bool = False
    reranker: Reranker | None = None
    only_relevant: bool = False

    def choose(self, document: Document, budget: int, query: str | None = None) -> Choice:
        """Whole sentences if they can use the budget; failing that, pieces of those that are too large.

        Nothing is kept without its labels, so a budget too small for those gives an empty text.
        """
        if self.knapsack:  # It takes each sentence on its own merits.
            document = document.without_neighbours()
        if not document.is_content.any():  # nothing but headings
            document = replace(document, roles=document.roles * 0)
        choice = self._attempt(document, budget, query)
        if self.only_relevant and (choice.relevant is False or (choice.relevant and choice.packed.units)):
            return choice
        if choice.packed.tokens < budget / 2 and (pieces := self._cut(document, budget, budget)):
            choice = self._attempt(pieces, budget, query)
        # Labels may leave too little room for any whole sentence.
        if not choice.packed.units and (pieces := self._cut(document, budget, budget // 2)):
            choice = self._attempt(pieces, budget, query)
        if not choice.packed.units and (statements := cut_long_block(document, budget)):
            choice = Chooser(Lead(), self.counter, self.gap)._attempt(statements, budget, None)
        return choice

    def rank(
        self, document: Document, query: str | None, pinned: Ints, budget: int = _USUAL_BUDGET
    ) -> Ranking:
        """The budget decides how far down the scorer's ranking a reranker reads."""
        ranking = self.scorer.rank(document, query, pinned)
        if self.reranker and query and len(ranking.order):
            return self.reranker.rerank(document, query, ranking, budget)
        return ranking

    def _attempt(self, document: Document, budget: int, query: str | None) -> Choice:
        pinned = pinned_units(self.keep, document)
        ranking = self.rank(document, query, pinned, budget)
        if not len(ranking.order):  # a text without a single word
            ranking = replace(Lead().rank(document, None, pinned), bearing=ranking.bearing)
        if self.only_relevant and ranking.bearing is not None:
            ranking = replace(ranking, order=ranking.order[ranking.bearing[ranking.order]])
        packer = (KnapsackPacker if self.knapsack else Packer)(document, self.counter, self.gap)
        return Choice(
            packer.pack(ranking, pinned, budget), document, ranking.scores, self.gap, ranking.bearing
        )

    def _cut(self, document: Document, budget: int, largest: int) -> Document | None:
        return cut_sentences(document, self.counter, pinned_units(self.keep, document), budget, largest)
