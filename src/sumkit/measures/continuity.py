"""Continuity and salience (Ge et al. 2023): runs of source sentences that a summary copies in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.batch import LOOKUP_STEPS, MOST_STEPS, Batch, Column
from sumkit.measures.inputs import score_lists
from sumkit.measures.measure import COPYING, Measure, Metric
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
    measure = Continuity(threshold, stem, words, language)
    if references is None:
        return score_lists(measure.score, workers, documents=documents, summaries=summaries)

    def score(batch: Batch, *columns: Column) -> ContinuityScores:
        scores = measure.score(batch, *columns[:2])
        scores.columns |= Salience(measure).score(batch, *columns).columns
        return scores

    return score_lists(score, workers, documents=documents, summaries=summaries, references=references)


@dataclass(frozen=True)
class Continuity(Measure):
    """The settings of `continuity`, for scoring batches."""

    threshold: float = 0.6
    stem: bool = True
    words: WordRule = "unicode"
    language: str | None = None

    metrics = (
        Metric(
            "continuity",
            "Continuity",
            "The share of sentences that copy a run of the document's sentences.",
            table=COPYING,
        ),
    )

    def __post_init__(self) -> None:
        if not 0 <= self.threshold < 1:
            raise InputError(
                f"threshold is a ROUGE-2 F1 from 0 to below 1, such as 0.6, not {self.threshold}."
            )

    @property
    def signature(self) -> str:
        settings = {"threshold": self.threshold, "stem": self.stem, "words": self.words}
        return signature("continuity", settings | {"language": self.language or "any"})

    def find_spans(self, batch: Batch, documents: Column, summaries: Column) -> Ints:
        """Each span's row, and its first and last sentence in the summary and in the document."""
        words, sentences = batch.words(self.words, self.stem), batch.sentences(self.language)
        cuts = batch.sentence_words(self.words, self.stem, self.language)
        arrays = words.ids, len(words.vocabulary), cuts, sentences.offsets, documents, summaries
        spans, refused = batch.once(
            (self, documents[0], summaries[0]), lambda: _find_spans(*arrays, float(self.threshold))
        )
        batch.refuse(refused, "continuity")
        return spans

    def score(self, batch: Batch, documents: Column, summaries: Column) -> ContinuityScores:
        words, sentences = batch.words(self.words, self.stem), batch.sentences(self.language)
        rows, first, last, source_first, source_last = self.find_spans(batch, documents, summaries).T
        texts = summaries[:-1]
        in_spans = np.bincount(rows, last + 1 - first, len(texts))
        columns: dict[str, Floats] = {
            "continuity": in_spans / np.maximum(np.diff(sentences.offsets)[texts], 1)
        }
        fields = [rows]
        for column, start, end in ((summaries, first, last), (documents, source_first, source_last)):
            origin = batch.texts.offsets[column[rows]]
            fields += [sentences.starts[start] - origin, sentences.ends[end] - origin]
        evidence = np.stack([*fields, last + 1 - first, source_last + 1 - source_first], axis=1)
        empty = int((words.offsets[texts] == words.offsets[texts + 1]).sum())
        return ContinuityScores(columns, self.signature, empty, evidence)


@dataclass(frozen=True)
class Salience(Measure):
    """How much of the reference the spans of `continuity` bring, for their length."""

    continuity: Continuity

    inputs = ("documents", "summaries", "references")
    metrics = (
        Metric(
            "salience",
            "Salience",
            "ROUGE-2 of such runs against the reference, per word; 0 if there is none.",
            False,
            3,
            COPYING,
        ),
        Metric(
            "span_salience",
            "Span sal.",
            "Salience, over only the summaries that have such a run.",
            False,
            3,
            COPYING,
        ),
    )

    def score(self, batch: Batch, documents: Column, summaries: Column, references: Column) -> Scores:
        settings, spans = self.continuity, self.continuity.find_spans(batch, documents, summaries)
        words = batch.words(settings.words, settings.stem)
        cuts = batch.sentence_words(settings.words, settings.stem, settings.language)
        values, refused = _salience(words.ids, words.offsets, len(words.vocabulary), cuts, spans, references)
        batch.refuse(refused, "salience")
        counts = np.bincount(spans[:, 0], minlength=len(summaries) - 1)
        means = np.bincount(spans[:, 0], values, len(counts)) / np.maximum(counts, 1)
        return Scores({"salience": means, "span_salience": np.where(counts, means, np.nan)}, "")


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
                steps += LOOKUP_STEPS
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
    ids: Ints, vocabulary: int, cuts: Ints, firsts: Ints, documents: Ints, summaries: Ints, threshold: float
) -> tuple[Ints, int]:
    spans, count = np.empty((firsts[summaries[-1]] - firsts[summaries[0]], 5), np.int64), 0
    scratch = np.zeros(vocabulary, np.uint32)
    for row in range(len(documents) - 1):
        origin, source_origin = firsts[summaries[row]], firsts[documents[row]]
        summary_cuts = cuts[origin : firsts[summaries[row] + 1] + 1]
        source_cuts = cuts[source_origin : firsts[documents[row] + 1] + 1]
        if len(summary_cuts) < 3:  # a span takes two sentences
            continue
        summary, document = name_words(
            ids[summary_cuts[0] : summary_cuts[-1]], ids[source_cuts[0] : source_cuts[-1]], scratch
        )
        summary, document = name_longer(summary, document)
        sources, gave_up = _sources(summary, summary_cuts, document, source_cuts, threshold)
        if gave_up:
            return spans[:count], row
        first = 0
        for last in range(len(sources)):
            if last + 1 < len(sources) and sources[last] >= 0 and 0 <= sources[last + 1] - sources[last] <= 1:
                continue
            if sources[last] != sources[first]:
                spans[count, 0], spans[count, 1], spans[count, 2] = row, origin + first, origin + last
                spans[count, 3] = source_origin + sources[first]
                spans[count, 4] = source_origin + sources[last]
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
            steps += LOOKUP_STEPS * (len(copied) + len(reference))
        if steps > MOST_STEPS:
            return salience, row
    return salience, -1
