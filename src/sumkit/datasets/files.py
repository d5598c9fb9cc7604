"""One reader for each kind of dataset file, and one for a set of documents."""

import json
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa

from sumkit.datasets.arrow_types import without_views
from sumkit.datasets.binary import open_binary
from sumkit.datasets.dataset import BATCH_BYTES, BATCH_ROWS, PLACES, ParseState, Rows, Skipped
from sumkit.datasets.delimited import read_delimited
from sumkit.datasets.frames import from_table
from sumkit.datasets.records import read_json
from sumkit.datasets.shards import join_shards
from sumkit.datasets.workbooks import read_workbook
from sumkit.documents.decoding import open_lines, replace_surrogates
from sumkit.documents.many import read_many
from sumkit.documents.paths import EXCEL_SUFFIXES, PARALLEL_SUFFIXES, is_gzip, stem_of, suffix_of
from sumkit.documents.text import DocumentText, unread_parts
from sumkit.errors import InputError


def read_files(paths: list[Path], state: ParseState, sheet: str | None = None) -> Rows:
    """One file, or the shards of one split."""
    if all(suffix_of(path) in (".json", ".jsonl", ".ndjson") for path in paths):
        return read_json(paths, state)
    # Spark writes a part for each task, also one without rows.
    paths = [path for path in paths if path.stat().st_size] or paths
    return join_shards({path: _read_file(path, state, sheet) for path in paths})


def read_documents(files: Mapping[str, Path], state: ParseState) -> Rows:
    """A row for each readable file."""

    def rows() -> Iterator[tuple[tuple[str, str, str], int]]:
        for name, text in read_texts(files, state):
            yield (name, text, json.dumps([text.pages, text.times, text.unread])), len(text)

    schema = pa.schema([(name, pa.string()) for name in ("id", "document", PLACES)])
    return Rows(schema, lambda: state.batch(rows(), schema), len(files))


def read_texts(files: Mapping[str, Path], state: ParseState) -> Iterator[tuple[str, DocumentText]]:
    """Each readable file's name and text. The others are listed."""
    texts = read_many(list(files.values()), state.whole_page, state.workers, state.limit)
    for (name, path), text in zip(files.items(), texts, strict=True):
        if isinstance(text, Exception):
            state.skip(Skipped.of_error(path, text))
        else:
            name, replaced = replace_surrogates(name)
            state.surrogates += replaced
            state.unread |= unread_parts({name: text})
            yield name, text


def read_lines(path: str | Path) -> list[str]:
    """A text file with one text a line, such as a system's summaries. An empty line is an empty text."""
    return list(_aligned_lines(Path(path)))


def _aligned_lines(path: Path) -> Iterator[str]:
    with open_lines(path, aligned=True) as lines:
        yield from (line.rstrip("\r\n") for line in lines)


def target_of(source: Path) -> Path:
    """train.target, for train.source."""
    return source.with_name(stem_of(source) + PARALLEL_SUFFIXES[suffix_of(source)] + ".gz" * is_gzip(source))


def _read_file(path: Path, state: ParseState, sheet: str | None) -> Rows:
    suffix = suffix_of(path)
    if suffix in EXCEL_SUFFIXES:
        return read_workbook(path, state, sheet)
    if suffix in PARALLEL_SUFFIXES:
        return _read_parallel(path, state)
    if suffix == ".parquet":
        return _read_parquet(path)
    if suffix == ".arrow":
        return _read_arrow(path)
    return read_delimited(path, state)


def _read_parquet(path: Path) -> Rows:
    import pyarrow.parquet as pq

    with open_binary(path, "Parquet") as file:
        footer = pq.ParquetFile(file)
        schema, metadata = without_views(footer.schema_arrow), footer.metadata

    def read() -> Iterator[pa.RecordBatch]:
        with open_binary(path, "Parquet") as file:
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
    with open_binary(path, "Arrow") as file:
        open_ipc = pa.ipc.open_file if file.read(6) == b"ARROW1" else pa.ipc.open_stream
        table = open_ipc(pa.memory_map(str(path))).read_all()
    return from_table(table)


def _read_parallel(source: Path, state: ParseState) -> Rows:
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

    return Rows(schema, lambda: state.batch(rows(), schema))
