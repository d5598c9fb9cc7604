"""Data that is already in Python: frames, Arrow tables, Hugging Face datasets, lists of dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from sumkit.datasets.cells import MIXED, kind_of, type_for
from sumkit.datasets.dataset import Reading, Rows
from sumkit.errors import InputError


def read_object(data: Any, reading: Reading) -> Rows:
    library = next((c.__module__ for c in type(data).__mro__ if "DataFrame" in c.__name__), "")
    if hasattr(data, "with_format") and hasattr(data, "num_rows"):
        return _from_hugging_face(data)
    if library.startswith("pandas"):
        return _from_pandas(data.iloc[: reading.limit], reading)
    if hasattr(data, "__arrow_c_stream__"):
        return from_table(pa.table(data))
    if isinstance(data, Mapping) and all(isinstance(column, list | tuple) for column in data.values()):
        if len({len(column) for column in data.values()}) > 1:
            lengths = ", ".join(f"{name!r} has {len(column)}" for name, column in data.items())
            raise InputError(f"The columns differ in length: {lengths}. Give each the same number of rows.")
        return from_columns(data, reading)
    if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        records = list(islice(_only_dicts(data, reading), reading.limit))
        if not records:
            raise InputError("The data has no rows. Give at least one dict.")
        names = dict.fromkeys(name for record in records for name in record)
        return from_columns({name: [record.get(name) for record in records] for name in names}, reading)
    raise InputError(
        f"Cannot read a {type(data).__name__} as a dataset. Give a path, a Hugging Face name or Dataset, "
        "a pandas or Polars frame, an Arrow table or a list of dicts."
    )


def from_table(table: pa.Table) -> Rows:
    table = table.cast(without_views(table.schema))
    return Rows(table.schema, table.to_batches, table.num_rows)


def from_columns(columns: Mapping[Any, Sequence[Any]], reading: Reading) -> Rows:
    return from_table(pa.table({str(name): _to_array(values, reading) for name, values in columns.items()}))


def without_views(schema: pa.Schema) -> pa.Schema:
    """Many Arrow functions refuse the string views that Polars uses."""

    def plain_field(field: pa.Field) -> pa.Field:
        return field.with_type(plain(field.type))

    def plain(arrow_type: pa.DataType) -> pa.DataType:
        if pa.types.is_large_list(arrow_type):
            return pa.large_list(plain_field(arrow_type.value_field))
        if pa.types.is_fixed_size_list(arrow_type):
            return pa.list_(plain_field(arrow_type.value_field), arrow_type.list_size)
        if pa.types.is_struct(arrow_type):
            return pa.struct(map(plain_field, arrow_type))
        if pa.types.is_dictionary(arrow_type):
            return pa.dictionary(arrow_type.index_type, plain(arrow_type.value_type), arrow_type.ordered)
        return {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(
            arrow_type, arrow_type
        )

    return pa.schema(map(plain_field, schema), schema.metadata)


def _to_array(values: Sequence[Any], reading: Reading) -> pa.Array:
    values = [None if isinstance(value, float) and value != value else value for value in values]
    kinds = set(map(kind_of, values)) - {type(None)}
    arrow_type = type_for(kinds)
    if arrow_type == MIXED and len(kinds) == 1:
        try:
            return reading.to_array(values, None)  # Dates, NumPy values and whatever else Arrow knows.
        except (pa.ArrowException, OverflowError):
            pass
    return reading.to_array(values, arrow_type)


def _only_dicts(items: Iterable[Any], reading: Reading) -> Iterator[Mapping[Any, Any]]:
    for number, item in enumerate(items, 1):
        if isinstance(item, Mapping):
            yield item
        else:
            reading.bad_row(f"Item {number:,} of the data", f"is a {type(item).__name__}, not a dict")


def _from_pandas(frame: Any, reading: Reading) -> Rows:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    if not frame.columns.is_unique:
        raise InputError(f"The frame repeats a column name: {list(frame.columns)}. Rename or drop one.")
    arrays = {}
    for name, column in frame.items():
        try:
            arrays[str(name)] = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, UnicodeEncodeError):
            arrays[str(name)] = _to_array(column.where(column.notna(), None).tolist(), reading)
    return from_table(pa.table(arrays))


def _from_hugging_face(dataset: Any) -> Rows:
    arrow = dataset.with_format("arrow")

    def read() -> Iterator[pa.RecordBatch]:
        for table in arrow.iter(1024):
            yield from table.combine_chunks().to_batches()

    return Rows(arrow[:0].schema, read, dataset.num_rows)
