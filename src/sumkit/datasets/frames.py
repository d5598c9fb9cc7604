"""Data that is already in Python: frames, Arrow tables, Hugging Face datasets, lists of dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from sumkit.datasets.arrow_types import without_views
from sumkit.datasets.cells import MIXED, kind_of, type_for
from sumkit.datasets.dataset import ParseState, Rows
from sumkit.errors import InputError


def read_object(data: Any, state: ParseState) -> Rows:
    library = next((c.__module__ for c in type(data).__mro__ if "DataFrame" in c.__name__), "")
    if hasattr(data, "with_format") and hasattr(data, "num_rows"):
        return _from_hugging_face(data)
    if library.startswith("pandas"):
        return _from_pandas(data.iloc[: state.limit], state)
    if hasattr(data, "__arrow_c_stream__"):
        return from_table(pa.table(data))
    if isinstance(data, Mapping) and all(isinstance(column, list | tuple) for column in data.values()):
        if len({len(column) for column in data.values()}) > 1:
            lengths = ", ".join(f"{name!r} has {len(column)}" for name, column in data.items())
            raise InputError(f"The columns differ in length: {lengths}. Give each the same number of rows.")
        return from_columns(data, state)
    if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        records = list(islice(_only_dicts(data, state), state.limit))
        if not records:
            raise InputError("The data has no rows. Give at least one dict.")
        names = dict.fromkeys(name for record in records for name in record)
        return from_columns({name: [record.get(name) for record in records] for name in names}, state)
    raise InputError(
        f"Cannot read a {type(data).__name__} as a dataset. Give a path, a Hugging Face name or Dataset, "
        "a pandas or Polars frame, an Arrow table or a list of dicts."
    )


def from_table(table: pa.Table) -> Rows:
    table = table.cast(without_views(table.schema))
    return Rows(table.schema, table.to_batches, table.num_rows)


def from_columns(columns: Mapping[Any, Sequence[Any]], state: ParseState) -> Rows:
    return from_table(pa.table({str(name): _to_array(values, state) for name, values in columns.items()}))


def _to_array(values: Sequence[Any], state: ParseState) -> pa.Array:
    values = [None if isinstance(value, float) and value != value else value for value in values]
    kinds = set(map(kind_of, values)) - {type(None)}
    arrow_type = type_for(kinds)
    if arrow_type == MIXED and len(kinds) == 1:
        try:
            return state.to_array(values, None)  # Dates, NumPy values and whatever else Arrow knows.
        except pa.ArrowException, OverflowError:
            pass
    return state.to_array(values, arrow_type)


def _only_dicts(items: Iterable[Any], state: ParseState) -> Iterator[Mapping[Any, Any]]:
    for number, item in enumerate(items, 1):
        if isinstance(item, Mapping):
            yield item
        else:
            state.bad_row(f"Item {number:,} of the data", f"is a {type(item).__name__}, not a dict")


def _from_pandas(frame: Any, state: ParseState) -> Rows:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise InputError(f"The frame repeats a column name: {list(frame.columns)}. Rename or drop one.")
    arrays = {}
    for name, column in frame.items():
        try:
            arrays[str(name)] = pa.array(column, from_pandas=True)
        except pa.ArrowException, OverflowError, UnicodeEncodeError:
            arrays[str(name)] = _to_array(column.where(column.notna(), None).tolist(), state)
    return from_table(pa.table(arrays))


def _from_hugging_face(dataset: Any) -> Rows:
    arrow = dataset.with_format("arrow")

    def read() -> Iterator[pa.RecordBatch]:
        for table in arrow.iter(1024):
            yield from table.combine_chunks().to_batches()

    return Rows(arrow[:0].schema, read, dataset.num_rows)
