"""Reading summaries that come from outside the dataset, in a file or a Python object."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any

from sumkit.datasets.columns import find_column, find_role, plain_name, text_lists, texts
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.files import read_lines
from sumkit.datasets.sources import open_dataset
from sumkit.documents.paths import TABLE_SUFFIXES, suffix_of
from sumkit.errors import InputError
from sumkit.evaluation.pairing import (
    ById,
    Cell,
    InOrder,
    listed,
    refuse_another_order,
    refuse_repeats,
    refuse_shift,
)

PREDICTION_NAMES = (
    *("prediction", "predictions", "pred", "generated_summary", "predicted_summary", "generated_text"),
    *("generated", "hypothesis", "hyp", "candidate", "output"),
)

logger = logging.getLogger("sumkit")


def read_outside(
    label: str, source: Any, dataset: Dataset, id_column: str | None, skip_bad_rows: bool
) -> InOrder | ById:
    """Read a file (FILE or FILE:COLUMN), a list of texts, a dict from id to text, or a frame or table."""
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        summaries, ids = _from_file(name, dataset, id_column, skip_bad_rows)
    else:
        name = f"The input for {label!r}"
        summaries, ids = _from_object(name, source, dataset, id_column)
    if ids is None:
        return InOrder(name, summaries)
    ids = [row.strip() for row in ids]
    refuse_repeats(name, ids)
    if id_column is not None:
        return ById(name, dict(zip(ids, summaries, strict=True)))
    if ids not in ([str(row + first) for row in range(len(ids))] for first in (0, 1)):
        raise InputError(
            f"{name} has ids, but {dataset.name} has no column with a usual id name to join them to. "
            "Name that column with `id_column`, or remove the ids to pair the rows by position."
        )
    return InOrder(name, summaries)


def is_plural(column: str) -> bool:
    """A list in such a column holds several references; in any other, the sentences of one."""
    return plain_name(column).endswith(("references", "refs", "summaries", "targets"))


def is_file(path: str | os.PathLike[str]) -> bool:
    """False, rather than an error, for text that could not be a file's name."""
    return os.path.isfile(path)  # noqa: PTH113


def is_lines_file(path: str | os.PathLike[str]) -> bool:
    return is_file(path) and suffix_of(path) not in TABLE_SUFFIXES


def split_file_and_column(source: str) -> tuple[str, str | None]:
    # A shell leaves the ~ of NAME=~/file alone.
    source = os.path.expanduser(source)  # noqa: PTH111
    path, _, column = source.rpartition(":")
    return (path, column) if is_file(path) and not is_file(source) else (source, None)


_Read = tuple[list[Cell], list[str] | None]
"""Summaries, and their ids if they have any."""


def _from_file(source: str, dataset: Dataset, id_column: str | None, skip_bad_rows: bool) -> _Read:
    path, column = split_file_and_column(source)
    if not is_file(path):
        raise InputError(
            f"{source[:200]!r} is neither a file nor a column of {dataset.name}, whose columns are "
            f"{listed(dataset.column_names, 50)}. Check the name and the folder."
        )
    if is_lines_file(path) and column is None:
        lines = read_lines(path)
        if any(lines) and all(line.startswith('{"') and line.endswith("}") for line in lines if line):
            raise InputError(f"{path} holds JSON Lines, not plain summaries. End its name in .jsonl.")
        return _cells(path, lines), None
    if suffix_of(path) == ".json" and column is None and (bare := _bare_json(path)):
        return _from_object(path, bare, dataset, id_column)
    table = open_dataset(path, skip_bad_rows=skip_bad_rows)
    summaries, ids = _from_table(table, column, dataset, id_column)
    if ids is None:
        refuse_shift(path, dataset, table)
    return summaries, ids


def _bare_json(path: str) -> Any:
    """A JSON list of texts, or an object from id to text, which no dataset reader takes for rows."""

    def pairs(items: list[tuple[str, Any]]) -> dict[str, Any]:
        refuse_repeats(path, [key for key, _ in items])
        return dict(items)

    try:
        value = json.loads("\n".join(read_lines(path)), object_pairs_hook=pairs)
    except json.JSONDecodeError, RecursionError:
        return None
    if isinstance(value, dict):
        is_row = any(plain_name(key) in (*PREDICTION_NAMES, "id") for key in value)
        return value if not is_row and all(map(_is_text, value.values())) else None
    return value if isinstance(value, list) and all(map(_is_text, value)) else None


def _from_object(name: str, source: Any, dataset: Dataset, id_column: str | None) -> _Read:
    if isinstance(source, Mapping):
        return _cells(name, source.values()), [str(key) for key in source]
    if hasattr(source, "iloc") and source.ndim == 1:
        source = source.to_frame("prediction")
    if hasattr(source, "columns") or hasattr(source, "column_names"):
        return _from_table(open_dataset(source), None, dataset, id_column)
    if not isinstance(source, Iterable) or isinstance(source, set | bytes):
        raise InputError(
            f"{name} is a {type(source).__name__}. Give a column's name, a file or a list of texts."
        )
    items = source.to_pylist() if hasattr(source, "to_pylist") else list(source)
    if items and isinstance(items[0], Mapping):
        return _from_table(open_dataset(items), None, dataset, id_column)
    return _cells(name, items), None


def _is_text(value: Any) -> bool:
    """A text, a list of sentences, or one of the ways to spell a missing value."""
    if isinstance(value, list | tuple):
        return all(isinstance(sentence, str) for sentence in value)
    return isinstance(value, str) or value is None or (isinstance(value, float) and value != value)


def _cells(name: str, values: Iterable[Any]) -> list[Cell]:
    cells = []
    for position, value in enumerate(values, 1):
        if not _is_text(value):
            raise InputError(f"{name} has a {type(value).__name__} as item {position:,}. Give only texts.")
        cells.append(list(value) if isinstance(value, tuple) else value)
    batches = open_dataset({"prediction": cells}).batches()
    return [cell for batch in batches for cell in text_lists(batch, "prediction")]


def _from_table(table: Dataset, column: str | None, dataset: Dataset, id_column: str | None) -> _Read:
    same_name = [
        name for name in table.column_names if id_column and plain_name(name) == plain_name(id_column)
    ]
    table_id = same_name[0] if same_name else find_role(table, "id")
    is_named = column is not None
    column = find_column(table, column, "FILE:COLUMN") if column else _summary_column(table, table_id)
    keeps_lists = is_named or is_plural(column)
    if not table_id:
        refuse_another_order(table, dataset, column)
    if id_column and not table_id:
        logger.info("%s has no column %r, so its rows are paired by position.", table.name, id_column)
    summaries, ids = [], []
    for batch in table.batches():
        summaries += text_lists(batch, column) if keeps_lists else [[text] for text in texts(batch, column)]
        ids += texts(batch, table_id) if table_id else []
    return summaries, ids if table_id else None


def _summary_column(table: Dataset, table_id: str | None) -> str:
    others = [name for name in table.column_names if name and name != table_id]
    found = [name for name in others if plain_name(name) in PREDICTION_NAMES] or others
    if len(found) != 1:
        raise InputError(
            f"Cannot tell which column of {table.name} holds the summaries to score. Its columns are "
            f"{listed(table.column_names, 50)}. Call one 'prediction', or give {table.name}:COLUMN."
        )
    return found[0]
