"""Continuity and salience (Ge et al. 2023): runs of source sentences that a summary copies in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.batch import MOST_STEPS, Batch, Column
from sumkit.measures.inputs import score_lists
from sumkit.measures.ngrams import clipped_overlap, name_longer, name_words
from sumkit.measures.scores import Scores, signature
from sumkit.text import WordRule


class ContinuousSpan(NamedTuple):
    """Summary sentences that follow consecutive document sentences. The offsets slice the two strings."""

    summary_start: int
    summary_end: int
    document_start: int
    document_end: int
    summary_sentences: int
    document_sentences: int


class ContinuityScores(Scores):
    @cached_property
    def spans(self) -> list[list[ContinuousSpan]]:
        """Each example's continuous spans, in the summary's order."""
        return self._spans_by_row(ContinuousSpan)


def continuity(
    *,
    documents: Sequence[str],
    summaries: Sequence[str],
    references: Sequence[str | Sequence[str]] | None = None,
    threshold: float = 0.6,
    stem: bool = True,
    words: WordRule = "unicode",
    language: str | None = None,
    workers: int | None = None,
) -> ContinuityScores:
    """Measure the share of each summary's sentences that copy a run of the document's sentences.

    A sentence copies the one it is most like, if their ROUGE-2 F1 is above `threshold`. With `references`,
    `salience` tells how much of the reference such runs bring for their length. It is 0 for a summary with
    no span, where `span_salience` is null.
    """
    given = {} if references is None else {"references": references}
    measure = Continuity(threshold, stem, words, language)
    return score_lists(measure.score, workers, documents=documents, summaries=summaries, **given)


@dataclass(frozen=True)
class Continuity:
    """The settings of `continuity`, for scoring batches."""

    threshold: float = 0.6
    stem: bool = True
    words: WordRule = "unicode"
    language: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.threshold < 1:
            raise InputError(
                f"threshold is a ROUGE-2 F1 from 0 to below 1, such as 0.6, not {self.threshold}."
            )

    @property
    def signature(self) -> str:
        settings = {"threshold": self.threshold, "stem": self.stem, "words": self.words}
        return signature("continuity", settings | {"language": self.language or "any"})

    def score(
        self, batch: Batch, documents: Column, summaries: Column, references: Column | None = None
    ) -> ContinuityScores:
        words, sentences = batch.words(self.words, self.stem), batch.sentences(self.language)
        cuts, vocabulary = batch.sentence_words(self.words, self.stem, self.language), len(words.vocabulary)
        spans, refused = _find_spans(
            words.ids, vocabulary, cuts, sentences.offsets, documents, summaries, float(self.threshold)
        )
        batch.refuse(refused, "continuity")
        rows, first, last, source_first, source_last = spans.T
        own, count = summaries[:-1], len(summaries) - 1
        in_spans = np.bincount(rows, last + 1 - first, count)
        columns: dict[str, Floats] = {"continuity": in_spans / np.maximum(np.diff(sentences.offsets)[own], 1)}
        if references is not None:
            salience, refused = _salience(words.ids, words.offsets, vocabulary, cuts, spans, references)
            batch.refuse(refused, "salience")
            span_counts = np.bincount(rows, minlength=count)
            columns["salience"] = np.bincount(rows, salience, count) / np.maximum(span_counts, 1)
            columns["span_salience"] = np.where(span_counts, columns["salience"], np.nan)

        fields = [rows]
        for column, start, end in ((summaries, first, last), (documents, source_first, source_last)):
            origin = batch.texts.offsets[column[rows]]
            fields += [sentences.starts[start] - origin, sentences.ends[end] - origin]
        evidence = np.stack([*fields, last + 1 - first, source_last + 1 - source_first], axis=1)
        empty = int((words.offsets[own] == words.offsets[own + 1]).sum())
        return ContinuityScores(columns, self.signature, empty, evidence)


@kernel
def _postings(bigrams: Ints, cuts: Ints, names: int) -> tuple[Ints, Ints]:
    """For each bigram name, a linked list of (sentence, count in it, next entry). Entry 0 ends a list."""
    heads, entries = np.zeros(names + 1, np.int32), np.empty((len(bigrams) + 1, 3), np.int32)
    entries[0, 0], size = -1, 1
    for sentence in range(len(cuts) - 1):
        for i in range(cuts[sentence] - cuts[0], cuts[sentence + 1] - cuts[0] - 1):
            name = bigrams[np.uint64(i)]
            if name:
                if entries[heads[name], 0] != sentence:
                    entries[size, 0], entries[size, 1], entries[size, 2] = sentence, 0, heads[name]
                    heads[name] = size
                    size += 1
                entries[heads[name], 1] += 1
    return heads, entries


@kernel
def _sources(
    summary: Ints, cuts: Ints, document: Ints, source_cuts: Ints, threshold: float
) -> tuple[Ints, bool]:
    """The document sentence that each summary sentence copies, or -1; and whether the search gave up.

    Only sentences that share a bigram with it are visited.
    """
    heads, entries = _postings(document, source_cuts, len(summary))
    sources, counts = np.full(len(cuts) - 1, -1, np.int32), np.zeros(len(summary) + 1, np.int32)
    hits, visited = np.zeros(len(source_cuts), np.int32), np.empty(len(source_cuts), np.int32)
    steps = 0
    for sentence in range(len(cuts) - 1):
        start, end = cuts[sentence] - cuts[0], cuts[sentence + 1] - cuts[0] - 1
        for i in range(start, end):
            counts[summary[i]] += 1
        seen = 0
        for i in range(start, end):
            count, entry = counts[summary[i]], heads[summary[i]]
            counts[summary[i]] = 0
            while count and entry:
                source = visited[seen] = entries[entry, 0]
                seen += hits[source] == 0
                hits[source] += min(count, entries[entry, 1])
                entry = entries[entry, 2]
                steps += 4
        best = threshold
        for source in visited[:seen]:
            f1 = 2 * hits[source] / (end - start + source_cuts[source + 1] - source_cuts[source] - 1)
            if f1 > best or (f1 == best and source > sources[sentence] >= 0):
                best, sources[sentence] = f1, source
            hits[source] = 0
        if steps > MOST_STEPS:
            return sources, True
    return sources, False


@kernel
def _find_spans(
    ids: Ints, vocabulary: int, cuts: Ints, owned: Ints, documents: Ints, summaries: Ints, threshold: float
) -> tuple[Ints, int]:
    """Each span's row, and its first and last sentence in the summary and in the document."""
    spans, count = np.empty((owned[summaries[-1]] - owned[summaries[0]], 5), np.int64), 0
    scratch = np.zeros(vocabulary, np.uint32)
    for row in range(len(documents) - 1):
        origin, source_origin = owned[summaries[row]], owned[documents[row]]
        own = cuts[origin : owned[summaries[row] + 1] + 1]
        other = cuts[source_origin : owned[documents[row] + 1] + 1]
        if len(own) < 3:  # a span takes two sentences
            continue
        summary, document = name_words(ids[own[0] : own[-1]], ids[other[0] : other[-1]], scratch)
        summary, document = name_longer(summary, document)
        sources, gave_up = _sources(summary, own, document, other, threshold)
        if gave_up:
            return spans[:count], row
        first = 0
        for last in range(len(sources)):
            if last + 1 < len(sources) and sources[last] >= 0 and 0 <= sources[last + 1] - sources[last] <= 1:
                continue
            if sources[last] != sources[first]:
                spans[count, 0], spans[count, 1], spans[count, 2] = row, origin + first, origin + last
                spans[count, 3], spans[count, 4] = (
                    source_origin + sources[first],
                    source_origin + sources[last],
                )
                count += 1
            first = last + 1
    return spans[:count], -1


@kernel
def _salience(
    ids: Ints, bounds: Ints, vocabulary: int, cuts: Ints, spans: Ints, references: Ints
) -> tuple[Floats, int]:
    """For each span, 100 × ROUGE-2 F1 of its source sentences against the best reference, per word it has."""
    salience, scratch = np.zeros(len(spans)), np.zeros(vocabulary, np.uint32)
    steps = 0
    for span in range(len(spans)):
        row = spans[span, 0]
        steps *= row == spans[span - 1, 0]
        source = ids[cuts[spans[span, 3]] : cuts[spans[span, 4] + 1]]
        length = cuts[spans[span, 2] + 1] - cuts[spans[span, 1]]
        for text in range(references[row], references[row + 1]):
            copied, reference = name_words(source, ids[bounds[text] : bounds[text + 1]], scratch)
            copied, reference = name_longer(copied, reference)
            f1 = 2 * clipped_overlap(copied, reference) / (len(copied) + len(reference))
            salience[span] = max(salience[span], 100 * f1 / length)
            steps += 4 * (len(copied) + len(reference))
        if steps > MOST_STEPS:
            return salience, row
    return salience, -1
