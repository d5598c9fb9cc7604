"""Two extractive baselines: a document's first sentences, and the greedy oracle."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from sumkit.jit import Ints, kernel
from sumkit.measures.batch import LOOKUP_STEPS, MOST_STEPS, Batch, Column
from sumkit.measures.inputs import checked, over_batches
from sumkit.measures.measure import Measure, Metric
from sumkit.measures.ngrams import count_names, name_longer, name_words
from sumkit.measures.rouge import Rouge
from sumkit.measures.scores import ScoreColumns, Scores
from sumkit.options import check_number

_KINDS = ("rouge1", "rouge2", "rougeLsum")
_ROUNDING = 1e-12  # A smaller gain is a tie.


class Extract(NamedTuple):
    """Sentences of a document in its order: their indices, and their text, one a line."""

    sentences: list[int]
    text: str


def lead(
    *, documents: Sequence[str], sentences: int = 3, language: str | None = None, workers: int | None = None
) -> list[Extract]:
    """The first sentences of each document."""
    parts = over_batches(
        lambda batch: lead_extracts(batch, batch.columns[0], sentences, language),
        checked(documents=documents),
        workers,
    )
    return list(chain.from_iterable(parts))


def oracle(
    *,
    documents: Sequence[str],
    references: Sequence[str | Sequence[str]],
    sentences: int | None = None,
    language: str | None = None,
    workers: int | None = None,
) -> list[Extract]:
    """Keep adding the sentence that most raises ROUGE-1 + ROUGE-2 F1, until none does or `sentences` are in.

    With several references, the best of the extracts made for each of them is returned.
    """
    parts = over_batches(
        lambda batch: oracle_extracts(batch, batch.columns[0], batch.columns[1], sentences, language),
        checked(documents=documents, references=references),
        workers,
    )
    return list(chain.from_iterable(parts))


@dataclass(frozen=True)
class Baselines(Measure):
    """The ROUGE that both baselines reach against each summary."""

    language: str | None = None

    metrics = tuple(
        Metric(f"{system}_{rouge.column}", f"{name} {rouge.label}", f"The F1 of {meaning}.")
        for system, name, meaning in (
            ("lead", "Lead-3", "the document's first three sentences"),
            ("oracle", "Oracle", "the sentences chosen greedily with the summary in view"),
        )
        for rouge in Rouge.metrics
        if rouge.column in _KINDS
    )

    def score(self, batch: Batch, documents: Column, summaries: Column) -> Scores:
        leads = [extract.text for extract in lead_extracts(batch, documents, language=self.language)]
        best = [extract.text for extract in oracle_extracts(batch, documents, summaries, None, self.language)]
        extracts = Batch(batch.cells(summaries), leads, best, first_row=batch.first_row)
        rouge, columns = Rouge(_KINDS, language=self.language), ScoreColumns()
        for system, column in zip(("lead", "oracle"), extracts.columns[1:], strict=True):
            scores = rouge.score(extracts, column, extracts.columns[0]).columns
            columns |= {f"{system}_{kind}": scores[kind] for kind in _KINDS}
        return Scores(columns, "")


def lead_extracts(
    batch: Batch, documents: Column, sentences: int = 3, language: str | None = None
) -> list[Extract]:
    check_number("sentences", sentences, at_least=1)
    firsts = batch.sentences(language).offsets
    counts = np.minimum(np.diff(firsts)[documents[:-1]], sentences)
    chosen = np.repeat(firsts[documents[:-1]] + counts - counts.cumsum(), counts) + np.arange(counts.sum())
    return _extracts(batch, documents, chosen, language)


def oracle_extracts(
    batch: Batch,
    documents: Column,
    references: Column,
    sentences: int | None = None,
    language: str | None = None,
) -> list[Extract]:
    check_number("sentences", sentences, at_least=1)
    words, firsts = batch.words(), batch.sentences(language).offsets
    cuts = batch.sentence_words(language=language)
    arrays = words.ids, words.offsets, len(words.vocabulary), cuts, firsts, documents, references
    chosen, refused = _choose(*arrays, sentences or len(cuts))
    batch.refuse(refused, "the oracle", "Limit its number of sentences.")
    return _extracts(batch, documents, chosen.nonzero()[0], language)


def _extracts(batch: Batch, documents: Column, chosen: Ints, language: str | None) -> list[Extract]:
    """Group sentences, given by their ascending indices in the batch, by document."""
    spans, joined = batch.sentences(language), batch.texts.joined
    bounds = zip(spans.starts[chosen].tolist(), spans.ends[chosen].tolist(), strict=True)
    lines = [joined[start:end] for start, end in bounds]
    lines = [" ".join(line.split()) if "\n" in line else line for line in lines]
    origins, indices = spans.offsets[documents], chosen.tolist()
    cuts = chosen.searchsorted(origins).tolist()
    return [
        Extract([index - origin for index in indices[start:end]], "\n".join(lines[start:end]))
        for origin, start, end in zip(origins.tolist(), cuts, cuts[1:], strict=False)
    ]


@kernel
def _take(names: Ints, start: int, end: int, unmatched: Ints, keep: bool) -> int:
    """How many of the reference's still unmatched n-grams names[start:end] would match."""
    hits = 0
    for i in range(start, end):
        name = names[np.uint64(i)]
        if name:
            hits += unmatched[name] > 0
            unmatched[name] -= 1
    if not keep:
        for i in range(start, end):
            if names[np.uint64(i)]:
                unmatched[names[np.uint64(i)]] += 1
    return hits


@kernel
def _greedy(reference: Ints, document: Ints, cuts: Ints, most: int) -> tuple[Ints, float]:
    """A flag for each chosen sentence, and their score, or -1 to give up. Bigrams match within sentences."""
    reference_pairs, pairs = name_longer(reference, document)
    unmatched = count_names(reference, len(reference))
    unmatched_pairs = count_names(reference_pairs, len(reference))
    chosen = np.zeros(len(cuts) - 1, np.uint8)
    # A sentence's matches only fall as others are taken, so its last count bounds the next.
    gains = np.full((len(chosen), 2), len(reference), np.int32)
    score, hits, pair_hits, length, steps = 0.0, 0, 0, 0, 0
    for _ in range(most):
        best = -1
        for sentence in range(len(chosen)):
            start, end = cuts[sentence] - cuts[0], cuts[sentence + 1] - cuts[0]
            total = length + end - start + len(reference)
            steps += LOOKUP_STEPS
            for recount in (False, True):
                if recount:
                    gains[sentence, 0] = _take(document, start, end, unmatched, False)
                    gains[sentence, 1] = _take(pairs, start, end - 1, unmatched_pairs, False)
                    steps += LOOKUP_STEPS * (end - start)
                value = 2 * (hits + gains[sentence, 0]) / total
                value += 2 * (pair_hits + gains[sentence, 1]) / max(total - 2, 1)
                if chosen[sentence] or not value > score + _ROUNDING:
                    break
                if recount:
                    best, score = sentence, value
        if best < 0:
            break
        if steps > MOST_STEPS:
            return chosen, -1.0
        start, end = cuts[best] - cuts[0], cuts[best + 1] - cuts[0]
        chosen[best] = True
        hits += _take(document, start, end, unmatched, True)
        pair_hits += _take(pairs, start, end - 1, unmatched_pairs, True)
        length += end - start
    return chosen, score


@kernel
def _choose(
    ids: Ints,
    bounds: Ints,
    vocabulary: int,
    cuts: Ints,
    firsts: Ints,
    documents: Ints,
    references: Ints,
    most: int,
) -> tuple[Ints, int]:
    chosen, scratch = np.zeros(len(cuts), np.uint8), np.zeros(vocabulary, np.uint32)
    for row in range(len(documents) - 1):
        first, best = firsts[documents[row]], 0.0
        local = cuts[first : firsts[documents[row] + 1] + 1]
        for text in range(references[row], references[row + 1]):
            reference, document = name_words(
                ids[bounds[text] : bounds[text + 1]], ids[local[0] : local[-1]], scratch
            )
            flags, score = _greedy(reference, document, local, most)
            if score < 0:
                return chosen, row
            if score > best:
                best = score
                for sentence in range(len(flags)):
                    chosen[first + sentence] = flags[sentence]
    return chosen, -1
