"""Data with a row for each system and document becomes data with a column for each system."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.datasets.columns import USUAL_NAMES, find_column, find_role, plain_name, row_ids
from sumkit.datasets.dataset import Dataset, ParseState, Skipped
from sumkit.datasets.frames import from_table
from sumkit.errors import InputError
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.pairing import listed
from sumkit.evaluation.predictions import PREDICTION_NAMES


def widen(
    dataset: Dataset, options: EvaluateOptions, scores: Iterable[str]
) -> tuple[Dataset, dict[str, str]]:
    """The data with a row for each document, and each system's column of summaries.

    The summaries and the columns of `scores` become "SYSTEM:COLUMN". Others come from a document's first row.
    """
    system_column = find_column(dataset, str(options.system_column), "`system_column`")
    summary_column, table = _summary_column(dataset, options.predictions), dataset.to_table()
    if not len(table):
        raise InputError(f"{dataset.name} has no rows to score. Check the file.")
    ids = [name for name in table.column_names if plain_name(name) in USUAL_NAMES["id"]]
    document_column = find_role(dataset, "document", options.document_column, taken=summary_column)
    if options.id_column:
        key: str | None = find_column(dataset, options.id_column, "`id_column`")
    else:  # An id that never repeats names the rows, not the documents.
        key = next((name for name in ids if len(_codes(table, name)[1]) < len(table)), document_column)
    if key is None:
        raise InputError(f"Cannot tell which rows of {dataset.name} share a document. Give `id_column`.")

    (systems, names), (documents, keys) = _codes(table, system_column), _codes(table, key)
    rows = _row_of_each(dataset.name, systems, names, documents, keys, key)
    if document_column and (_codes(table, document_column)[0][rows].std(axis=0) > 0).any():
        raise InputError(
            f"Rows of {dataset.name} with one {key!r} have different documents. Give `id_column`."
        )
    rows = rows[:, : options.limit]
    spread = list(
        dict.fromkeys([summary_column, *(find_column(dataset, name, "`measures`") for name in scores)])
    )
    dropped = {system_column, *spread, *ids} - {key}
    wide = table.select([name for name in table.column_names if name not in dropped]).take(rows[0])
    for name, taken in zip(names, rows, strict=True):
        for column in spread:
            wide = wide.append_column(f"{name}:{column}", table[column].take(taken))
    skipped = {message: Skipped(message) for message in dataset.skipped}
    state = ParseState(skipped=skipped, has_bad_rows=dataset.has_bad_rows)
    return Dataset(dataset.name, from_table(wide), state, dataset.paths), {
        name: f"{name}:{summary_column}" for name in names
    }


def _summary_column(dataset: Dataset, predictions: object) -> str:
    given: list[Any] = list(predictions) if isinstance(predictions, list | tuple) else [predictions]
    if len(given) > 1 or not all(isinstance(name, str) for name in given):
        raise InputError("With `system_column`, `predictions` is the one column that holds the summaries.")
    usual = [name for name in dataset.column_names if plain_name(name) in PREDICTION_NAMES]
    return find_column(dataset, [*given, *usual, "summary"][0], "`predictions`")


def _codes(table: pa.Table, column: str) -> tuple[np.ndarray, list[str]]:
    """A number for each row's value, and the distinct values in their order."""
    codes: dict[str, int] = {}
    values = (value.strip() for batch in table.to_batches() for value in row_ids(batch, column, 0))
    return np.array([codes.setdefault(value, len(codes)) for value in values]), list(codes)


def _row_of_each(
    data: str, systems: np.ndarray, names: list[str], documents: np.ndarray, keys: list[str], key: str
) -> np.ndarray:
    """The row of each system and document, of which there must be one."""
    for system, name in enumerate(names):
        counts = np.bincount(documents[systems == system], minlength=len(keys))
        for wrong, fault, fix in (
            (counts > 1, "several rows", "Name the column that tells documents apart with `id_column`."),
            (counts == 0, "no row", "Add them; an empty summary is allowed, and scores 0."),
        ):
            if found := [keys[document] for document in np.flatnonzero(wrong)]:
                raise InputError(
                    f"In {data}, the system {name!r} has {fault} for the {key} {listed(found)}. {fix}"
                )
    return np.lexsort((documents, systems)).reshape(len(names), len(keys))
