"""Filtering or summarizing every row of a dataset, or every file of a folder."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from sumkit.datasets.cells import MIXED, to_array
from sumkit.datasets.columns import Columns, find_column, find_columns, texts
from sumkit.datasets.dataset import Dataset, Documents
from sumkit.datasets.options import RowOptions
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_json_writer, open_writer
from sumkit.errors import DocumentError, InputError
from sumkit.filtering.inputs import MOST_CHARACTERS
from sumkit.filtering.options import JobOptions, Patterns
from sumkit.filtering.outcome import Outcome, Task
from sumkit.jobs.journal import state_of
from sumkit.jobs.runner import open_runner
from sumkit.options import PathLike
from sumkit.outputs import atomic_folder, check_outputs, write_text

Write = Callable[[pa.RecordBatch], None]
Done = tuple[list[list[Any]], Counter[str]]  # A batch's added columns, and its counts.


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
                return [[None]] * (1 + len(self.details)), failure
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
            return [list(map(self.task.text, results)), *added], counts

        return work

    def _name_row(self, row: pa.RecordBatch, start: int) -> str:
        name = f" ({self.columns.ids(row, start)[0]})" if self.columns.id else ""
        return f"{self.dataset_name}, row {start + 1:,}{name}"


def run_on_rows(task: Task, options: JobOptions) -> Outcome:
    dataset, columns = _open(options)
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
    worker = task.load(options.query)
    if worker.note:
        logging.getLogger("sumkit").info(worker.note)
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
        _open_output(options, dataset, schema, column, outcome) as write,
    ):
        for batch, _, (values, counts) in runner.map(
            job, dataset, task.label, worker.batch_rows, worker.batch_bytes
        ):
            arrays = [to_array(*pair)[0] for pair in zip(values, added.values(), strict=True)]
            write(pa.record_batch([*batch.columns, *arrays], schema=schema))
            outcome.counts.update(counts)
            for failure in Outcome(counts=counts).failed:
                logging.getLogger("sumkit").warning("Failed: %s", failure)
        if dataset.skipped and not outcome.rows and not outcome.failed:
            raise InputError(
                f"Nothing in {dataset.name} could be read. The first fault: {dataset.skipped[0]}"
            )
    outcome.skipped = dataset.skipped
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
    for batch in dataset.batches():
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


@contextmanager
def _open_output(
    options: JobOptions, dataset: Dataset, schema: pa.Schema, column: str, outcome: Outcome
) -> Iterator[Write]:
    path, stream = options.path, options.stream
    if path is not None:
        if isinstance(dataset, Documents) and (Path(path).is_dir() or not Path(path).suffix):
            with _file_per_document(Path(path), dataset, column) as write:
                yield write
        else:
            with open_writer(path, schema, inputs=dataset.paths) as writer:
                yield writer.write
    elif stream is None:
        batches: list[pa.RecordBatch] = []
        yield batches.append
        outcome.table = pa.Table.from_batches(batches, schema)
    elif isinstance(dataset, Documents) and not options.as_json:
        yield _under_names(stream, column)
    else:
        with open_json_writer(stream, schema, array=options.as_json) as writer:
            yield writer.write


def _named_results(batch: pa.RecordBatch, column: str) -> Iterator[tuple[str, str]]:
    results = zip(batch["id"].to_pylist(), batch[column].to_pylist(), strict=True)
    return ((name, text) for name, text in results if text is not None)


def _under_names(stream: IO[bytes], column: str) -> Write:
    def write(batch: pa.RecordBatch) -> None:
        for name, text in _named_results(batch, column):
            stream.write(f"==> {name} <==\n{text.rstrip()}\n\n".encode())
        stream.flush()

    return write


@contextmanager
def _file_per_document(folder: Path, documents: Documents, column: str) -> Iterator[Write]:
    def text_name(name: str) -> str:
        keeps_name = (
            name.lower().endswith((".txt", ".md")) and Path(name).with_suffix("").as_posix() not in names
        )
        return name if keeps_name else f"{name}.txt"

    names = set(documents.files)
    check_outputs([folder / text_name(name) for name in names], documents.paths)
    with atomic_folder(folder) as temporary:

        def write(batch: pa.RecordBatch) -> None:
            for name, text in _named_results(batch, column):
                write_text(temporary / text_name(name), text)

        yield write
