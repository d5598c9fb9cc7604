"""How much a model's window cuts off. This counts subword tokens, which is slow, so it reads chosen rows."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.auditing.content import locate_content
from sumkit.auditing.survey import Survey
from sumkit.datasets.columns import Columns
from sumkit.errors import InputError, ModelError
from sumkit.jit import Bools, Floats
from sumkit.jobs.runner import Runner
from sumkit.measures.batch import Batch
from sumkit.text.tokens import TokenCounter, token_counter

WINDOW_TOKENS = 1024
Texts = dict[int, tuple[str, str]]


@dataclass(frozen=True)
class Window:
    tokens: int
    counter: TokenCounter

    @classmethod
    def of(cls, tokens: int, tokenizer: Any) -> "Window":
        if tokens < 1:
            raise InputError(f"The window is a number of tokens, 1 or more, not {tokens}.")
        try:
            return cls(tokens, token_counter(tokenizer))
        except ModelError as error:
            hint = " To count words instead, give --tokenizer words." if tokenizer is None else ""
            raise ModelError(f"{error}{hint}") from error

    def __str__(self) -> str:
        return f"{self.tokens:,} " + (
            "words" if self.counter.name == "words" else f"tokens of {self.counter.name}"
        )

    def cut(self, text: str) -> int:
        """How many characters the window holds: all if the text fits, else right to a word or so."""
        if self.counter.count_within(text, self.tokens) is not None:
            return len(text)
        position, left, rate = 0, self.tokens, 1.0
        while True:
            end = position + max(30, int(0.8 * left * rate))
            end = max(end, text.find(" ", end, end + 40))  # Pieces that part at a space add up.
            count = self.counter(text[position:end])
            if count >= left or end >= len(text):
                return min(position + (end - position) * left // max(count, 1), len(text) - 1)
            position, left, rate = end, left - count, (end - position) / max(count, 1)


@dataclass(frozen=True)
class _RevisitJob:
    columns: Columns
    window: Window
    measured: Bools = field(repr=False)
    shown: Bools = field(repr=False)

    def build(self) -> Callable[[pa.RecordBatch, int], tuple[Floats, Texts]]:
        return self._revisit

    def _revisit(self, rows: pa.RecordBatch, start: int) -> tuple[Floats, Texts]:
        own = slice(start, start + rows.num_rows)
        shown = np.flatnonzero(self.shown[own])
        texts = dict(
            zip((start + shown).tolist(), zip(*self._texts(rows.take(shown)), strict=True), strict=True)
        )
        documents, summaries = self._texts(rows.filter(self.measured[own]))
        if not documents:
            return np.empty((2, 0)), texts
        cuts = np.array(list(map(self.window.cut, documents)))
        over = cuts < list(map(len, documents))
        batch = Batch(documents, summaries)
        losses = locate_content(batch, batch.columns[0], batch.columns[1], cuts)[2]
        return np.array([over, np.where(over, losses, 0)]), texts

    def _texts(self, rows: pa.RecordBatch) -> tuple[list[str], list[str]]:
        return self.columns.documents(rows), self.columns.summaries(rows)


def revisit(survey: Survey, window: Window, measured: Bools, shown: Bools, workers: int | None) -> Texts:
    """Read the data again: add the window's measures for the `measured` rows, and fetch the `shown` ones."""
    parts = []
    texts: Texts = {}
    for source, start, end in zip(survey.sources, survey.bounds, survey.bounds[1:], strict=False):
        job = _RevisitJob(source.columns, window, measured[start:end], shown[start:end])
        for _, _, (values, found) in Runner(workers).map(job, source.dataset, "Counting tokens"):
            parts.append(values)
            texts |= {start + row: pair for row, pair in found.items()}
    for name, values in zip(("over_window", "truncation_loss"), np.concatenate(parts, axis=1), strict=True):
        survey.values[name] = np.full(len(survey), np.nan)
        survey.values[name][measured] = values
    return texts


def measure_window(survey: Survey, tokens: int, tokenizer: Any, workers: int | None) -> None:
    """Add the window's measures for every row."""
    window, every = Window.of(tokens, tokenizer), np.ones(len(survey), bool)
    logging.getLogger("sumkit").info("The window is %s.", window)
    revisit(survey, window, every, ~every, workers)
