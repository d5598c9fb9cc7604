"""What every measure returns: one value an example for each column, and the settings behind them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

import sumkit
from sumkit.jit import Floats, Ints
from sumkit.measures.significance import bootstrap_interval

if TYPE_CHECKING:
    import pyarrow as pa

ScoreColumns = dict[str, Floats]


class Scores:
    """Scores of a list of examples.

    `columns` holds them as NumPy arrays, with NaN where a measure is not defined for an example.
    `empty` counts the examples whose scored text had no words; they score 0 and count in the mean.
    """

    def __init__(
        self, columns: ScoreColumns, signature: str, empty: int = 0, spans: Ints | None = None
    ) -> None:
        self.columns = columns
        self.signature = signature
        self.empty = empty
        self._spans = spans  # the evidence, one span a line: its example's row, then its fields

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        """The scores of consecutive batches as one."""
        if len(batches) == 1:
            return batches[0]
        spans, rows = [], 0
        for batch in batches:
            if batch._spans is not None:
                spans.append(batch._spans.copy())
                spans[-1][:, 0] += rows
            rows += len(batch)
        columns = join_columns(batch.columns for batch in batches)
        empty = sum(batch.empty for batch in batches)
        return cls(columns, batches[0].signature, empty, np.concatenate(spans) if spans else None)

    @cached_property
    def rows(self) -> pa.Table:
        """An Arrow table with one row per example, and null where a measure is not defined."""
        import pyarrow as pa

        return pa.table({name: pa.array(values, from_pandas=True) for name, values in self.columns.items()})

    @cached_property
    def mean(self) -> dict[str, float | None]:
        """Each column's plain mean over the examples where it is defined, or None if there are none."""
        return {name: mean_of(values) for name, values in self.columns.items()}

    def interval(self, seed: int = 0) -> dict[str, tuple[float, float] | None]:
        """Each mean's 95% bootstrap interval, or None where fewer than two examples have a value."""
        _, lows, highs = bootstrap_interval(np.column_stack(list(self.columns.values())), seed=seed)
        ends = zip(self.columns, lows.tolist(), highs.tolist(), strict=True)
        return {name: None if math.isnan(low) else (low, high) for name, low, high in ends}

    def _spans_by_row[Span](self, span: Callable[..., Span]) -> list[list[Span]]:
        assert self._spans is not None
        spans = [span(*fields) for fields in self._spans[:, 1:].tolist()]
        cuts = self._spans[:, 0].searchsorted(np.arange(len(self) + 1)).tolist()
        return [spans[start:end] for start, end in pairwise(cuts)]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __repr__(self) -> str:
        means = ", ".join(
            f"{name}={'None' if value is None else format(value, '.4f')}"
            for name, value in self.mean.items()
            if not name.endswith(("_precision", "_recall"))
        )
        return f"{type(self).__name__}({len(self)} row{'s' * (len(self) != 1)}: {means})"


def mean_of(values: Floats) -> float | None:
    """The mean of what is not NaN. The sum is exact, so the order of the rows cannot move it."""
    defined = [value for value in values.tolist() if value == value]
    return math.fsum(defined) / len(defined) if defined else None


def signature(measure: str, settings: Mapping[str, object]) -> str:
    """One line such as "rouge|stem:yes|words:unicode|sumkit:0.1.0"."""
    shown = (
        f"{name}:{('yes' if value else 'no') if isinstance(value, bool) else value}"
        for name, value in settings.items()
    )
    return "|".join([measure, *shown, f"sumkit:{sumkit.__version__}"])


def join_signatures(*signatures: str) -> str:
    """Several on one line. The version, which ends each, is given once."""
    *others, last = filter(None, signatures)
    return " ".join([*(other.removesuffix(f"|sumkit:{sumkit.__version__}") for other in others), last])


def join_columns(batches: Iterable[ScoreColumns]) -> ScoreColumns:
    """The columns of consecutive batches, end to end."""
    first, *others = batches
    if not others:
        return first
    return {name: np.concatenate([first[name], *(other[name] for other in others)]) for name in first}
