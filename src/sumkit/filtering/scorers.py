"""What a scorer is, and the baselines that any filter should beat."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from sumkit.filtering.document import Document
from sumkit.jit import Bools, Floats, Ints


@dataclass(frozen=True)
class Ranking:
    """The units worth keeping, best first, and a score for every unit."""

    order: Ints
    scores: Floats
    enough: float = 1.0  # once this share of the budget is spent, a unit that does not fit ends the choice
    per_token: bool = True  # a score is the worth of each of the unit's tokens, not of the whole unit
    bearing: Bools | None = None  # the units that bear on the query, if the scorer can tell


@runtime_checkable
class Scorer(Protocol):
    """Subclass this to rank sentences in your own way, and give an instance to `Filter`."""

    follows_query: bool = False
    selector: str = "greedy"  # its usual one
    holds_the_gil: bool = True  # false for a network, which spreads its work over the cores itself
    fills_window: bool = False  # a baseline that is defined by a model's whole window
    thins_what_fits: bool = False  # it drops sentences even from a text that is within the budget

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        """Rank the units, given that the `pinned` ones are kept whatever their rank."""

    def read_ahead(self, documents: Sequence[Document]) -> None:
        """Sees a batch before it is ranked, for a scorer that is faster on many documents at once."""
        return

    def for_extracts(self) -> Scorer:
        """The scorer to use when the kept text is itself the summary."""
        return self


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


class Lead(Scorer):
    """The opening: truncation at the end of a sentence."""

    fills_window = True

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        return _by_cost(document, _depths(document)[0], enough=0)


class HeadTail(Scorer):
    """The opening and the ending, in equal parts."""

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        return _by_cost(document, np.minimum(*_depths(document)), enough=0)


@dataclass(frozen=True)
class Random(Scorer):
    """Sentences in a random order. The draw depends on the seed and the text alone, not on the batch."""

    seed: int = 0

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        return _by_cost(document, _random_values(document, self.seed), enough=1)


@dataclass(frozen=True)
class RandomHalf(Scorer):
    """PureText's baseline: each sentence is dropped on the toss of a coin, and the rest is truncated."""

    fills_window = thins_what_fits = True

    seed: int = 0

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        lead = Lead().rank(document, query, pinned)
        survives = _random_values(document, self.seed) < 0.5
        return Ranking(lead.order[survives[lead.order]], lead.scores * survives, enough=0)


def _random_values(document: Document, seed: int) -> Floats:
    return np.random.default_rng([seed, zlib.crc32(document.text.encode())]).random(len(document))
