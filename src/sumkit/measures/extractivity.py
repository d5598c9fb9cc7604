"""Extractive fragments (Grusky et al. 2018), and how much of a summary is new or repeated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.batch import MOST_STEPS, Batch, Column
from sumkit.measures.inputs import score_lists
from sumkit.measures.measure import COPYING, Measure, Metric
from sumkit.measures.ngrams import chain_names, name_longer, name_words
from sumkit.measures.scores import Scores, signature
from sumkit.options import check_number
from sumkit.text import WordRule

_METRICS = (
    Metric(
        "coverage", "Coverage", "The share of tokens that lie in fragments of the document.", table=COPYING
    ),
    Metric(
        "density", "Density", "The length of the fragment that the average token lies in.", False, 1, COPYING
    ),
    Metric(
        "compression", "Compression", "The document's length divided by the summary's.", False, 1, COPYING
    ),
    Metric(
        "long_fragments",
        "Long fragments",
        "The share of tokens in fragments of 8 or more.",
        table=COPYING,
        abbreviation="Long frag.",
    ),
    Metric("novel_1grams", "Novel tokens", "The share of distinct tokens that the document lacks."),
    Metric("novel_2grams", "Novel pairs", "The share of token pairs that the document lacks.", table=COPYING),
    Metric("novel_3grams", "Novel triples", "The share of token triples that the document lacks."),
    Metric("repeated_1grams", "Repeated tokens", "The share of tokens seen earlier in the summary."),
    Metric("repeated_2grams", "Repeated pairs", "The share of token pairs seen earlier in the summary."),
    Metric(
        "repeated_3grams",
        "Repeated triples",
        "The share of token triples seen earlier in the summary.",
        table=COPYING,
        abbreviation="Repeats",
    ),
)
COLUMNS = tuple(metric.column for metric in _METRICS)
_NOVEL, _REPEATED = COLUMNS.index("novel_1grams"), COLUMNS.index("repeated_1grams")


class Fragment(NamedTuple):
    """A run of tokens that a summary shares with its document. The offsets slice the two strings."""

    summary_start: int
    summary_end: int
    document_start: int
    document_end: int
    tokens: int


class ExtractivityScores(Scores):
    @cached_property
    def fragments(self) -> list[list[Fragment]]:
        """Each example's fragments, in the summary's order."""
        return self._spans_by_row(Fragment)


def extractivity(
    *,
    documents: Sequence[str],
    summaries: Sequence[str],
    words: WordRule = "unicode",
    long_fragment: int = 8,
    workers: int | None = None,
) -> ExtractivityScores:
    """Measure how much of each summary is copied from its document, and in how long runs.

    Tokens are lower-cased words and punctuation marks; `words="whitespace"` suits text that is already
    tokenized. `long_fragments` is the share of tokens in fragments of `long_fragment` tokens or more.
    """
    return score_lists(
        Extractivity(words, long_fragment).score, workers, documents=documents, summaries=summaries
    )


@dataclass(frozen=True)
class Extractivity(Measure):
    """The settings of `extractivity`, for scoring batches."""

    words: WordRule = "unicode"
    long_fragment: int = 8

    metrics = _METRICS

    def __post_init__(self) -> None:
        check_number("long_fragment", self.long_fragment, at_least=1)

    @property
    def signature(self) -> str:
        return signature("extractivity", {"words": self.words, "long_fragment": self.long_fragment})

    def score(self, batch: Batch, documents: Column, summaries: Column) -> ExtractivityScores:
        values, (rows, in_summary, in_document, lengths) = self.token_fragments(batch, documents, summaries)
        tokens, origins = batch.tokens(self.words), batch.texts.offsets
        spans = [rows]
        for column, first in ((summaries, in_summary), (documents, in_document)):
            origin = origins[column[rows]]
            spans += [tokens.starts[first] - origin, tokens.ends[first + lengths - 1] - origin]
        empty = int((tokens.offsets[summaries[:-1]] == tokens.offsets[summaries[:-1] + 1]).sum())
        columns = dict(zip(COLUMNS, values, strict=True))
        return ExtractivityScores(columns, self.signature, empty, np.stack([*spans, lengths], axis=1))

    def token_fragments(self, batch: Batch, documents: Column, summaries: Column) -> tuple[Floats, Ints]:
        """The values of COLUMNS, and four arrays with an entry for each fragment: its row, its first token
        in the summary and in the document (both index `batch.tokens()`), and its length."""
        tokens = batch.tokens(self.words)
        values, fragments, refused = _score_rows(
            tokens.ids, tokens.offsets, len(tokens.vocabulary), documents, summaries, self.long_fragment
        )
        batch.refuse(refused, "extractive fragments")
        return values, fragments.T


@kernel
def _find_fragments(summary: Ints, document: Ints, pairs: Ints, document_pairs: Ints, found: Ints) -> int:
    """Write each fragment's two starts and length to found[:, 1:]. Returns their number, or -1 to give up.

    The published scan visits every equal token of the document, and resumes at the end of each match. A match
    of one token hides nothing from that scan, so visiting only the equal bigrams gives the same fragments.
    """
    first_word = chain_names(document, len(summary))[0]
    first_pair, next_pair = chain_names(document_pairs, len(pairs))
    count = position = steps = 0
    while position < len(summary):
        start = first_word[summary[position]]
        best, resume = int(start >= 0), 0
        candidate = first_pair[pairs[position]] if position < len(pairs) else -1
        # No match can be longer than the best if the document lacks the bigram that would extend it.
        while (
            candidate >= 0 and position + best < len(summary) and first_pair[pairs[position + best - 1]] >= 0
        ):
            if candidate >= resume:
                length, most = 2, min(len(summary) - position, len(document) - candidate)
                while length < most and summary[position + length] == document[candidate + length]:
                    length += 1
                if length > best:
                    start, best = candidate, length
                resume = candidate + length
                steps += length
            candidate = next_pair[candidate]
        if steps > MOST_STEPS:
            return -1
        if best:
            found[count, 1], found[count, 2], found[count, 3] = position, start, best
            count += 1
        position += max(best, 1)
    return count


@kernel
def _novel_and_repeated(summary: Ints, document: Ints) -> tuple[float, float]:
    """The share of distinct n-grams that the document lacks, and of all n-grams that came before."""
    shared = np.zeros(len(summary) + 1, np.bool_)
    for i in range(len(document)):
        shared[document[i]] = True
    distinct = novel = 0
    for i in range(len(summary)):
        distinct += summary[i] == i + 1
        novel += (summary[i] == i + 1) & (not shared[i + 1])
    return (novel / distinct, 1 - distinct / len(summary)) if distinct else (np.nan, np.nan)


@kernel
def _score_rows(
    ids: Ints, bounds: Ints, vocabulary: int, documents: Ints, summaries: Ints, long_fragment: int
) -> tuple[Floats, Ints, int]:
    values, scratch = np.zeros((len(COLUMNS), len(documents) - 1)), np.zeros(vocabulary, np.uint32)
    fragments, total = np.empty((bounds[summaries[-1]] - bounds[summaries[0]], 4), np.int64), 0
    for row in range(len(documents) - 1):
        summary_start, document_start = bounds[summaries[row]], bounds[documents[row]]
        summary, document = name_words(
            ids[summary_start : bounds[summaries[row] + 1]],
            ids[document_start : bounds[documents[row] + 1]],
            scratch,
        )
        pairs, document_pairs = name_longer(summary, document)
        count = _find_fragments(summary, document, pairs, document_pairs, fragments[total:])
        if count < 0:
            return values, fragments[:total], row
        copied = squares = in_long = 0
        for i in range(total, total + count):
            length = fragments[i, 3]
            fragments[i, 0] = row
            fragments[i, 1] += summary_start
            fragments[i, 2] += document_start
            copied, squares = copied + length, squares + length * length
            in_long += length * (length >= long_fragment)
        total += count
        if len(summary):
            for column, amount in enumerate((copied, squares, len(document), in_long)):
                values[column, row] = amount / len(summary)
        orders = ((summary, document), (pairs, document_pairs), name_longer(pairs, document_pairs))
        for n, (in_summary, in_document) in enumerate(orders):
            values[_NOVEL + n, row], values[_REPEATED + n, row] = _novel_and_repeated(in_summary, in_document)
    return values, fragments[:total], -1
