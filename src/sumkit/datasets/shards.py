"""The files of one split as one table."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from sumkit.datasets.dataset import Rows
from sumkit.errors import InputError


def join_shards(shards: Mapping[Path, Rows]) -> Rows:
    first, *others = shards
    schema = shards[first].schema
    for path in others:
        if sorted(shards[path].schema.names) != sorted(schema.names):
            raise InputError(f"{path} and {first} differ in their columns. Give them one at a time.")
    if any(shard.schema != schema for shard in shards.values()):
        schema = pa.schema(_common_field(shards, name) for name in schema.names)

    def read() -> Iterator[pa.RecordBatch]:
        for path, shard in shards.items():
            for batch in shard.read():
                yield batch if batch.schema == schema else _conform(batch, schema, path)

    counts = [shard.count for shard in shards.values() if shard.count is not None]
    return Rows(schema, read, sum(counts) if len(counts) == len(shards) else None)


def _common_field(shards: Mapping[Path, Rows], name: str) -> pa.Field:
    """A shard whose column is empty has a type by chance, such as pandas' float, so it has no say."""
    fields = {path: shard.schema.field(name).with_nullable(True) for path, shard in shards.items()}
    if len({field.type for field in fields.values()}) > 1:
        fields = {path: field for path, field in fields.items() if _has_values(shards[path], name)} or fields
    (first, common), *others = fields.items()
    for path, field in others:
        try:
            [common] = pa.unify_schemas(
                [pa.schema([common]), pa.schema([field])], promote_options="permissive"
            )
        except pa.ArrowException as error:
            raise InputError(
                f"The column {name!r} is {field.type} in {path}, but {common.type} in {first}. "
                "Give them one at a time."
            ) from error
    return common


def _has_values(shard: Rows, name: str) -> bool:
    return any(batch[name].null_count < batch.num_rows for batch in shard.read())


def _conform(batch: pa.RecordBatch, schema: pa.Schema, path: Path) -> pa.RecordBatch:
    def column(field: pa.Field) -> pa.Array:
        array = batch[field.name]
        return pa.nulls(len(array), field.type) if array.null_count == len(array) else array.cast(field.type)

    try:
        return pa.record_batch(list(map(column, schema)), schema=schema)
    except pa.ArrowException as error:
        raise InputError(f"{path} does not fit the other shards' types ({error}). Give it alone.") from error
