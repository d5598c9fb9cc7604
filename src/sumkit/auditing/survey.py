"""One pass over every split, which leaves a few hundred bytes for each row and none of its text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.auditing.duplicates import cluster_rows
from sumkit.auditing.likeness import Likeness
from sumkit.auditing.profile import Arrays, ProfileJob
from sumkit.datasets.columns import Columns, find_column, find_columns, row_ids
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.jit import Ints
from sumkit.jobs.runner import Runner

SIMILARITY = 0.7


@dataclass(frozen=True)
class Source:
    """A split, and which of its columns is which."""

    name: str
    dataset: Dataset
    columns: Columns
    group_column: str | None = None


def find_sources(datasets: Mapping[str, Dataset], group_by: str | None = None, **names: Any) -> list[Source]:
    """`names` are the arguments of `find_columns`."""
    return [
        Source(name, own, find_columns(own, **names), group_by and find_column(own, group_by, "--group-by"))
        for name, own in datasets.items()
    ]


@dataclass(frozen=True)
class Survey:
    """The splits' rows, end to end. Split i owns rows `bounds[i]:bounds[i + 1]`."""

    sources: list[Source]
    bounds: list[int]
    ids: pa.ChunkedArray
    values: Arrays
    clusters: Ints
    """For each row, the first row that a chain of equal or nearly equal documents links it to."""
    likeness: Likeness
    groups: Ints
    group_names: list[str]

    def __len__(self) -> int:
        return self.bounds[-1]

    @cached_property
    def splits(self) -> Ints:
        return np.repeat(np.arange(len(self.sources), dtype=np.int32), np.diff(self.bounds))

    @property
    def skipped(self) -> list[str]:
        return [message for source in self.sources for message in source.dataset.skipped]

    def ids_of(self, rows: Ints) -> list[str]:
        return self.ids.take(rows).to_pylist()


def survey(
    sources: list[Source],
    wanted: Iterable[str],
    runner: Runner,
    *,
    similarity: float = SIMILARITY,
    language: str | None = None,
) -> Survey:
    if not 0.5 <= similarity <= 1:
        raise InputError(
            f"similarity must be from 0.5 to 1, not {similarity}. 1 finds only exact duplicates."
        )
    # A bytearray grows in place, where joining the batches' arrays would need twice the memory.
    buffers: defaultdict[str, bytearray] = defaultdict(bytearray)
    codes: dict[str, int] = {}
    ids, bounds = [], [0]
    for source in sources:
        job = ProfileJob(source.columns, frozenset(wanted), language)
        bounds.append(bounds[-1])
        for rows, start, measured in runner.map(job, source.dataset, f"Measuring {source.name}"):
            names = row_ids(rows, source.group_column, 0) if source.group_column else []
            groups = np.array([codes.setdefault(name.strip(), len(codes)) for name in names], np.int32)
            last = measured | {"group": groups}
            for name, column in last.items():
                buffers[name] += column.tobytes()
            ids.append(pa.array(source.columns.ids(rows, start), pa.large_string()))
            bounds[-1] += rows.num_rows
        if bounds[-1] == bounds[-2]:
            raise InputError(f"{source.dataset.name} has no rows.")
    values = {
        name: np.frombuffer(buffers.pop(name), own.dtype).reshape(-1, *own.shape[1:])
        for name, own in last.items()
    }
    sketches = values.pop("sketch")
    clusters = cluster_rows(values["document_hash"], sketches, values["document_words"] > 0, similarity)
    likeness = Likeness(clusters, sketches, similarity)
    groups = values.pop("group")
    return Survey(sources, bounds, pa.chunked_array(ids), values, clusters, likeness, groups, list(codes))
