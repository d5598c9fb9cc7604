"""One reader for each kind of dataset file, and one for a set of documents."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.datasets.cells import cell_text
from sumkit.datasets.dataset import BATCH_BYTES, BATCH_ROWS, Reading, Rows
from sumkit.datasets.delimited import read_delimited
from sumkit.datasets.frames import from_columns, from_table, without_views
from sumkit.datasets.headers import TOP_ROWS, column_names, filled, find_header, usual_names
from sumkit.datasets.records import read_json
from sumkit.documents.decoding import open_bytes, open_lines, replace_surrogates
from sumkit.documents.many import read_many
from sumkit.documents.paths import EXCEL_SUFFIXES, PARALLEL_SUFFIXES, is_gzip, stem_of, suffix_of
from sumkit.errors import InputError

MAX_EXCEL_BYTES = 200_000_000  # A workbook cannot be streamed.

logger = logging.getLogger("sumkit")


def read_files(paths: list[Path], reading: Reading, sheet: str | None = None) -> Rows:
    """One file, or the shards of one split."""
    if all(suffix_of(path) in (".json", ".jsonl", ".ndjson") for path in paths):
        return read_json(paths, reading)
    shards = [_read_file(path, reading, sheet) for path in paths]
    for path, shard in zip(paths, shards, strict=True):
        if shard.schema != shards[0].schema:
            raise InputError(f"{path} and {paths[0]} differ in their columns. Give them one at a time.")
    counts = [shard.count for shard in shards if shard.count is not None]
    count = sum(counts) if len(counts) == len(shards) else None
    return Rows(shards[0].schema, lambda: (batch for shard in shards for batch in shard.read()), count)


def read_documents(files: Mapping[str, Path], reading: Reading) -> Rows:
    """A row for each readable file. The others are listed."""

    def rows() -> Iterator[tuple[tuple[str, str], int]]:
        texts = read_many(list(files.values()), reading.whole_page, reading.workers, reading.limit)
        for (name, path), text in zip(files.items(), texts, strict=True):
            if isinstance(text, Exception):
                reading.skip(str(path), replace_surrogates(str(text))[0])
            else:
                yield (name, text), len(text)

    schema = pa.schema([("id", pa.string()), ("document", pa.string())])
    return Rows(schema, lambda: reading.batch(rows(), schema), len(files))


def read_lines(path: str | Path) -> list[str]:
    """A text file with one text a line, such as a system's summaries. An empty line is an empty text."""
    return list(_aligned_lines(Path(path)))


def _aligned_lines(path: Path) -> Iterator[str]:
    with open_lines(path, aligned=True) as lines:
        yield from (line.rstrip("\r\n") for line in lines)


def target_of(source: Path) -> Path:
    """train.target, for train.source."""
    return source.with_name(stem_of(source) + PARALLEL_SUFFIXES[suffix_of(source)] + ".gz" * is_gzip(source))


def _read_file(path: Path, reading: Reading, sheet: str | None) -> Rows:
    suffix = suffix_of(path)
    if suffix in EXCEL_SUFFIXES:
        return _read_excel(path, reading, sheet)
    if suffix in PARALLEL_SUFFIXES:
        return _read_parallel(path, reading)
    if suffix == ".parquet":
        return _read_parquet(path)
    if suffix == ".arrow":
        return _read_arrow(path)
    return read_delimited(path, reading)


@contextmanager
def _open_binary(path: Path, kind: str, *errors: type[Exception]) -> Iterator[Any]:
    with open_bytes(path) as file:
        try:
            yield file
        except (pa.ArrowException, OSError, *errors) as error:
            raise InputError(f"{path} cannot be read as {kind} ({error}). Save or copy it again.") from error


def _read_parquet(path: Path) -> Rows:
    import pyarrow.parquet as pq

    with _open_binary(path, "Parquet") as file:
        footer = pq.ParquetFile(file)
        schema, metadata = without_views(footer.schema_arrow), footer.metadata

    def read() -> Iterator[pa.RecordBatch]:
        with _open_binary(path, "Parquet") as file:
            parquet = pq.ParquetFile(file, metadata=metadata, buffer_size=BATCH_BYTES, pre_buffer=False)
            for index in range(metadata.num_row_groups):
                group = metadata.row_group(index)
                rows = min(
                    BATCH_ROWS, 1 + group.num_rows * BATCH_BYTES * 3 // 4 // (group.total_byte_size + 1)
                )
                for batch in parquet.iter_batches(rows, row_groups=[index], use_threads=False):
                    batch.validate(full=True)
                    yield batch if batch.schema == schema else batch.cast(schema)

    return Rows(schema, read, metadata.num_rows)


def _read_arrow(path: Path) -> Rows:
    with _open_binary(path, "Arrow") as file:
        open_ipc = pa.ipc.open_file if file.read(6) == b"ARROW1" else pa.ipc.open_stream
        table = open_ipc(pa.memory_map(str(path))).read_all()
    return from_table(table)


def _read_parallel(source: Path, reading: Reading) -> Rows:
    paths = [source, target_of(source)] if target_of(source).exists() else [source]
    schema = pa.schema([("document", pa.string()), ("summary", pa.string())][: len(paths)])

    def rows() -> Iterator[tuple[tuple[str, ...], int]]:
        for count, row in enumerate(zip_longest(*map(_aligned_lines, paths))):
            if None not in row:
                yield row, sum(map(len, row))
            elif any(row):
                short, long = paths if row[0] is None else paths[::-1]
                raise InputError(
                    f"{short} has {count:,} lines, but {long} has more. Each needs one line for each pair."
                )

    return Rows(schema, lambda: reading.batch(rows(), schema))


def _read_excel(path: Path, reading: Reading, sheet: str | None) -> Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    if path.stat().st_size > MAX_EXCEL_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_EXCEL_BYTES // 10**6} MB for a workbook. Save it as CSV."
        )
    with _open_binary(path, "a spreadsheet", CalamineError) as file:
        book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{path} has no sheet {sheet!r}. Choose from {book.sheet_names} with `split`.")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in ([sheet] if sheet else book.sheet_names)
        }
    tops = {name: [list(map(cell_text, row)) for row in rows[:TOP_ROWS]] for name, rows in sheets.items()}
    tops = {name: top for name, top in tops.items() if any(map(filled, top))}
    if not tops:
        raise InputError(f"{path} is empty. It needs a header row and rows below it.")
    sheet = max(tops, key=lambda name: usual_names(tops[name][find_header(tops[name])]))
    if len(tops) > 1:
        logger.info("%s: reading the sheet %r of %s. Choose another with `split`.", path, sheet, list(tops))
    header = find_header(tops[sheet])
    names = column_names(tops[sheet], header, path, keep_empty=True)
    rows = [row for row in sheets[sheet][header + 1 :] if any(str(cell).strip() for cell in row)]
    return from_columns(
        {name: [_excel_value(row[i]) for row in rows] for i, name in enumerate(names)}, reading
    )


def _excel_value(cell: Any) -> Any:
    """Excel stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else None if cell == "" else cell
