"""Filtering or summarizing every row of a dataset, or every file of a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from sumkit.datasets.columns import Columns, find_column, find_columns, texts
from sumkit.datasets.dataset import Dataset, Documents
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_json_writer, open_writer
from sumkit.errors import InputError
from sumkit.filtering.filter import MOST_CHARACTERS
from sumkit.jobs.journal import state_of
from sumkit.jobs.runner import open_runner
from sumkit.options import PathLike
from sumkit.outputs import atomic_folder, check_outputs, write_text
from sumkit.summarizing.processing.outcome import Outcome, tally
from sumkit.summarizing.processing.request import Destination, Source
from sumkit.summarizing.processing.tasks import Task

Write = Callable[[pa.RecordBatch], None]
Done = tuple[list[str], dict[str, Any], str | None]  # A batch's texts, their tally and their signature.


@dataclass(frozen=True)
class RowsJob:
    task: Task
    dataset_name: str
    columns: Columns
    query: str | None
    query_column: str | None
    made_with: list[Any]  # Only for the fingerprint: what changes when a model or filter does.
    holds_the_gil: bool

    @property
    def can_use_gpu(self) -> bool:
        return self.task.can_use_gpu

    def build(self) -> Callable[[pa.RecordBatch, int], Done]:
        worker = self.task.load()

        def work(batch: pa.RecordBatch, start: int) -> Done:
            documents = self.columns.documents(batch)
            queries = [self.query] * len(documents)
            if self.query_column is not None:
                queries = [query.strip() or None for query in texts(batch, self.query_column)]
            try:
                results = worker.each(documents, queries)
            except InputError as error:
                if batch.num_rows == 1:
                    raise InputError(f"{self._name_row(batch, start)}: {error}") from error
                for row in range(batch.num_rows):  # Find the row to name.
                    work(batch.slice(row, 1), start + row)
                raise
            return [result.text for result in results], tally(results), worker.signature

        return work

    def _name_row(self, row: pa.RecordBatch, start: int) -> str:
        name = f" ({self.columns.ids(row, start)[0]})" if self.columns.id else ""
        return f"{self.dataset_name}, row {start + 1:,}{name}"


def open_source(source: Source) -> Dataset:
    return open_dataset(source.data, **source.reading)


def process_rows(
    task: Task, source: Source, to: Destination, workers: int | None, ray: str | None
) -> Outcome:
    dataset = open_source(source)
    if to.column in dataset.column_names:
        raise InputError(
            f"{dataset.name} already has a column {to.column!r}. Name another with --output-column."
        )
    query_column = source.query_column and find_column(dataset, source.query_column, "--query-column")
    columns, worker = _columns(dataset, source), task.load()
    worker.each([""], [source.query])  # Fails here if the query is at fault, rather than a row.
    task.announce()
    made_with = [worker.signature, *map(state_of, task.files)]
    job = RowsJob(task, dataset.name, columns, source.query, query_column, made_with, worker.holds_the_gil)
    schema = dataset.schema.append(pa.field(to.column, pa.string()))
    outcome = Outcome()
    with open_runner(workers, ray, to.path) as runner, _open_output(to, dataset, schema, outcome) as write:
        for batch, _, done in runner.map(job, dataset, task.label, task.batch_rows, task.batch_bytes):
            added, counts, outcome.signature = done
            write(pa.record_batch([*batch.columns, pa.array(added, pa.string())], schema=schema))
            outcome.add(counts)
        if dataset.skipped and not outcome.rows:
            raise InputError(
                f"Nothing in {dataset.name} could be read. The first fault: {dataset.skipped[0]}"
            )
    outcome.skipped = dataset.skipped
    return outcome


def named_texts(dataset: Dataset, source: Source) -> dict[str, str]:
    """Every document under its id, for a budget that they share."""
    columns, size = _columns(dataset, source), 0
    found: dict[str, str] = {}
    for batch in dataset.batches():
        for name, text in zip(columns.ids(batch, len(found)), columns.documents(batch), strict=True):
            if name in found:
                raise InputError(
                    f"{dataset.name} repeats the id {name!r}. Choose other names with --id-column."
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
    return found


def write_row(row: dict[str, str], path: PathLike) -> None:
    table = pa.Table.from_pylist([row])
    with open_writer(path, table.schema) as writer:
        writer.write(table)


def _columns(dataset: Dataset, source: Source) -> Columns:
    return find_columns(
        dataset, document_column=source.document_column, id_column=source.id_column, need_summary=False
    )


@contextmanager
def _open_output(to: Destination, dataset: Dataset, schema: pa.Schema, outcome: Outcome) -> Iterator[Write]:
    if to.path is not None:
        if isinstance(dataset, Documents) and (Path(to.path).is_dir() or not Path(to.path).suffix):
            with _file_per_document(Path(to.path), dataset, to.column) as write:
                yield write
        else:
            with open_writer(to.path, schema, inputs=dataset.paths) as writer:
                yield writer.write
    elif to.stream is None:
        batches: list[pa.RecordBatch] = []
        yield batches.append
        outcome.table = pa.Table.from_batches(batches, schema)
    elif isinstance(dataset, Documents) and not to.as_json:
        yield _under_names(to.stream, to.column)
    else:
        with open_json_writer(to.stream, schema, array=to.as_json) as writer:
            yield writer.write


def _named_results(batch: pa.RecordBatch, column: str) -> Iterator[tuple[str, str]]:
    return zip(batch["id"].to_pylist(), batch[column].to_pylist(), strict=True)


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
