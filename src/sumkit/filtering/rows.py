"""Filtering or summarizing every row of a dataset, or every file of a folder."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from sumkit.datasets.cells import MIXED, to_array
from sumkit.datasets.columns import Columns, find_column, find_columns, texts
from sumkit.datasets.dataset import PLACES, Dataset, Documents
from sumkit.datasets.options import RowOptions
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import check_table_output, open_writer
from sumkit.documents.paths import is_hub_name
from sumkit.errors import DocumentError, InputError
from sumkit.filtering.inputs import MOST_CHARACTERS
from sumkit.filtering.options import JobOptions, Patterns, parse_patterns
from sumkit.filtering.outcome import Outcome, Task, load_worker
from sumkit.filtering.pins import unmatched
from sumkit.filtering.row_outputs import check_output, open_output
from sumkit.jobs.journal import state_of
from sumkit.jobs.runner import open_runner
from sumkit.options import PathLike

# A batch's added columns, its counts, and the `keep` patterns that match nothing in it.
Done = tuple[list[list[Any]], Counter[str], Sequence[str]]


@dataclass(frozen=True)
class RowsJob:
    task: Task
    dataset_name: str
    columns: Columns
    query: str | None
    query_column: str | None
    keep: Patterns
    details: Sequence[str]  # what each result adds beside its text
    made_with: list[Any]  # Only for the fingerprint: what changes when a model or filter does.
    holds_the_gil: bool
    can_use_gpu: bool
    waiting_threads: int | None

    def build(self) -> Callable[[pa.RecordBatch, int], Done]:
        worker = self.task.load(self.query)

        def work(batch: pa.RecordBatch, start: int) -> Done:
            documents = self.columns.documents(batch)
            queries = texts(batch, self.query_column) if self.query_column else [self.query] * len(documents)
            try:
                results = worker.each(documents, queries, self.keep)
            except DocumentError as error:  # Only a worker that takes a row at a time raises this.
                failure = Counter({f"failed:{self._name_row(batch, start)}: {error}": 1, **error.counts})
                return (
                    [[None]] * (1 + len(self.details)),
                    failure,
                    unmatched(parse_patterns(self.keep), documents[0]),
                )
            except InputError as error:
                if batch.num_rows == 1:
                    raise InputError(f"{self._name_row(batch, start)}: {error}") from error
                for row in range(batch.num_rows):  # Find the row to name.
                    work(batch.slice(row, 1), start + row)
                raise
            counts: Counter[str] = Counter()
            for result in results:
                counts.update(result.counts())
            added = [[_plain(getattr(result, name)) for result in results] for name in self.details]
            return [list(map(self.task.text, results)), *added], counts, results[0].unmatched_keep

        return work

    def _name_row(self, row: pa.RecordBatch, start: int) -> str:
        name = f" ({self.columns.ids(row, start)[0]})" if self.columns.id else ""
        return f"{self.dataset_name}, row {start + 1:,}{name}"


def run_on_rows(task: Task, options: JobOptions) -> Outcome:
    if options.path is not None and isinstance(options.data, str) and is_hub_name(options.data):
        check_table_output(options.path)  # Opening the data downloads it.
    dataset, columns = _open(options)
    check_output(task, options, dataset)
    rows, columns = _with_places(dataset, columns)
    column = options.output_column or task.column
    details = [*task.columns, *(task.json_columns if options.as_json and options.stream else ())]
    added = {column: pa.string()} | {
        f"{column}_{name}": pa.string() if name in task.columns else MIXED for name in details
    }
    if taken := [name for name in added if name in dataset.column_names]:
        raise InputError(
            f"{dataset.name} already has a column {taken[0]!r}. Name another with `output_column`."
        )
    query_column = options.query_column and find_column(dataset, options.query_column, "`query_column`")
    worker = load_worker(task, options.query)
    job = RowsJob(
        task,
        dataset.name,
        columns,
        options.query,
        query_column,
        options.keep,
        details,
        made_with=[worker.signature(), *map(state_of, worker.files)],
        holds_the_gil=worker.holds_the_gil,
        can_use_gpu=worker.can_use_gpu,
        waiting_threads=worker.waiting_threads,
    )
    schema = pa.schema([*dataset.schema, *added.items()], dataset.schema.metadata)
    outcome = Outcome(signature=worker.signature())
    with (
        open_runner(options.workers, options.ray, options.path) as runner,
        open_output(task, options, dataset, schema, outcome) as write,
    ):
        for batch, start, (values, counts, missing) in runner.map(
            job, rows, task.label, worker.batch_rows, worker.batch_bytes
        ):
            arrays = [to_array(*pair)[0] for pair in zip(values, added.values(), strict=True)]
            write(pa.record_batch([*batch.columns[: len(dataset.schema)], *arrays], schema=schema))
            outcome.counts.update(counts)
            for failure in Outcome(counts=counts).failed:
                logging.getLogger("sumkit").warning("Failed: %s", failure)
            outcome.unmatched_keep = [one for one in missing if not start or one in outcome.unmatched_keep]
        if dataset.skipped and not outcome.rows and not outcome.failed:
            raise InputError(
                f"Nothing in {dataset.name} could be read. The first fault: {dataset.skipped[0]}"
            )
    outcome.skipped = dataset.skipped
    outcome.unread = dataset.unread if isinstance(dataset, Documents) else {}
    return outcome


def _plain(value: Any) -> Any:
    """As JSON holds it."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.to_dict() if hasattr(value, "to_dict") else value


def named_texts(options: JobOptions) -> tuple[Dataset, dict[str, str]]:
    """Every document under its id, for a budget that they share."""
    (dataset, columns), size = _open(options), 0
    found: dict[str, str] = {}
    rows, columns = _with_places(dataset, columns)
    for batch in rows.batches():
        for name, text in zip(columns.ids(batch, len(found)), columns.documents(batch), strict=True):
            if name in found:
                raise InputError(
                    f"{dataset.name} repeats the id {name!r}. Choose other names with `id_column`."
                )
            found[name] = text
            size += len(text)
        if size > MOST_CHARACTERS:
            raise InputError(
                f"{dataset.name} has over {MOST_CHARACTERS:,} characters, the limit for one shared budget. "
                "Give fewer documents."
            )
    if not found:
        raise InputError(f"{dataset.name} has no document that can be read.")
    return dataset, found


def write_row(row: dict[str, str], path: PathLike) -> None:
    table = pa.Table.from_pylist([row])
    with open_writer(path, table.schema) as writer:
        writer.write(table)


def _open(options: JobOptions) -> tuple[Dataset, Columns]:
    dataset = open_dataset(
        options.data, whole_page=options.whole_page, workers=options.workers, **options.values(RowOptions)
    )
    return dataset, find_columns(
        dataset, document_column=options.document_column, id_column=options.id_column, need_summary=False
    )


def _with_places(dataset: Dataset, columns: Columns) -> tuple[Dataset, Columns]:
    """The rows as a task takes them: a folder's texts with their pages and times, which sources cite."""
    if isinstance(dataset, Documents) and columns.document == "document":
        return dataset.with_places, replace(columns, places=PLACES)
    return dataset, columns
