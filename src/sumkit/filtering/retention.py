"""Retention: how much of a reference summary the kept text still holds, as stemmed ROUGE-2 recall."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sumkit.filtering.coverage.cover import rank_by_coverage
from sumkit.filtering.coverage.terms import find_terms, terms_shared_with
from sumkit.filtering.document import Document
from sumkit.filtering.scorers import Ranking, Scorer
from sumkit.jit import Floats, Ints
from sumkit.measures.rouge import rouge


def retention(*, kept: Sequence[str], references: Sequence[str]) -> Floats:
    return rouge(predictions=kept, references=references, kinds="rouge2").rows["rouge2_recall"].to_numpy()


@dataclass(frozen=True)
class Oracle(Scorer):
    """A scorer that has seen the summary: about the most that any filter could retain."""

    summary: str

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        terms = find_terms(document)
        weights = terms_shared_with(terms, self.summary).astype(np.float64)
        weights[: terms.word_count] *= 0.01
        return rank_by_coverage(document, terms, weights, np.ones(len(document)), pinned, 0.05, 0.0)
