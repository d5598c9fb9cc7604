"""What a scorer is, and the baselines that any filter should beat."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from sumkit.filtering.document import Document
from sumkit.jit import Floats, Ints


@dataclass(frozen=True)
class Ranking:
    """The units worth keeping, best first, and a score for every unit."""

    order: Ints
    scores: Floats
    enough: float = 1.0  # once this share of the budget is spent, a unit that does not fit ends the choice
    per_token: bool = True  # a score is the worth of each of the unit's tokens, not of the whole unit


class Scorer(Protocol):
    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        """Rank the units, given that the `pinned` ones are kept whatever their rank."""


@runtime_checkable
class SentenceClassifier(Scorer, Protocol):
    """A scorer that reads each sentence on its own, and so is faster when it sees many documents at once."""

    def read_ahead(self, documents: Sequence[Document]) -> None: ...


def _by_cost(document: Document, costs: Floats | Ints, enough: float) -> Ranking:
    order = np.argsort(costs, kind="stable")
    scores = np.empty(len(order))
    scores[order] = np.linspace(1, 0, len(order), endpoint=False)
    return Ranking(order[document.is_content[order]], scores, enough)


def _depths(document: Document) -> tuple[Ints, Ints]:
    """How far each unit's middle lies from the start and from the end of its source, in characters."""
    starts, ends, parts = document.units.starts, document.units.ends, document.parts
    sizes = np.diff(parts)
    middles = (starts + ends) // 2
    return middles - np.repeat(starts[parts[:-1]], sizes), np.repeat(ends[parts[1:] - 1], sizes) - middles


class Lead:
    """The opening: truncation at the end of a sentence."""

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        return _by_cost(document, _depths(document)[0], enough=0)


class HeadTail:
    """The opening and the ending, in equal parts."""

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        return _by_cost(document, np.minimum(*_depths(document)), enough=0)


@dataclass(frozen=True)
class Random:
    """Sentences by lot. The draw depends on the seed and the text alone, not on the batch."""

    seed: int = 0

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        return _by_cost(document, _lots(document, self.seed), enough=1)


@dataclass(frozen=True)
class RandomHalf:
    """PureText's baseline: each sentence is dropped on the toss of a coin, and the rest is truncated."""

    seed: int = 0

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        lead = Lead().rank(document, query, pinned)
        survives = _lots(document, self.seed) < 0.5
        return Ranking(lead.order[survives[lead.order]], lead.scores * survives, enough=0)


def _lots(document: Document, seed: int) -> Floats:
    return np.random.default_rng([seed, zlib.crc32(document.text.encode())]).random(len(document))
