"""Python values to Arrow columns and back, with no value changed on the way.

A column whose values share no type (ids 7, 1.10 and "T-9", or nested objects) holds each value's JSON.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from sumkit.datasets.arrow_types import python_values
from sumkit.documents.decoding import replace_surrogates

MIXED = pa.json_()
_SCALARS = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


class Number(str):
    """A JSON number that a float would rewrite, such as 1.10."""


def _parse_float(spelling: str) -> float | Number:
    value = float(spelling)
    return value if repr(value) == spelling else Number(spelling)


JSON_DECODER = json.JSONDecoder(parse_float=_parse_float, strict=False)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


def to_json(value: Any) -> str:
    if isinstance(value, Number):
        return str(value)
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(to_json, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_json(str(key))}: {to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float) and math.isinf(value):
        return f'"{_ENCODER.encode(value)}"'  # JSON has no such number, and null would lose it.
    return "null" if value != value else _ENCODER.encode(value)  # Nor has it NaN.


def kind_of(value: Any) -> Any:
    """What decides a value's Arrow type. `type_for` takes the set of a column's kinds."""
    kind = type(value)
    if kind is list:
        return frozenset(map(kind_of, value))
    return Number if kind is int and value.bit_length() > 63 else kind


def type_for(kinds: set[Any]) -> pa.DataType:
    kinds = kinds - {type(None)}
    if not kinds:
        return pa.string()
    if all(isinstance(kind, frozenset) for kind in kinds):
        item = type_for(set().union(*kinds))
        return MIXED if item == MIXED else pa.list_(item)
    return _SCALARS.get(kinds.pop(), MIXED) if len(kinds) == 1 else MIXED


def to_array(values: Sequence[Any], arrow_type: pa.DataType | None) -> tuple[pa.Array, int]:
    """The values as an Arrow array, and how many lone surrogates had to be replaced."""
    if arrow_type == MIXED:
        storage, replaced = to_array([v if v is None else to_json(v) for v in values], pa.string())
        return pa.ExtensionArray.from_storage(MIXED, storage), replaced
    try:
        return pa.array(values, arrow_type), 0
    except UnicodeEncodeError:
        text, replaced = replace_surrogates(_ENCODER.encode(list(values)))
        return pa.array(json.loads(text), arrow_type), replaced


def to_values(array: pa.Array) -> list[Any]:
    values = python_values(array)
    return [v if v is None else JSON_DECODER.decode(v) for v in values] if array.type == MIXED else values


def cell_text(value: Any) -> str:
    """A value as one cell of a text table. Lists and objects are spelled as JSON."""
    if value is None or value != value:  # NaN is how pandas spells an empty cell.
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return to_json(value) if isinstance(value, list | dict | bool) else str(value)
