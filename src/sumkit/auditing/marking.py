"""An audit's examples as marked text, each within a size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sumkit.auditing.examples import AuditExample
from sumkit.checking.screening import missing_in_batch
from sumkit.jit import Bools, Ints
from sumkit.measures.batch import Batch
from sumkit.measures.extractivity import Extractivity
from sumkit.reports.folds import Stretch, folded
from sumkit.reports.highlight import Highlight

MOST_MARKS = 100
_OPENING_CHARACTERS = 300  # of a marked place are in view. The rest of a long one may fold.
_FOLDED_CHARACTERS = 16_000  # in the folds of one text
MarkedTexts = dict[str, list[Stretch]]


def marked_pair(example: AuditExample, language: str | None, most_bytes: int) -> MarkedTexts:
    """A document and its summary. Both sides of every marked fragment are in view."""
    batch = Batch([example.document], [example.summary])
    fragments = Extractivity().score(batch, *batch.columns).fragments[0]
    longest = sorted((run for run in fragments if run.tokens > 1), key=lambda run: -run.tokens)
    missing = _missing(example, language)

    def texts(count: int) -> MarkedTexts:
        runs = list(enumerate(longest[:count]))
        in_summary = [Highlight(*run[:2], "copied", f"f{i}") for i, run in runs] + missing[:count]
        in_document = [Highlight(*run[2:4], "copied", f"f{i}") for i, run in runs]
        return {
            "document": _fold(example.document, in_document, in_document, count),
            "summary": _fold(example.summary, in_summary, in_summary, count),
        }

    return _fitted(texts, most_bytes)


def marked_twins(examples: Sequence[AuditExample], language: str | None, most_bytes: int) -> dict[str, Any]:
    """Two documents with what they share marked and where they differ in view, and how alike they are.

    That is the Jaccard similarity of their triples of tokens, which the audit estimates to find them.
    """
    batch = Batch(*([example.document] for example in examples))
    tokens = batch.tokens()
    ids = np.split(tokens.ids, tokens.offsets[1:2])
    triples = [_triples(side, len(tokens.vocabulary)) for side in ids]
    is_same = np.array_equal(ids[0], ids[1])

    def side(index: int) -> MarkedTexts:
        example, spans = examples[index], tokens.local(batch.texts, index)
        is_shared = np.convolve(np.isin(triples[index], triples[1 - index]), [True] * 3)[2:] | is_same
        shared, different = (
            [Highlight(spans[first][0], spans[last][1], "shared") for first, last in _runs(flags)]
            for flags in (is_shared, ~is_shared)
        )
        missing = _missing(example, language)
        return _fitted(
            lambda count: {
                "document": _fold(example.document, shared, different[:count], count),
                "summary": _fold(example.summary, missing[:count], missing[:count], count),
            },
            most_bytes,
        )

    similarity = len(np.intersect1d(triples[0], triples[1])) / len(np.union1d(triples[0], triples[1]))
    return {"sides": [side(0), side(1)], "is_same": is_same, "similarity": similarity}


def _triples(ids: Ints, kinds: int) -> Ints:
    """A number for each token and the two before it."""
    padded = np.append([kinds, kinds], ids).astype(np.int64)
    return (padded[:-2] * (kinds + 1) + padded[1:-1]) * (kinds + 1) + padded[2:]


def _runs(flags: Bools) -> list[list[int]]:
    """The first and last index of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return (edges.reshape(-1, 2) - [0, 1]).tolist()


def _missing(example: AuditExample, language: str | None) -> list[Highlight]:
    batch = Batch([example.document], [example.summary])
    found = missing_in_batch(batch, batch.columns[0], batch.columns[1:], language)
    return [
        Highlight(*item[:2], "fault", note="The document lacks this") for *_, items in found for item in items
    ]


def _fold(text: str, marks: list[Highlight], shown: list[Highlight], count: int) -> list[Stretch]:
    openings = [(mark.start, min(mark.end, mark.start + _OPENING_CHARACTERS)) for mark in shown]
    return folded(text, marks, openings, _FOLDED_CHARACTERS * count // MOST_MARKS)


def _fitted(texts: Callable[[int], MarkedTexts], most_bytes: int) -> MarkedTexts:
    """The texts with as many marks, and as much in their folds, as the size allows."""
    count = MOST_MARKS
    while True:
        found = texts(count)
        size = sum(len(stretch.html.encode()) for text in found.values() for stretch in text)
        if size <= most_bytes or not count:
            return found
        count //= 2
