"""A second, slower opinion on the sentences that the scorer ranks highest for a query."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sumkit.errors import InputError
from sumkit.filtering.document import BEFORE, GOVERNOR, Document
from sumkit.filtering.scorers import Ranking
from sumkit.jit import Floats, Ints

# The candidates hold this many budgets' worth of tokens, and are never fewer than a handful.
_BUDGETS_READ, _FEWEST_CANDIDATES = 2.5, 8


def reranker_name(given: Any) -> str:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    return getattr(given, "__name__", type(given).__name__)


class Reranker:
    """A model's name or folder, a sentence-transformers model, or a function of a query and texts."""

    def __init__(self, given: Any) -> None:
        self.name = reranker_name(given)
        self._score: Callable[[str, list[str]], Any]
        if isinstance(given, str | os.PathLike):
            from sumkit.models.reranker import open_reranker

            self._score = open_reranker(given).scores
        elif hasattr(given, "predict"):
            self._score = lambda query, texts: given.predict([(query, text) for text in texts])
        elif hasattr(given, "encode"):
            self._score = lambda query, texts: _cosines(np.asarray(given.encode([query, *texts])))
        elif callable(given):
            self._score = given
        else:
            raise InputError(
                f"`reranker` cannot be a {type(given).__name__}. Give a cross-encoder or an embedding model, "
                "or a function from a query and a list of texts to a score for each."
            )

    def rerank(self, document: Document, query: str, ranking: Ranking, budget: int) -> Ranking:
        order = ranking.order
        count = max(
            int(document.sizes[order].cumsum().searchsorted(_BUDGETS_READ * budget)), _FEWEST_CANDIDATES
        )
        candidates = order[:count]
        scores = self._checked(query, _in_context(document, candidates))
        best = candidates[np.argsort(-scores, kind="stable")]
        unit_scores = ranking.scores.copy()
        unit_scores[best] = np.sort(ranking.scores[candidates])[::-1]
        return replace(ranking, order=np.append(best, order[count:]), scores=unit_scores)

    def _checked(self, query: str, texts: list[str]) -> Floats:
        returned = self._score(query, texts)
        try:
            scores = np.array([float(score) for score in returned])
        except (TypeError, ValueError):
            scores = np.empty(0)
        if len(scores) != len(texts) or not np.isfinite(scores).all():
            raise InputError(
                f"`reranker` got {len(texts)} texts and returned {returned!r:.60}. "
                "It must return one finite number for each, higher for a better match."
            )
        return scores


def _cosines(vectors: Floats) -> Floats:
    """Of the first row with each of the others."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors[1:] @ vectors[0]


def _in_context(document: Document, units: Ints) -> list[str]:
    """Each unit after its heading or label, and after the sentence that it refers to."""
    starts, ends = document.units.starts, document.units.ends
    groups = np.column_stack([document.requires[units][:, [GOVERNOR, BEFORE]], units])
    return [
        " ".join(document.text[starts[unit] : ends[unit]] for unit in group if unit >= 0) for group in groups
    ]
