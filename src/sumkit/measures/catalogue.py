"""The built-in measures and their columns. `evaluate`, `audit`, `clean` and `split` all choose from here."""

from collections.abc import Iterable, Sequence

from sumkit.errors import InputError
from sumkit.measures.baselines import Baselines
from sumkit.measures.bertscore import BertScore
from sumkit.measures.continuity import Continuity, Salience
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.length import TEXT_LENGTHS, Length
from sumkit.measures.measure import Measure, Metric
from sumkit.measures.position import Position, TokenLimit
from sumkit.measures.rouge import Rouge

_MEASURES = (Rouge, BertScore, Length, Extractivity, Continuity, Salience, Position, Baselines, TokenLimit)
METRICS = {metric.column: metric for kind in _MEASURES for metric in kind.metrics} | TEXT_LENGTHS
# What `evaluate` prints and tests, where it is measured.
PRINTED = tuple(metric for metric in METRICS.values() if metric.table)
# What `audit` reports, in its order.
AUDITED = (
    *(METRICS[name] for name in ("document_words", "summary_words", "compression")),
    *(metric for metric in Extractivity.metrics if metric.column not in ("compression", "repeated_1grams")),
    *(metric for kind in (Continuity, Position, Baselines, TokenLimit) for metric in kind.metrics),
)


def named(columns: str) -> list[Metric]:
    """The built-in metrics with these names, parted by spaces."""
    return [metric for metric in METRICS.values() if metric.column in columns.split()]


def with_added(
    built_in: Iterable[Metric], added: Sequence[Measure], reserved: Iterable[str] = ()
) -> dict[str, Metric]:
    """The metrics by column. Those of `added` must not take a name that is in use."""
    metrics, taken = {metric.column: metric for metric in built_in}, set(reserved)
    for metric in (metric for measure in added for metric in measure.metrics):
        if metric.column in metrics or metric.column in taken:
            raise InputError(f"The name {metric.column!r} is taken. Give that measure another.")
        metrics[metric.column] = metric
    return metrics


def find_metric(name: str, metrics: dict[str, Metric]) -> Metric:
    if name not in metrics:
        raise InputError(f"{name!r} is not a measure. Choose from: {', '.join(metrics)}.")
    return metrics[name]
