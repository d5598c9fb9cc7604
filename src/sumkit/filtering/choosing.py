"""From a document and a scorer to the selection that fits a budget."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sumkit.filtering.document import GOVERNOR, Document
from sumkit.filtering.knapsack import KnapsackPacker
from sumkit.filtering.outline import CONTEXT
from sumkit.filtering.packing import Packed, Packer
from sumkit.filtering.scorers import Lead, Scorer
from sumkit.filtering.selection import Sentence
from sumkit.jit import Floats, Ints
from sumkit.text import Spans
from sumkit.text.tokens import TokenCounter


@dataclass(frozen=True)
class Choice:
    """A packed text, with the units and scores that it was chosen from."""

    packed: Packed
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
        """Whole sentences if they can use the budget; failing that, pieces of those that are too large."""
        if self.knapsack:  # It takes each sentence on its own merits.
            document = document.without_neighbours()
        choice = self._attempt(document, budget, query)
        if choice.packed.tokens < budget / 2 and (pieces := self._cut(document, budget, budget)):
            choice = self._attempt(pieces, budget, query)
        if choice.packed.units:
            return choice
        # Labels leave too little room for any sentence, or all of the text is one block.
        for whole in (document, document.without_structure()):
            choice = self._attempt(self._cut(whole, budget, budget // 2) or whole, budget, query)
            if choice.packed.units:
                break
        return choice

    def _attempt(self, document: Document, budget: int, query: str | None) -> Choice:
        pinned = self._pinned(document)
        ranking = self.scorer.rank(document, query, pinned)
        if not len(ranking.order):  # a text without a single word
            ranking = Lead().rank(document, None, pinned)
        packer = (KnapsackPacker if self.knapsack else Packer)(document, self.counter, self.gap)
        return Choice(packer.pack(ranking, pinned, budget), document.units, ranking.scores)

    def _cut(self, document: Document, budget: int, largest: int) -> Document | None:
        """The document with sentences of over `largest` tokens in pieces, or None if it has none."""
        starts, ends = document.units.starts, document.units.ends
        open_to_cut = (document.roles == 0) & (ends - starts > largest // 4)
        open_to_cut[self._pinned(document)] = False
        units = open_to_cut.nonzero()[0]
        counts = np.zeros(len(document), np.int64)
        for batch in np.array_split(units, len(units) // 1000 + 1):
            counts[batch] = self.counter.count_many([document.text[starts[u] : ends[u]] for u in batch])
        too_large = counts > largest
        if not too_large.any():
            return None
        lengths = (ends - starts) * budget // (4 * np.maximum(counts, 1))
        return document.cut(np.clip(lengths, 1, 160) * too_large)

    def _pinned(self, document: Document) -> Ints:
        """The units that a `keep` pattern matches, read alone or after their speaker's label."""
        if not self.keep:
            return np.empty(0, np.int64)
        spans = document.units.local(document.texts, 0)
        texts = [document.text[start:end] for start, end in spans]
        pinned = []
        for unit, (text, governor) in enumerate(
            zip(texts, document.requires[:, GOVERNOR].tolist(), strict=True)
        ):
            readings = {text, " ".join(text.split())}
            if governor >= 0 and document.roles[governor] == CONTEXT:
                readings.add(f"{texts[governor]} {text}")
            if any(pattern.search(reading) for pattern in self.keep for reading in readings):
                pinned.append(unit)
        return np.array(pinned, np.int64)
