"""From a document and a scorer to the selection that fits a budget."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sumkit.filtering.cutting import cut_long_block, cut_sentences
from sumkit.filtering.document import Document
from sumkit.filtering.knapsack import KnapsackPacker
from sumkit.filtering.packing import KeptText, Packer
from sumkit.filtering.pins import pinned_units
from sumkit.filtering.scorers import Lead, Scorer
from sumkit.filtering.selection import Sentence
from sumkit.jit import Floats
from sumkit.text import Spans
from sumkit.text.tokens import TokenCounter


@dataclass(frozen=True)
class Choice:
    """A packed text, with the units and scores that it was chosen from."""

    packed: KeptText
    units: Spans
    scores: Floats

    def sentences(self) -> list[Sentence]:
        kept = np.zeros(len(self.units), np.bool_)
        kept[self.packed.units] = True
        columns = (self.units.starts, self.units.ends, self.scores, kept)
        return [Sentence(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


@dataclass(frozen=True)
class Chooser:
    scorer: Scorer
    counter: TokenCounter
    gap: str | None = None
    keep: Sequence[re.Pattern[str]] = ()
    knapsack: bool = False

    def choose(self, document: Document, budget: int, query: str | None = None) -> Choice:
        """Whole sentences if they can use the budget; failing that, pieces of those that are too large.

        Nothing is kept without its labels, so a budget too small for those gives an empty text.
        """
        if self.knapsack:  # It takes each sentence on its own merits.
            document = document.without_neighbours()
        if not document.is_content.any():  # nothing but headings
            document = replace(document, roles=document.roles * 0)
        choice = self._attempt(document, budget, query)
        if choice.packed.tokens < budget / 2 and (pieces := self._cut(document, budget, budget)):
            choice = self._attempt(pieces, budget, query)
        # Labels may leave too little room for any whole sentence.
        if not choice.packed.units and (pieces := self._cut(document, budget, budget // 2)):
            choice = self._attempt(pieces, budget, query)
        if not choice.packed.units and (statements := cut_long_block(document, budget)):
            choice = Chooser(Lead(), self.counter, self.gap)._attempt(statements, budget, None)
        return choice

    def _attempt(self, document: Document, budget: int, query: str | None) -> Choice:
        pinned = pinned_units(self.keep, document)
        ranking = self.scorer.rank(document, query, pinned)
        if not len(ranking.order):  # a text without a single word
            ranking = Lead().rank(document, None, pinned)
        packer = (KnapsackPacker if self.knapsack else Packer)(document, self.counter, self.gap)
        return Choice(packer.pack(ranking, pinned, budget), document.units, ranking.scores)

    def _cut(self, document: Document, budget: int, largest: int) -> Document | None:
        return cut_sentences(document, self.counter, pinned_units(self.keep, document), budget, largest)
