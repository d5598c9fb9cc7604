"""Arrow types that need care: Polars' views, and times that are finer than Python's."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

_PLAIN_OF_VIEW = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def without_views(schema: pa.Schema) -> pa.Schema:
    """Many Arrow functions refuse the string views that Polars uses."""
    fields = (_with_leaves(field, lambda leaf: _PLAIN_OF_VIEW.get(leaf, leaf)) for field in schema)
    return pa.schema(fields, schema.metadata)


def python_values(array: pa.Array) -> list[Any]:
    """As `to_pylist`, which raises for nanoseconds. A time that has some is text, with all nine digits."""
    field = pa.field("", array.type)
    counts = _with_leaves(field, lambda leaf: pa.int64() if _has_nanoseconds(leaf) else leaf).type
    if counts == array.type:
        return list(array.to_pylist())
    return [_with_times(value, array.type) for value in array.cast(counts).to_pylist()]


def _with_leaves(field: pa.Field, change: Callable[[pa.DataType], pa.DataType]) -> pa.Field:
    """The field with `change` applied to each type that is not nested."""
    kind = field.type
    if pa.types.is_list(kind):
        kind = pa.list_(_with_leaves(kind.value_field, change))
    elif pa.types.is_large_list(kind):
        kind = pa.large_list(_with_leaves(kind.value_field, change))
    elif pa.types.is_fixed_size_list(kind):
        kind = pa.list_(_with_leaves(kind.value_field, change), kind.list_size)
    elif pa.types.is_struct(kind):
        kind = pa.struct([_with_leaves(member, change) for member in kind])
    elif pa.types.is_map(kind):
        kind = pa.map_(kind.key_field, _with_leaves(kind.item_field, change), kind.keys_sorted)
    elif pa.types.is_dictionary(kind):
        kind = pa.dictionary(kind.index_type, change(kind.value_type), kind.ordered)
    else:
        kind = change(kind)
    return field.with_type(kind)


def _has_nanoseconds(kind: pa.DataType) -> bool:
    return getattr(kind, "unit", None) == "ns"


def _with_times(value: Any, kind: pa.DataType) -> Any:
    if value is None:
        return None
    if _has_nanoseconds(kind):
        return _time(value, kind)
    if pa.types.is_struct(kind):
        return {member.name: _with_times(value[member.name], member.type) for member in kind}
    if pa.types.is_map(kind):
        return [(key, _with_times(item, kind.item_type)) for key, item in value]
    if pa.types.is_dictionary(kind):
        return _with_times(value, kind.value_type)
    return [_with_times(item, kind.value_type) for item in value] if isinstance(value, list) else value


def _time(count: int, kind: pa.DataType) -> Any:
    microseconds, nanoseconds = divmod(count, 1000)
    if pa.types.is_timestamp(kind):
        coarse = pa.timestamp("us", kind.tz)
    else:
        coarse = pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
    time = pa.scalar(microseconds, coarse).as_py()
    if not nanoseconds:
        return time
    if pa.types.is_duration(kind):
        return f"{str(time).partition('.')[0]}.{time.microseconds:06}{nanoseconds:03}"
    seconds, _, rest = time.isoformat(timespec="microseconds").replace("T", " ").partition(".")
    return f"{seconds}.{rest[:6]}{nanoseconds:03}{rest[6:]}"
