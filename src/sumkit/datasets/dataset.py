"""A dataset is a schema and a way to stream its rows, as often as needed."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from sumkit.datasets.cells import to_array
from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import UNREADABLE, InputError

BATCH_ROWS = 4096
BATCH_BYTES = 1 << 20
PLACES = "places"
"""A column of JSON that carries a document's pages and times to a worker, beside its text."""

logger = logging.getLogger("sumkit")


class Skipped(NamedTuple):
    """An input that was left out. `file` is None for a row or a sheet."""

    message: str
    file: Path | None = None
    is_unreadable: bool = False

    @classmethod
    def of_error(cls, file: Path, error: Exception) -> Skipped:
        cause = error.strerror if isinstance(error, OSError) else None
        return cls(f"{file} cannot be read: {cause}." if cause else str(error), file, is_unreadable=True)


@dataclass
class ParseState:
    """How to read one dataset, and what was wrong with it. Each fault is reported once."""

    limit: int | None = None
    skip_bad_rows: bool = False
    whole_page: bool = False
    workers: int | None = None
    skipped: dict[str, Skipped] = field(default_factory=dict)
    unread: dict[str, list[str]] = field(default_factory=dict)
    has_bad_rows: bool = False
    surrogates: int = 0

    def bad_row(self, where: str, cause: str) -> None:
        if not self.skip_bad_rows:
            raise InputError(f"{where} {cause}. Fix it, or leave such rows out with `skip_bad_rows=True`.")
        self.has_bad_rows = True
        self.skip(Skipped(f"{where} {cause}."))

    def skip(self, *inputs: Skipped) -> None:
        for skipped in inputs:
            if (message := replace_surrogates(skipped.message)[0]) not in self.skipped:
                self.skipped[message] = skipped
                # The command's exit status comes from this record.
                logger.warning("Skipped: %s", message, extra={UNREADABLE: skipped.is_unreadable})

    def to_array(self, values: Sequence[Any], arrow_type: pa.DataType | None) -> pa.Array:
        array, replaced = to_array(values, arrow_type)
        self.surrogates += replaced
        return array

    def batch(self, rows: Iterable[tuple[Sequence[Any], int]], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """Gather rows, each given with its rough size, into batches. Nothing past the limit is read."""
        held: list[Sequence[Any]] = []
        held_size = 0
        for count, (row, size) in enumerate(rows, 1):
            held.append(row)
            held_size += size
            if count == self.limit:
                break
            if len(held) == BATCH_ROWS or held_size >= BATCH_BYTES * 0.9:
                yield self._to_batch(held, schema)
                held, held_size = [], 0
        if held:
            yield self._to_batch(held, schema)

    def _to_batch(self, rows: list[Sequence[Any]], schema: pa.Schema) -> pa.RecordBatch:
        columns = zip(zip(*rows, strict=True), schema.types, strict=True)
        return pa.record_batch([self.to_array(*column) for column in columns], schema=schema)


@dataclass(frozen=True)
class Rows:
    """What a reader returns."""

    schema: pa.Schema
    read: Callable[[], Iterable[pa.RecordBatch]]
    count: int | None = None


class Dataset:
    """Rows that can be streamed any number of times. Get one from `open_dataset`."""

    def __init__(self, name: str, rows: Rows, state: ParseState, paths: Sequence[Path] = ()) -> None:
        self.name = name
        self.schema = rows.schema
        self.column_names: list[str] = rows.schema.names
        self.paths = list(paths)
        """The files behind it: pass them to a writer as `inputs`."""
        self.num_rows = rows.count and min(rows.count, state.limit or rows.count)
        """For some formats None, until the rows have been read once."""
        self._read = rows.read
        self._state = state
        self._was_read = False
        self._surrogates_on_opening = state.surrogates

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, columns={self.column_names})"

    @property
    def skipped(self) -> list[str]:
        """A message for each row, sheet, file or folder left out so far."""
        return list(self._state.skipped)

    @property
    def skipped_files(self) -> dict[str, Path]:
        """The files and folders among them, by their messages."""
        return {message: one.file for message, one in self._state.skipped.items() if one.file}

    @property
    def has_bad_rows(self) -> bool:
        return self._state.has_bad_rows

    def batches(self, max_rows: int = BATCH_ROWS, max_bytes: int = BATCH_BYTES) -> Iterator[pa.RecordBatch]:
        """The rows in order. A batch is never empty, and passes `max_bytes` only if it is a single row."""
        limit, count = self._state.limit, 0
        self._state.surrogates = self._surrogates_on_opening
        for batch in self._read():
            if limit is not None:
                batch = batch.slice(0, limit - count)
            count += batch.num_rows
            for start in range(0, batch.num_rows, max_rows):
                yield from _within(batch.slice(start, max_rows), max_bytes)
            if count == limit:
                break
        if self._state.surrogates and not self._was_read:
            message = "%s: broken characters (lone surrogates) replaced with U+FFFD: %d."
            logger.warning(message, self.name, self._state.surrogates)
        self.num_rows, self._was_read = count, True

    def to_table(self) -> pa.Table:
        """All rows, in memory."""
        return pa.Table.from_batches(self.batches(), self.schema)


class Documents(Dataset):
    """Files as rows: `id` holds a file's name and `document` its text."""

    def __init__(
        self, name: str, rows: Rows, state: ParseState, files: Mapping[str, Path], root: str
    ) -> None:
        """`rows` also have the column `PLACES`, which only `with_places` shows."""
        shown = pa.schema(field for field in rows.schema if field.name != PLACES)

        def read() -> Iterator[pa.RecordBatch]:
            return (batch.select(shown.names) for batch in rows.read())

        super().__init__(name, Rows(shown, read, rows.count), state, list(files.values()))
        self.files, self._root = files, root
        self.with_places = Dataset(name, rows, state, self.paths)

    def id_of(self, file: Path) -> str:
        return document_id(file, self._root)

    @property
    def unread(self) -> dict[str, list[str]]:
        """For each file read so far that has them, the parts that gave no text."""
        return self._state.unread


def document_id(file: Path, root: str) -> str:
    return Path(os.path.relpath(file, root)).as_posix()


def _within(batch: pa.RecordBatch, max_bytes: int) -> Iterator[pa.RecordBatch]:
    # A slice shares its whole dictionary, so counting that would halve the batch down to single rows.
    size = sum(column.nbytes for column in batch.columns if not pa.types.is_dictionary(column.type))
    if size <= max_bytes or batch.num_rows == 1:
        yield batch
    else:
        yield from _within(batch.slice(0, batch.num_rows // 2), max_bytes)
        yield from _within(batch.slice(batch.num_rows // 2), max_bytes)
