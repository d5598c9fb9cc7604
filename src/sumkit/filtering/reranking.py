"""A second, slower opinion on the sentences that the scorer ranks highest for a query."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sumkit.errors import InputError
from sumkit.filtering.document import BEFORE, GOVERNOR, NEW_PARAGRAPH, Document
from sumkit.filtering.scorers import Ranking
from sumkit.jit import Floats, Ints

# The candidates hold this share of the text, within these many budgets' worth, and at least a handful.
_SHARE_READ, _BUDGETS_READ, _FEWEST_CANDIDATES = 0.15, (1.5, 2.2), 6
_WIDER_SEARCH = 4  # times as many, if the scorer found nothing that bears on the query
# The weights of the reranker's standardized scores, beside the logarithm of the scorer's.
_SENTENCE_WEIGHT, _PARAGRAPH_WEIGHT = 1.0, 0.5


def reranker_name(given: Any) -> str:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    return getattr(given, "__name__", type(given).__name__)


class Reranker:
    """A model's name or folder, a sentence-transformers model, or a function of a query and texts."""

    def __init__(self, given: Any) -> None:
        self.name = reranker_name(given)
        self._score: Callable[[str, list[str]], Any]
        self._threshold = np.inf  # A score above it means relevant. Only a logit has such a level.
        if isinstance(given, str | os.PathLike):
            from sumkit.models.reranker import open_reranker

            model = open_reranker(given)
            self._score, self._threshold = model.scores, 0 if model.is_cross_encoder else np.inf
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
        """The reranker's favourite comes first. Both opinions order the other candidates."""
        order, is_lost = ranking.order, ranking.bearing is not None and not ranking.bearing.any()
        budgets = np.clip(_SHARE_READ * document.sizes.sum() / budget, *_BUDGETS_READ)
        tokens = budgets * budget * (_WIDER_SEARCH if is_lost else 1)
        count = max(int(document.sizes[order].cumsum().searchsorted(tokens)), _FEWEST_CANDIDATES)
        candidates = order[:count]
        opinions = self._checked(query, _in_context(document, candidates))
        standard = (opinions - opinions.mean()) / (opinions.std() or 1)
        # The sentence with the answer may not look like one, but it stands beside one that does.
        paragraphs = np.cumsum(document.breaks == NEW_PARAGRAPH)[candidates]
        best_beside = np.full(paragraphs.max() + 1, -np.inf)
        np.maximum.at(best_beside, paragraphs, standard)
        mixed = np.log(ranking.scores[candidates].clip(min=1e-30))
        mixed += _SENTENCE_WEIGHT * standard + _PARAGRAPH_WEIGHT * best_beside[paragraphs]
        mixed[opinions.argmax()] = mixed.max() + 1
        places = np.argsort(-mixed, kind="stable")

        scores, bearing = ranking.scores.copy(), ranking.bearing
        scores[candidates[places]] = np.sort(scores[candidates])[::-1]
        if bearing is not None:
            bearing = bearing.copy()
            bearing[candidates] |= opinions > self._threshold
        return replace(
            ranking, order=np.append(candidates[places], order[count:]), scores=scores, bearing=bearing
        )

    def _checked(self, query: str, texts: list[str]) -> Floats:
        returned = self._score(query, texts)
        try:
            scores = np.array([float(score) for score in returned])
        except TypeError, ValueError:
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
