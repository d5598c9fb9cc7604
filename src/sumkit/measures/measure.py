"""What a measure is. `evaluate`, `audit`, `clean` and `split` run any of them, a batch of rows at a time."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Bools
from sumkit.measures.batch import Batch, Column
from sumkit.measures.scores import ScoreColumns, Scores, signature
from sumkit.reports.tables import number

# Takes a batch and, for each system, the columns that the measure reads. Gives each system's values.
BatchScorer = Callable[[Batch, list[list[Column]]], list[ScoreColumns]]
SystemScorer = Callable[[Batch, list[dict[str, Any]], dict[str, Bools]], list[ScoreColumns]]
QUALITY, COPYING, CUSTOM = "Quality", "Copying", "Your measures"
_PARAMETERS = {"document": "documents", "summary": "summaries", "references": "references"}


class Metric(NamedTuple):
    """One column of a measure, and how it is printed. A share runs from 0 to 1, and is printed ×100."""

    column: str
    label: str
    meaning: str
    share: bool = True
    decimals: int = 1
    table: str = ""  # The table of `evaluate` that prints it. Each is one family for Holm's correction.
    higher_is_better: bool = False
    abbreviation: str = ""

    @property
    def heading(self) -> str:
        return self.abbreviation or self.label

    def format(self, value: float | None, signed: bool = False) -> str:
        return number(value, self.decimals, share=self.share, signed=signed)


class Measure:
    """Subclass it as a frozen dataclass of settings, which lets a job resume and run on Ray.

    Write `score` or, to load a model or to score all systems at once, `build`.
    """

    inputs: tuple[str, ...] = ("documents", "summaries")
    """Of "documents", "summaries" and "references", in the order that `score` takes their columns."""
    metrics: tuple[Metric, ...] = ()
    """The columns to print and to bound. `evaluate` also saves any others that come back."""
    can_use_gpu = holds_the_gil = False
    score: Callable[..., Scores]

    @property
    def signature(self) -> str:
        """The settings that move the numbers, made by `scores.signature`."""
        return ""

    def build(self) -> BatchScorer:
        """Called once in each process. Several threads then call the result at the same time."""
        return lambda batch, systems: [self.score(batch, *columns).columns for columns in systems]


@dataclass(frozen=True)
class MeasureJob:
    """What the jobs that run measures share."""

    measures: tuple[Measure, ...]

    @property
    def can_use_gpu(self) -> bool:
        return any(measure.can_use_gpu for measure in self.measures)

    @property
    def holds_the_gil(self) -> bool:
        return any(measure.holds_the_gil for measure in self.measures)

    def build_scorer(self) -> SystemScorer:
        scorers = [(measure.inputs, measure.build()) for measure in self.measures]

        def score(batch: Batch, systems: list[dict[str, Any]], empty: dict[str, Bools]) -> list[ScoreColumns]:
            """Each system has its columns by input. Where an input is `empty`, what reads it is NaN."""
            results: list[ScoreColumns] = [{} for _ in systems]
            for inputs, scorer in scorers:
                undefined = np.flatnonzero(sum(empty.get(name, 0) for name in inputs))
                scored = scorer(batch, [[system[name] for name in inputs] for system in systems])
                for result, columns in zip(results, scored, strict=True):
                    for name, values in columns.items():
                        result[name] = values.astype(np.result_type(values, np.float16))  # a float copy
                        result[name][undefined] = np.nan
            return results

        return score


class FunctionMeasure(Measure):
    """A function of one row's `summary`, `document` and `references`, or of some of them."""

    def __init__(self, name: str, function: Callable[..., float | None]) -> None:
        parameters = inspect.signature(function).parameters.values()
        self._keywords = [one.name for one in parameters if one.name in _PARAMETERS]
        if not self._keywords or any(
            one.default is one.empty for one in parameters if one.name not in _PARAMETERS
        ):
            raise InputError(f"The measure {name!r} must name its parameters {', '.join(_PARAMETERS)}.")
        self._function, self.inputs = function, tuple(map(_PARAMETERS.__getitem__, self._keywords))
        self.metrics = (custom_metric(name, inspect.getdoc(function) or "A function of yours."),)

    @property
    def signature(self) -> str:
        return signature("function", {"name": self.metrics[0].column})

    def score(self, batch: Batch, *columns: Column) -> Scores:
        name = self.metrics[0].column
        values: list[Any] = []
        for row, cells in enumerate(zip(*map(batch.cells, columns), strict=True), batch.first_row + 1):
            texts = zip(self._keywords, cells, strict=True)
            value = self._function(**{key: cell if key == "references" else cell[0] for key, cell in texts})
            if not (value is None or (isinstance(value, Real | np.bool_) and not math.isinf(value))):
                raise InputError(
                    f"The measure {name!r} gave {value!r:.60} for row {row}. Return a number or None."
                )
            values.append(value)
        return Scores({name: np.array(values, np.float64)}, self.signature)


def custom_metric(name: str, meaning: str) -> Metric:
    return Metric(name, name, meaning, share=False, decimals=3, table=CUSTOM)


def as_measures(given: Any) -> tuple[Measure, ...]:
    """A user's measures: functions and `Measure` objects, alone, in a list or by name."""
    if not isinstance(given, Mapping):
        items: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
        return tuple(_as_measure(getattr(item, "__name__", "measure"), item) for item in items)
    return tuple(_as_measure(str(name), item) for name, item in given.items())


def _as_measure(name: str, item: Any) -> Measure:
    if not isinstance(item, Measure) and not callable(item):
        raise InputError(f"`measures` holds {item!r:.60}. Give functions or Measure objects.")
    return item if isinstance(item, Measure) else FunctionMeasure(name, item)
