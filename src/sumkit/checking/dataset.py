"""`check_dataset`: every row's summary against its document, through the runner."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from sumkit.checking.checker import Checker
from sumkit.checking.options import LEXICAL, CheckDatasetOptions, CheckerOptions
from sumkit.checking.scores import support_columns
from sumkit.datasets.columns import Columns, find_columns
from sumkit.datasets.dataset import BATCH_ROWS, Dataset
from sumkit.datasets.options import ColumnOptions, RowOptions
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import check_table_output, open_writer
from sumkit.errors import InputError
from sumkit.jobs.runner import open_runner
from sumkit.options import paths_in, takes

_MODEL_BATCH_ROWS = 32  # Few enough for progress to move, and for little to be lost at an interruption.
_SPAN = [("start", pa.int64()), ("end", pa.int64())]
_SOURCE = pa.struct([*_SPAN, ("speaker", pa.string())])
_SENTENCE = pa.struct(
    [
        ("text", pa.string()),
        *_SPAN,
        ("sources", pa.list_(_SOURCE)),
        ("support", pa.float64()),
        ("supported", pa.bool_()),
        ("missing", pa.list_(pa.string())),
        ("method", pa.string()),
        ("reason", pa.string()),
    ]
)
_ADDED = {"support": pa.float64(), "supported": pa.bool_(), "checked_sentences": pa.list_(_SENTENCE)}

Checked = dict[str, list[Any]]  # A batch's added columns.


@dataclass
class DatasetCheck:
    """Totals over a dataset. Without an `output`, `table` has its rows with the added columns.

    counts: of `rows`, `unsupported_rows` (the `empty_rows` too), `sentences` and `unsupported_sentences`.
    skipped: a message for each row that could not be read.
    """

    signature: str
    support: float = 0.0
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[str] = field(default_factory=list)
    table: pa.Table | None = None

    @property
    def supported(self) -> bool:
        return not self.counts["unsupported_rows"]

    def to_dict(self) -> dict[str, Any]:
        return {"support": self.support, **self.counts, "skipped": self.skipped, "signature": self.signature}


@dataclass(frozen=True)
class CheckJob:
    settings: CheckerOptions
    columns: Columns
    signature: str  # Only for the fingerprint: it changes when the model does.

    @property
    def holds_the_gil(self) -> bool:
        return self.settings.model == LEXICAL

    @property
    def can_use_gpu(self) -> bool:
        return self.settings.can_use_gpu

    def build(self) -> Callable[[pa.RecordBatch, int], Checked]:
        checker = Checker(**self.settings.values())

        def work(batch: pa.RecordBatch, start: int) -> Checked:
            summaries = checker.check_many(self.columns.documents(batch), self.columns.summaries(batch))
            return {
                "support": support_columns(summaries)["support"].tolist(),
                "supported": [bool(found) and all(one.supported for one in found) for found in summaries],
                "checked_sentences": [[sentence.to_dict() for sentence in found] for found in summaries],
            }

        return work


@takes(CheckDatasetOptions)
def check_dataset(options: CheckDatasetOptions) -> DatasetCheck:
    """Check each row's summary against its document. Adds `support`, `supported` and `checked_sentences`."""
    if options.output is not None:
        check_table_output(options.output, paths_in(options.data))
    dataset = open_dataset(options.data, whole_page=options.whole_page, **options.values(RowOptions))
    columns, schema = find_columns(dataset, **options.values(ColumnOptions)), _schema(dataset, options)
    # A model spreads each batch over the cores itself, so its batches go one at a time.
    in_turn = options.model != LEXICAL and not options.ray
    settings = options.only(CheckerOptions, threads=options.threads or (options.workers if in_turn else None))
    result, total = DatasetCheck(Checker(**settings.values()).signature), 0.0
    job, rows = (
        CheckJob(settings, columns, result.signature),
        BATCH_ROWS if options.model == LEXICAL else _MODEL_BATCH_ROWS,
    )
    with (
        open_runner(1 if in_turn else options.workers, options.ray, options.output) as runner,
        _open_output(options, dataset, schema, result) as write,
    ):
        for batch, _, added in runner.map(job, dataset, "Checking", rows):
            arrays = [pa.array(added[name], kind) for name, kind in _ADDED.items()]
            write(pa.record_batch([*batch.columns, *arrays], schema=schema))
            result.counts.update(_counts(added))
            total = sum(added["support"], total)
        if not result.counts["rows"]:
            raise InputError(f"{dataset.name} has no row to check.")
    result.support, result.skipped = total / result.counts["rows"], dataset.skipped
    return result


def _schema(dataset: Dataset, options: CheckDatasetOptions) -> pa.Schema:
    schema = dataset.schema
    for name, kind in _ADDED.items():
        if (name := options.column_prefix + name) in dataset.column_names:
            raise InputError(f"{dataset.name} already has a column {name!r}. Set `column_prefix`.")
        schema = schema.append(pa.field(name, kind))
    return schema


def _counts(added: Checked) -> dict[str, int]:
    verdicts = [sentence["supported"] for found in added["checked_sentences"] for sentence in found]
    return {
        "rows": len(added["supported"]),
        "unsupported_rows": added["supported"].count(False),
        "empty_rows": added["checked_sentences"].count([]),
        "sentences": len(verdicts),
        "unsupported_sentences": verdicts.count(False),
    }


@contextmanager
def _open_output(
    options: CheckDatasetOptions, dataset: Dataset, schema: pa.Schema, result: DatasetCheck
) -> Iterator[Callable[[pa.RecordBatch], None]]:
    if options.output is not None:
        with open_writer(options.output, schema, source=dataset) as writer:
            yield writer.write
    elif options.keep_rows:
        batches: list[pa.RecordBatch] = []
        yield batches.append
        result.table = pa.Table.from_batches(batches, schema)
    else:
        yield lambda batch: None
