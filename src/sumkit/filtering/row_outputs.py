"""Where finished rows go: a dataset file, a file for each document, a stream or a table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa

from sumkit.datasets.dataset import Dataset, Documents
from sumkit.datasets.records import OMIT_NULLS
from sumkit.datasets.writers import check_table_output, open_json_writer, open_writer
from sumkit.documents.decoding import replace_surrogates
from sumkit.filtering.options import JobOptions
from sumkit.filtering.outcome import Outcome, Task
from sumkit.output_folder import OutputFolder

Write = Callable[[pa.RecordBatch], None]

_UNREAD = pa.field("unread", pa.list_(pa.string()), metadata=OMIT_NULLS)
_SKIPPED = pa.field("skipped", pa.string(), metadata=OMIT_NULLS)


def check_output(task: Task, options: JobOptions, dataset: Dataset) -> None:
    """Refuse the output before a model is loaded."""
    if options.path is None:
        return
    if isinstance(dataset, Documents) and _is_folder(Path(options.path)):
        OutputFolder(Path(options.path), task.command).check(_text_names(dataset).values(), dataset.paths)
    else:
        check_table_output(options.path, dataset.paths)


@contextmanager
def open_output(
    task: Task, options: JobOptions, dataset: Dataset, schema: pa.Schema, outcome: Outcome
) -> Iterator[Write]:
    path, stream, column = options.path, options.stream, options.output_column or task.column
    if path is not None and isinstance(dataset, Documents) and _is_folder(Path(path)):
        with OutputFolder(Path(path), task.command).replace(dataset.paths) as folder:
            yield _file_per_document(folder, _text_names(dataset), column)
    elif path is not None:
        with open_writer(path, schema, source=dataset) as writer:
            yield writer.write
    elif stream is None:
        batches: list[pa.RecordBatch] = []
        yield batches.append
        outcome.table = pa.Table.from_batches(batches, schema)
    elif options.as_json:
        with _json_list(stream, dataset, schema) as write:
            yield write
    elif isinstance(dataset, Documents):
        yield _under_names(stream, column)
    else:
        with open_json_writer(stream, schema, array=False) as writer:
            yield writer.write


def _is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


@contextmanager
def _json_list(stream: IO[bytes], dataset: Dataset, schema: pa.Schema) -> Iterator[Write]:
    """The rows, each with its unread parts, and then an entry for each file that was skipped."""
    schema = pa.schema([*schema, _UNREAD, _SKIPPED])

    def write(batch: pa.RecordBatch) -> None:
        unread: list[list[str] | None] = [None] * len(batch)
        if isinstance(dataset, Documents):
            unread = list(map(dataset.unread.get, batch["id"].to_pylist()))
        writer.write(pa.record_batch([*batch.columns, unread, [None] * len(batch)], schema=schema))

    with open_json_writer(stream, schema, array=True) as writer:
        yield write
        for message, file in dataset.skipped_files.items():
            columns = [pa.nulls(1, kind) for kind in schema.types[:-1]]
            if isinstance(dataset, Documents):
                columns[0] = pa.array([replace_surrogates(dataset.id_of(file))[0]])
            writer.write(pa.record_batch([*columns, [message]], schema=schema))


def _named_results(batch: pa.RecordBatch, column: str) -> Iterator[tuple[str, str]]:
    results = zip(batch["id"].to_pylist(), batch[column].to_pylist(), strict=True)
    return ((name, text) for name, text in results if text is not None)


def _under_names(stream: IO[bytes], column: str) -> Write:
    def write(batch: pa.RecordBatch) -> None:
        for name, text in _named_results(batch, column):
            stream.write(f"==> {name} <==\n{text.rstrip()}\n\n".encode())
        stream.flush()

    return write


def _text_names(documents: Documents) -> dict[str, str]:
    """Each document's output file, by its id. report.pdf gives report.pdf.txt."""
    ids = {replace_surrogates(name)[0] for name in documents.files}

    def text_name(name: str) -> str:
        is_text = name.lower().endswith((".txt", ".md"))
        return name if is_text and Path(name).with_suffix("").as_posix() not in ids else f"{name}.txt"

    return {name: text_name(name) for name in ids}


def _file_per_document(folder: Path, names: dict[str, str], column: str) -> Write:
    def write(batch: pa.RecordBatch) -> None:
        for name, text in _named_results(batch, column):
            (folder / names[name]).parent.mkdir(parents=True, exist_ok=True)
            (folder / names[name]).write_bytes(text.encode())

    return write
