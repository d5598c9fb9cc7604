"""ROUGE-1, 2, L and Lsum (Lin 2004), with the arithmetic of Google's rouge-score."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.measures.batch import MOST_STEPS, Batch, Column, first_words
from sumkit.measures.inputs import checked, score_lists
from sumkit.measures.lcs import lcs_length, union_lcs_hits
from sumkit.measures.measure import QUALITY, Measure, Metric
from sumkit.measures.ngrams import clipped_overlap, name_longer, name_words
from sumkit.measures.scores import Scores, signature
from sumkit.text import WordRule, Words
from sumkit.text.characters import NEWLINE
from sumkit.text.sentences import sentence_openings

_DESCRIPTIONS = {
    "rouge1": ("ROUGE-1", "F1 of the words shared with the reference."),
    "rouge2": ("ROUGE-2", "F1 of the word pairs shared with the reference."),
    "rougeL": ("ROUGE-L", "F1 of the longest common subsequence of the two whole texts."),
    "rougeLsum": ("ROUGE-Lsum", "The same, sentence by sentence. Many papers call this ROUGE-L."),
}
KINDS = tuple(_DESCRIPTIONS)
_FOREIGN_LETTER = re.compile(r"[^\W\d_a-zA-Z]")
SentenceRule = Literal["auto", "lines"]


def rouge(
    *,
    predictions: Sequence[str],
    references: Sequence[str | Sequence[str]],
    kinds: str | Sequence[str] = KINDS,
    stem: bool = True,
    words: WordRule = "unicode",
    sentences: SentenceRule = "auto",
    language: str | None = None,
    workers: int | None = None,
) -> Scores:
    """Score each prediction against its reference, or against the best of a list of references.

    Each of `kinds` gives three columns: F1 under its name, `_precision` and `_recall`.
    `words="rouge-score", sentences="lines"` reproduces the rouge-score package on any input.
    """
    measure = _measure((kinds,) if isinstance(kinds, str) else tuple(kinds), stem, words, sentences, language)
    if words == "rouge-score":
        predictions, references = checked(predictions=predictions, references=references)
        texts = Batch(predictions, references).strings
        if lost := count_foreign(texts):
            logging.getLogger("sumkit").warning(lost_letters_note(lost, len(texts)))
    return score_lists(measure.score, workers, predictions=predictions, references=references)


def count_foreign(texts: Iterable[str]) -> int:
    """How many have letters that rouge-score drops."""
    return sum(not text.isascii() and bool(_FOREIGN_LETTER.search(text)) for text in texts)


def lost_letters_note(lost: int, texts: int) -> str:
    return (
        f"{lost:,} of {texts:,} texts lost letters, since rouge-score's rule keeps only a–z and 0–9. "
        "The default rule for words keeps every script."
    )


@dataclass(frozen=True)
class Rouge(Measure):
    """The settings of `rouge`, for scoring batches."""

    kinds: tuple[str, ...] = KINDS
    stem: bool = True
    words: WordRule = "unicode"
    sentences: SentenceRule = "auto"
    language: str | None = None

    inputs = ("summaries", "references")
    metrics = tuple(Metric(kind, *texts, True, 2, QUALITY, True) for kind, texts in _DESCRIPTIONS.items())

    def __post_init__(self) -> None:
        if not self.kinds or not set(self.kinds) <= set(KINDS):
            raise InputError(f"kinds={list(self.kinds)} is not known. Choose from: {', '.join(KINDS)}.")
        if self.sentences not in ("auto", "lines"):
            raise InputError(f"sentences={self.sentences!r} is not known. Choose from: auto, lines.")

    @cached_property
    def signature(self) -> str:
        settings = {"stem": self.stem, "words": self.words, "sentences": self.sentences}
        return signature("rouge", settings | {"language": self.language or "any"})

    @cached_property
    def _wanted(self) -> Bools:
        return np.array([kind in self.kinds for kind in KINDS])

    @cached_property
    def _names(self) -> list[str]:
        return [kind + part for kind in KINDS if kind in self.kinds for part in ("", "_precision", "_recall")]

    def score(self, batch: Batch, predictions: Column, references: Column) -> Scores:
        if self.words == "rouge-score" and self.sentences == "lines":
            batch = batch.verbatim()
        words = batch.words(self.words, self.stem)
        cuts = words.offsets
        if "rougeLsum" in self.kinds:
            key = ("rougeLsum", self.words, self.sentences, self.language)
            cuts = batch.once(key, lambda: self._sentence_cuts(batch, words))
        values, empty, refused = _score_rows(
            words.ids, words.offsets, len(words.vocabulary), cuts, predictions, references, self._wanted
        )
        batch.refuse(refused, "ROUGE-L", "Ask for rouge1 and rouge2 alone, or score it in parts.")
        return Scores(dict(zip(self._names, values, strict=True)), self.signature, empty)

    def _sentence_cuts(self, batch: Batch, words: Words) -> Ints:
        """Where sentences begin, in words: at line breaks, and in a text that has none, at its stops."""
        texts = batch.texts
        lines, starts, ends = _lines(texts.chars, texts.kinds, texts.offsets)
        if self.sentences == "auto" and len(starts):
            openings = sentence_openings(texts, starts, ends, self.language)
            openings[lines] = True
            lines = openings.nonzero()[0]
        return first_words(words.starts, lines)


_measure = lru_cache(Rouge)


@kernel
def _lines(chars: Ints, kinds: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """The start of each line that is not blank, and the starts and ends of the texts that have only one."""
    lines = np.empty(len(chars) // 2 + len(bounds), np.int64)
    starts, ends = np.empty(len(bounds), np.int64), np.empty(len(bounds), np.int64)
    count = unbroken = 0
    for text in range(len(bounds) - 1):
        position, end, before = np.uint64(bounds[text]), np.uint64(bounds[text + 1]), count
        while position < end:
            if kinds[position] > NEWLINE:
                lines[count] = position
                count += 1
                while position < end and chars[position] != ord("\n"):
                    position += np.uint64(1)
            position += np.uint64(1)
        if count == before + 1:
            starts[unbroken], ends[unbroken] = bounds[text], end
            unbroken += 1
    return lines[:count], starts[:unbroken], ends[:unbroken]


@kernel
def _text_cuts(cuts: Ints, start: int, end: int) -> Ints:
    """The cuts of the text whose words are start:end, counted from its first word."""
    first = last = np.searchsorted(cuts, start)
    while cuts[last] < end:
        last += 1
    local = np.empty(last + 1 - first, np.int64)
    for i in range(len(local)):
        local[i] = cuts[first + i] - start
    return local


@kernel
def _score_rows(
    ids: Ints, bounds: Ints, vocabulary: int, cuts: Ints, predictions: Ints, references: Ints, wanted: Bools
) -> tuple[Floats, int, int]:
    """F1, precision and recall of each wanted kind; the empty predictions; and a refused row or -1."""
    lines = 0
    for kind in range(len(wanted)):
        lines += 3 * wanted[kind]
    values, scratch = np.zeros((lines, len(predictions) - 1)), np.zeros(vocabulary, np.uint32)
    empty = 0
    for row in range(len(predictions) - 1):
        start, end = bounds[predictions[row]], bounds[predictions[row] + 1]
        empty += start == end
        for text in range(references[row], references[row + 1]):
            reference, prediction = name_words(ids[bounds[text] : bounds[text + 1]], ids[start:end], scratch)
            # The subsequence search takes 64 of the reference's words in a step.
            if (wanted[2] or wanted[3]) and len(reference) // 64 * len(prediction) > MOST_STEPS:
                return values, empty, row
            line = 0
            for kind in range(len(wanted)):
                if not wanted[kind]:
                    continue
                if kind == 0:
                    hits = clipped_overlap(reference, prediction)
                elif kind == 1:
                    hits = clipped_overlap(*name_longer(reference, prediction))
                elif kind == 2:
                    hits = lcs_length(reference, prediction)
                else:
                    local = _text_cuts(cuts, bounds[text], bounds[text + 1])
                    if (len(local) - 1) * len(prediction) > MOST_STEPS:
                        return values, empty, row
                    hits = union_lcs_hits(reference, local, prediction, _text_cuts(cuts, start, end))
                if hits:
                    precision = hits / (len(prediction) - (kind == 1))
                    recall = hits / (len(reference) - (kind == 1))
                    f1 = 2 * precision * recall / (precision + recall)
                    if f1 > values[line, row]:
                        values[line, row] = f1
                        values[line + 1, row], values[line + 2, row] = precision, recall
                line += 3
    return values, empty, -1
