"""Scores that come with the data, such as people's ratings, as a measure."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.datasets.columns import plain_name, texts
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.predictions import is_file, split_file_and_column
from sumkit.jit import Floats
from sumkit.measures.batch import Batch
from sumkit.measures.measure import Measure, Metric, as_measures, custom_metric
from sumkit.measures.scores import Scores

_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("", "na", "n/a", "<na>"), math.nan)


@dataclass(frozen=True)
class GivenScores(Measure):
    """Its one input is the system's values, which the job reads from the rows."""

    name: str
    is_rating: bool

    @property
    def inputs(self) -> tuple[str, ...]:  # type: ignore[override]
        return (f"scores:{self.name}",)

    @property
    def metrics(self) -> tuple[Metric, ...]:  # type: ignore[override]
        metric = custom_metric(self.name, "Scores that came with the data.")
        return (metric._replace(higher_is_better=self.is_rating),)

    def score(self, batch: Batch, values: Floats) -> Scores:
        return Scores({self.name: values}, "")


def added_measures(options: EvaluateOptions) -> tuple[tuple[Measure, ...], dict[str, Any]]:
    """The user's measures, and by name the source of each one that is a column of scores."""
    given = options.measures
    pairs = list(given.items()) if isinstance(given, Mapping) else list(map(_named, _items(given)))
    names = [name for name, _ in pairs]
    ratings = [_named(item) for item in _items(options.ratings)]
    pairs += [(name, source) for name, source in ratings if name not in names]
    measures: list[Measure] = []
    sources = {}
    for name, item in pairs:
        if isinstance(item, Measure) or callable(item):
            measures += as_measures({name: item})
        else:
            measures.append(GivenScores(str(name), name in rating_names(options)))
            sources[str(name)] = item
    return tuple(measures), sources


def rating_names(options: EvaluateOptions) -> list[str]:
    return list(dict.fromkeys(_named(item)[0] for item in _items(options.ratings)))


def _items(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


def _named(item: Any) -> tuple[str, Any]:
    """A function goes by its name, and a source is "[NAME=]COLUMN"."""
    if not isinstance(item, str):
        return getattr(item, "__name__", "measure"), item
    name, _, source = item.partition("=")
    return (name.strip(), source) if source else (item.replace("{system}", "").strip("_-.: "), item)


def source_for(system: str, name: str, source: Any, systems: Mapping[str, Any], dataset: Dataset) -> Any:
    """Where one system's scores are: a column, FILE:COLUMN, or values in any form that summaries take."""
    if isinstance(source, Mapping) and set(source) <= set(systems):
        return _as_text(source.get(system))
    if isinstance(source, str):
        if "{system}" in source:
            return source.replace("{system}", system)
        summaries = systems[system]
        if isinstance(summaries, str | os.PathLike):
            path = split_file_and_column(os.fspath(summaries))[0]
            in_data = plain_name(source) in map(plain_name, dataset.column_names)
            if is_file(path) and not in_data and not is_file(split_file_and_column(source)[0]):
                return f"{path}:{source}"
    if len(systems) > 1:
        raise InputError(
            f"Each system needs its own scores for {name!r}. Put {{system}} in the column's name, as in "
            f"{{system}}_{name}, or give `system_column` if each row holds one system's summary."
        )
    return _as_text(source)


def _as_text(values: Any) -> Any:
    """Numbers are paired with the rows by the readers of summaries, which take text."""
    if isinstance(values, Mapping):
        return {key: None if value is None else str(value) for key, value in values.items()}
    is_list = isinstance(values, list | tuple | np.ndarray)
    return [None if value is None else str(value) for value in values] if is_list else values


def read_scores(rows: pa.RecordBatch, column: str | None, start: int) -> Floats:
    """An empty cell, or a system without a column, gives NaN."""
    values = np.full(rows.num_rows, np.nan)
    for row, cell in enumerate(texts(rows, column) if column else ()):
        try:
            values[row] = _WORDS[word] if (word := cell.strip().lower()) in _WORDS else float(cell)
        except ValueError:
            values[row] = math.inf
        if math.isinf(values[row]):
            raise InputError(
                f"Row {start + row + 1:,} has {cell[:60]!r} as {column}. Give a number such as 4.5, or none."
            )
    return values
