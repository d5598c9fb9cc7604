"""Labelled documents for training, and the statistics of their terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sumkit.filtering.coverage.statistics import TermStatistics, keys_of
from sumkit.filtering.coverage.terms import Terms, find_terms, terms_shared_with
from sumkit.filtering.document import Document
from sumkit.filtering.reading import parse_document
from sumkit.jit import Bools, Floats, Ints
from sumkit.text.hashing import intern

# Rarer terms say little, and could give away a name that only one document holds.
FEWEST_DOCUMENTS = 3
_MOST_TERMS = 250_000
_LIFT_PRIOR, _CUE_PRIOR = 1.0, 15.0


@dataclass(frozen=True)
class Example:
    """A document, which of its terms its summary holds, and how close each sentence is to the summary."""

    text: str
    language: str | None
    hashes: Ints
    in_summary: Bools
    expected: Floats  # the share of this document's words, or bigrams, that its summary holds
    cues: Floats
    quality: Floats  # 1 for the document's average sentence
    weight: float = 1.0
    # Other forms of the same text, such as an excerpt. They train the trees, but not the statistics.
    variants: tuple[Example, ...] = ()

    def read(self) -> tuple[Document, Terms]:
        """Reading again is quick, and holding every document's arrays would take gigabytes."""
        document = parse_document(self.text, self.language)
        return document, find_terms(document)


def label(text: str, summary: str, language: str | None = None) -> Example:
    document = parse_document(text, language)
    terms = find_terms(document)
    # Summaries of meetings name the speakers, which does not make "I am the project manager" worth keeping.
    speakers = "\n".join(sorted(set(document.speakers.values())))
    in_summary = terms_shared_with(terms, summary) & ~terms_shared_with(terms, speakers)
    is_bigram = np.arange(len(in_summary)) >= terms.word_count
    rates = np.bincount(is_bigram, in_summary, 2) / np.maximum(np.bincount(is_bigram, minlength=2), 1)

    units = terms.owners
    hits = np.bincount(units, (in_summary * np.where(is_bigram, 1, 0.15))[terms.members], len(document))
    lengths = np.diff(document.word_offsets)
    precision = hits / (lengths + 5)
    quality = precision / ((precision * lengths).sum() / max(lengths.sum(), 1) or 1)
    counts = np.maximum(np.bincount(terms.members, minlength=len(in_summary)), 1)
    cues = np.bincount(terms.members, np.minimum(quality, 6)[units] - 1, len(in_summary)) / counts
    expected = rates[is_bigram.astype(np.int64)]
    halves = [values.astype(np.float16) for values in (expected, cues, quality)]
    return Example(text, language, terms.hashes, in_summary, halves[0], halves[1], halves[2])


class Tally:
    """Sums over the documents that hold each term, from which the statistics of any subset follow."""

    def __init__(self, examples: Sequence[Example], shares: Floats) -> None:
        hashes = np.concatenate([example.hashes for example in examples])
        ids, firsts = intern(hashes)
        counts = np.bincount(ids)
        frequent = np.argsort(-counts, kind="stable")[: min(_MOST_TERMS, (counts >= FEWEST_DOCUMENTS).sum())]
        keys = keys_of(hashes[firsts[frequent]])
        self._keys = np.sort(keys)
        rows = np.full(len(counts), -1, np.int32)
        rows[frequent[keys.argsort()]] = np.arange(len(frequent))
        listed = rows[ids] >= 0
        self._rows, self._shares = rows[ids[listed]], shares
        sizes = [len(example.hashes) for example in examples]
        self._owners = np.repeat(np.arange(len(examples), dtype=np.int32), sizes)[listed]
        self._columns = [
            np.concatenate([getattr(example, name) for example in examples])[listed]
            for name in ("in_summary", "expected", "cues")
        ]

    def statistics(self, included: Bools) -> TermStatistics:
        entries = included[self._owners]
        rows, size = self._rows[entries], len(self._keys)
        counts = np.bincount(rows, minlength=size)
        share = np.bincount(rows, self._shares[self._owners[entries]], size) / (
            self._shares[included].sum() or 1
        )
        hits, expected, cues = (np.bincount(rows, column[entries], size) for column in self._columns)
        values = np.column_stack(
            [
                np.log1p(200 * share) / np.log1p(200),
                np.log((hits + _LIFT_PRIOR) / (expected + _LIFT_PRIOR)),
                cues / (counts + _CUE_PRIOR),
            ]
        )
        known = counts >= FEWEST_DOCUMENTS
        return TermStatistics(self._keys[known], values[known].astype(np.float16))
