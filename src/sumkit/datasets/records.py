"""JSON and JSON Lines. A first pass finds every key and its type, so that no late row can surprise."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.datasets.cells import JSON_DECODER, kind_of, type_for
from sumkit.datasets.columns import USUAL_NAMES, plain_name
from sumkit.datasets.dataset import ParseState, Rows
from sumkit.documents.decoding import open_lines, replace_surrogates
from sumkit.documents.paths import suffix_of
from sumkit.errors import InputError

MAX_JSON_CHARACTERS = 500_000_000
MAX_COLUMNS = 10_000
_MAX_SETTINGS_BYTES = 1_000_000
OMIT_NULLS = {b"sumkit": b"omit nulls"}
"""Field metadata for a key that some rows lack, so that JSON output lacks it in the same rows."""

Records = Iterable[tuple[dict[str, Any], int]]


def read_json(paths: list[Path], state: ParseState) -> Rows:
    """Files that hold an object a line, or one JSON value, whatever their extension."""
    sources = [_records_of(path, state) for path in paths]

    def records() -> Records:
        return (record for source in sources for record in source())

    shapes = Counter((tuple(r), tuple(map(kind_of, r.values()))) for r, _ in islice(records(), state.limit))
    kinds: defaultdict[str, set[Any]] = defaultdict(set)
    present: Counter[str] = Counter()
    for shape, rows in shapes.items():
        for key, kind in zip(*shape, strict=True):
            kinds[key].add(kind)
            present[key] += rows
    count = shapes.total()
    if len(kinds) > MAX_COLUMNS:
        raise InputError(f"{paths[0]} has over {MAX_COLUMNS:,} different keys. Give each row the same keys.")
    if not kinds:
        raise InputError(f"{paths[0]} has no rows. It needs one JSON object for each.")
    schema = pa.schema(
        pa.field(
            replace_surrogates(key)[0],
            type_for(kinds[key]),
            metadata=OMIT_NULLS if present[key] < count and type(None) not in kinds[key] else None,
        )
        for key in kinds
    )

    def read() -> Iterator[pa.RecordBatch]:
        return state.batch(((list(map(record.get, kinds)), size) for record, size in records()), schema)

    return Rows(schema, read, count)


def is_one_object(path: Path) -> bool:
    """Whether this is a .json file of a single object, as settings are, rather than of rows."""
    if suffix_of(path) != ".json":
        return False
    with suppress(OSError, InputError):
        if path.stat().st_size > _MAX_SETTINGS_BYTES or _has_object_per_line(path):
            return False
        return len(list(_read_whole(path, ParseState()))) < 2
    return True  # Settings may have comments, which JSON does not allow.


def _records_of(path: Path, state: ParseState) -> Callable[[], Records]:
    if _has_object_per_line(path):
        return lambda: _read_lines(path, state)
    records = _read_whole(path, state)
    return lambda: records


def _has_object_per_line(path: Path) -> bool:
    with open_lines(path, MAX_JSON_CHARACTERS) as lines:
        top = list(islice(filter(None, map(str.strip, lines)), 3))
    if len(top) == 1 or (top and top[0].startswith("[")):
        return False
    return not top or any(line.startswith("{") and line.endswith("}") for line in top[:2])


def _read_lines(path: Path, state: ParseState) -> Records:
    with open_lines(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                record = JSON_DECODER.decode(line.lstrip("\ufeff"))
            except (ValueError, RecursionError) as error:
                state.bad_row(f"{path}, line {number:,}", f"is not valid JSON ({_cause(error)})")
                continue
            if isinstance(record, dict):
                yield record, len(line)
            else:
                state.bad_row(f"{path}, line {number:,}", "is not a JSON object")


def _read_whole(path: Path, state: ParseState) -> Records:
    parts, size = [], 0
    with open_lines(path, MAX_JSON_CHARACTERS) as lines:
        for line in lines:
            parts.append(line)
            size += len(line)
            if size > MAX_JSON_CHARACTERS:
                raise InputError(f"{path} is over the limit of 500 MB for one JSON value. Use JSON Lines.")
    try:
        rows = _rows_in(JSON_DECODER.decode("".join(parts)))
    except (ValueError, RecursionError) as error:
        where = f"{path}, line {getattr(error, 'lineno', 1):,}"
        raise InputError(f"{where} is not valid JSON ({_cause(error)}). Fix it there.") from error
    records = []
    for number, row in enumerate(rows, 1):
        if isinstance(row, dict):
            records.append((row, size // len(rows)))
        else:
            state.bad_row(f"{path}, item {number:,}", "is not a JSON object")
    return records


def _rows_in(value: Any) -> list[Any]:
    """A list of rows, the one such list inside an object, an object of columns, or a single row."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if value and all(isinstance(column, dict) for column in value.values()):
        index = next(iter(value.values()))
        if all(key.isdigit() for key in index):
            return [{name: column.get(key) for name, column in value.items()} for key in index]
        return [{"id": key, **row} for key, row in value.items()]
    columns = list(value.values())
    lists = [item for item in columns if isinstance(item, list) and item and isinstance(item[0], dict)]
    if len(lists) == 1 and not _is_one_row(value, lists[0][0]):
        return lists[0]
    if len(columns) > 1 and all(isinstance(x, list) and len(x) == len(columns[0]) for x in columns):
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    return [value]


def _is_one_row(outer: dict[str, Any], inner: dict[str, Any]) -> bool:
    """Beside a document, a list may hold its comments. Beside the rows, "source" may name a publisher."""
    documents = {plain_name(key) for key in outer if _is_document(key) and isinstance(outer[key], str)}
    is_publisher = (
        documents == {"source"} and len(outer.get("source", "")) < 100 and any(map(_is_document, inner))
    )
    return bool(documents) and not is_publisher


def _is_document(key: str) -> bool:
    return plain_name(key) in USUAL_NAMES["document"]


def _cause(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    near = error.doc[max(0, error.pos - 15) : error.pos + 15].strip()
    return f"{error.msg.removesuffix(' at')} at column {error.colno:,}, near {near!r}"
