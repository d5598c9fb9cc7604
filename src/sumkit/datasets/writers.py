"""Streaming writers. Rows, their order, their columns and their values go out as they came in."""

import csv
import gzip
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from sumkit.datasets.cells import MIXED, cell_text, to_json, to_values
from sumkit.datasets.dataset import Dataset, Documents
from sumkit.datasets.records import OMIT_NULLS
from sumkit.documents.paths import is_gzip, suffix_of
from sumkit.errors import InputError
from sumkit.options import PathLike
from sumkit.outputs import atomic_file, check_outputs, check_writable, spreadsheet_text

Write = Callable[[pa.RecordBatch], None]

_ROW_GROUP_BYTES = 32 << 20
_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_ROWS = 1_048_576


@dataclass
class TableWriter:
    _write: Write
    rows: int = 0

    def write(self, batch: pa.RecordBatch | pa.Table) -> None:
        for part in batch.to_batches() if isinstance(batch, pa.Table) else [batch]:
            self._write(part)
            self.rows += part.num_rows


@contextmanager
def open_writer(path: PathLike, schema: pa.Schema, *, source: Dataset | None = None) -> Iterator[TableWriter]:
    """Write batches in the format that the extension names. The file appears when the block ends well.

    The cells of `source` pass through. In CSV and TSV, any other text is kept from being run as a formula.
    """
    inputs, suffix = source.paths if source else [], suffix_of(path)
    check_table_output(path, inputs)
    open_format = _FORMATS[suffix]
    if suffix in (".csv", ".tsv") and source and not isinstance(source, Documents):
        open_format = partial(open_format, unchanged=source.column_names)
    with atomic_file(path) as temporary, temporary.open("wb") as file:
        stream: Any = gzip.GzipFile("", "wb", 6, file, mtime=0) if is_gzip(Path(path)) else file
        with stream, open_format(stream, schema) as write:
            yield TableWriter(write)


def check_table_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse what `open_writer` would. Call it before slow work."""
    if not is_writable(path):
        raise InputError(
            f"Cannot tell a dataset format from the name {path}. End it in one of {', '.join(_FORMATS)}; "
            "text formats may add .gz."
        )
    check_outputs([path], inputs)
    check_writable(path)


@contextmanager
def open_json_writer(stream: IO[bytes], schema: pa.Schema, *, array: bool) -> Iterator[TableWriter]:
    """Write JSON Lines, or one JSON array, to an open stream such as standard output."""
    with _json(stream, schema, array=array) as write:
        yield TableWriter(write)


def is_writable(path: PathLike) -> bool:
    return suffix_of(path) in _FORMATS and not (
        is_gzip(Path(path)) and suffix_of(path) in (".parquet", ".xlsx")
    )


def output_suffix(dataset: Dataset) -> str:
    """The extension for files made from `dataset`: its own if that can be written, or else ".parquet"."""
    if not dataset.paths or not is_writable(dataset.paths[0]):
        return ".parquet"
    return suffix_of(dataset.paths[0]) + ".gz" * is_gzip(dataset.paths[0])


def _rows(batch: pa.RecordBatch) -> Iterator[tuple[Any, ...]]:
    return zip(*map(to_values, batch.columns), strict=True)


@contextmanager
def _json(file: IO[bytes], schema: pa.Schema, array: bool = False) -> Iterator[Write]:
    keys = [(f"{to_json(field.name)}: ", field.metadata == OMIT_NULLS) for field in schema]
    before = "[\n"

    def line(row: tuple[Any, ...]) -> str:
        pairs = zip(keys, row, strict=True)
        return (
            "{" + ", ".join([key + to_json(v) for (key, omit), v in pairs if not (omit and v is None)]) + "}"
        )

    def write(batch: pa.RecordBatch) -> None:
        nonlocal before
        if batch.num_rows:
            lines = map(line, _rows(batch))
            file.write((before + ",\n".join(lines) if array else "\n".join(lines) + "\n").encode())
            before = ",\n"

    yield write
    if array:
        file.write(b"[]\n" if before == "[\n" else b"\n]\n")


@contextmanager
def _delimited(
    file: IO[bytes], schema: pa.Schema, delimiter: str, unchanged: Collection[str] = ()
) -> Iterator[Write]:
    def our_cell(value: Any) -> str:
        return spreadsheet_text(value) if isinstance(value, str) else cell_text(value)

    def write(batch: pa.RecordBatch) -> None:
        columns = zip(spellers, batch.columns, strict=True)
        writer.writerows(zip(*(map(spell, to_values(column)) for spell, column in columns), strict=True))

    spellers = [cell_text if name in unchanged else our_cell for name in schema.names]
    with TextIOWrapper(file, "utf-8", newline="") as text:
        writer = csv.writer(text, delimiter=delimiter)
        writer.writerow(schema.names)
        yield write


@contextmanager
def _parquet(file: IO[bytes], schema: pa.Schema) -> Iterator[Write]:
    import pyarrow.parquet as pq

    # Other tools' notes on the schema describe the input's columns, which may not be the output's.
    schema = pa.schema(field.with_type(pa.string()) if field.type == MIXED else field for field in schema)
    held: list[pa.RecordBatch] = []
    held_bytes = 0

    def plain(column: pa.Array) -> Any:
        return (
            [v if v is None else cell_text(v) for v in to_values(column)] if column.type == MIXED else column
        )

    def write(batch: pa.RecordBatch) -> None:
        nonlocal held_bytes
        held.append(pa.record_batch(list(map(plain, batch.columns)), schema=schema))
        held_bytes += batch.nbytes
        if held_bytes >= _ROW_GROUP_BYTES:
            writer.write_table(pa.Table.from_batches(held))
            held.clear()
            held_bytes = 0

    with pq.ParquetWriter(file, schema) as writer:
        yield write
        writer.write_table(pa.Table.from_batches(held, schema))


@contextmanager
def _excel(file: IO[bytes], schema: pa.Schema) -> Iterator[Write]:
    import xlsxwriter

    written = 0

    def write_row(row: Iterable[Any]) -> None:
        nonlocal written
        if written == _EXCEL_ROWS:
            raise InputError(f"Excel holds at most {_EXCEL_ROWS:,} rows. Write .csv, .jsonl or .parquet.")
        for column, value in enumerate(row):
            if isinstance(value, bool):
                sheet.write_boolean(written, column, value)
            elif type(value) in (int, float) and abs(value) < 1e15:  # Excel keeps 15 digits.
                sheet.write_number(written, column, value)
            elif isinstance(value, date) and value.year > 1900 and not getattr(value, "tzinfo", None):
                sheet.write_datetime(written, column, value, moment if isinstance(value, datetime) else day)
            elif len(text := cell_text(value)) > _EXCEL_CELL_CHARACTERS:
                raise InputError(
                    f"Row {written:,} has {len(text):,} characters in {schema.names[column]!r}, but an Excel "
                    f"cell holds at most {_EXCEL_CELL_CHARACTERS:,}. Write .csv, .jsonl or .parquet."
                )
            elif text:
                sheet.write_string(written, column, text)  # Never a formula, a link or a date.
        written += 1

    def write(batch: pa.RecordBatch) -> None:
        for row in _rows(batch):
            write_row(row)

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet()
        day, moment = (book.add_format({"num_format": f}) for f in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
        write_row(schema.names)
        yield write


_FORMATS: dict[str, Callable[..., Any]] = {
    ".jsonl": _json,
    ".ndjson": _json,
    ".json": partial(_json, array=True),
    ".parquet": _parquet,
    ".csv": partial(_delimited, delimiter=","),
    ".tsv": partial(_delimited, delimiter="\t"),
    ".xlsx": _excel,
}
