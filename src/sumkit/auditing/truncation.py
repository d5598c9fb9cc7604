"""A second pass, which holds chosen rows against a model's window and fetches the texts of others."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sumkit.auditing.options import SurveyOptions
from sumkit.auditing.survey import Survey
from sumkit.datasets.columns import Columns
from sumkit.errors import ModelError
from sumkit.jit import Bools
from sumkit.jobs.runner import Runner
from sumkit.measures.batch import Batch
from sumkit.measures.position import TokenLimit
from sumkit.measures.scores import ScoreColumns, join_columns
from sumkit.text.tokens import token_counter

WINDOW_METRICS = tuple(metric.column for metric in TokenLimit.metrics)
TextsByRow = dict[int, tuple[str, str]]


def token_limit(options: SurveyOptions) -> TokenLimit:
    try:
        return TokenLimit(options.window, token_counter(options.tokenizer))
    except ModelError as error:
        hint = ' To count words instead, give `tokenizer="words"`.' if options.tokenizer is None else ""
        raise ModelError(f"{error}{hint}") from error


@dataclass(frozen=True)
class _TruncationJob:
    columns: Columns
    limit: TokenLimit
    measured: Bools

    def build(self) -> Callable[[pa.RecordBatch, int], ScoreColumns]:
        return self._measure

    def _measure(self, rows: pa.RecordBatch, start: int) -> ScoreColumns:
        if not len(rows := rows.filter(self.measured[start : start + rows.num_rows])):
            return dict.fromkeys(WINDOW_METRICS, np.empty(0))
        batch = Batch(self.columns.documents(rows), self.columns.summaries(rows))
        return self.limit.score(batch, *batch.columns).columns


def measure_truncation(
    survey: Survey, limit: TokenLimit, measured: Bools, shown: Bools, workers: int | None
) -> TextsByRow:
    """Add the window's measures for the `measured` rows to the survey, and fetch the `shown` ones."""
    parts = []
    texts: TextsByRow = {}
    for source, first in zip(survey.sources, survey.bounds, strict=False):
        job = _TruncationJob(source.columns, limit, measured[first:])
        for rows, start, values in Runner(workers).map(job, source.dataset, "Counting tokens"):
            parts.append(values)
            chosen = np.flatnonzero(shown[first + start :][: rows.num_rows])
            pairs = zip(
                source.columns.documents(rows := rows.take(chosen)),
                source.columns.summaries(rows),
                strict=True,
            )
            texts.update(zip((first + start + chosen).tolist(), pairs, strict=True))
    for name, column in join_columns(parts).items():
        survey.values[name] = np.full(len(survey), np.nan)
        survey.values[name][measured] = column
    return texts


def measure_every_row(survey: Survey, options: SurveyOptions) -> TokenLimit:
    limit, every = token_limit(options), np.ones(len(survey), bool)
    logging.getLogger("sumkit").info("The window is %s.", limit)
    measure_truncation(survey, limit, every, ~every, options.workers)
    return limit
