"""One pass over every split, which leaves a few hundred bytes for each row and none of its text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.auditing.duplicates import NearDuplicateIndex, cluster_rows
from sumkit.auditing.options import SIMILARITY, SurveyOptions
from sumkit.auditing.profile import Arrays, ProfileJob
from sumkit.checking.measures import MissingFacts, Support
from sumkit.datasets.columns import Columns, find_column, find_columns, row_ids
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.jit import Ints
from sumkit.jobs.runner import Runner
from sumkit.measures.baselines import Baselines
from sumkit.measures.catalogue import AUDITED, with_added
from sumkit.measures.continuity import Continuity
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.measure import Measure, Metric, as_measures
from sumkit.measures.position import Position

# The faults that a row has when one of its measures is above 0.
MEASURED_FAULTS = {
    "unsupported_number": "missing_numbers",
    "unsupported_name": "missing_names",
    "unsupported_sentence": "unsupported",
}
# From what is trained on to what is held out most strictly. Any other name takes the empty place.
_SPLIT_ORDER = (
    "train",
    "",
    "(val(id(ation)?)?|dev(el(opment)?)?|eval)(set)?(?![a-z])",
    "test(ing|set|s)?(?![a-z])",
)
UNNAMED_RANK = _SPLIT_ORDER.index("")
_OTHER_COLUMNS = ("split", "row", "id", "group", "sketch", "tenths", "document_hash", "summary_hash")


@dataclass(frozen=True)
class Split:
    """A split, and which of its columns is which."""

    name: str
    dataset: Dataset
    columns: Columns
    group_column: str | None = None


def split_rank(name: str) -> int:
    """The place of a split's name in _SPLIT_ORDER."""
    name = re.split(r"[/\\]", name.lower())[-1]
    ranks = (
        rank for rank, word in enumerate(_SPLIT_ORDER) if word and re.search(rf"(?<![a-z])({word})", name)
    )
    return min(ranks, default=UNNAMED_RANK)


def find_splits(datasets: Mapping[str, Dataset], group_by: str | None = None, **names: Any) -> list[Split]:
    """`names` are the arguments of `find_columns`."""
    return [
        Split(name, data, find_columns(data, **names), group_by and find_column(data, group_by, "`group_by`"))
        for name, data in datasets.items()
    ]


def input_files(sources: list[Split]) -> list[Path]:
    return [path for source in sources for path in source.dataset.paths]


def added_measures(options: SurveyOptions) -> tuple[tuple[Measure, ...], dict[str, Metric]]:
    """The measures beyond the usual ones, and the metrics of all."""
    added = (*Support.asked_for(options), *as_measures(options.measures))
    if any("references" in measure.inputs for measure in added):
        raise InputError("Here a row has only a document and a summary, so a measure cannot read references.")
    return added, with_added(AUDITED, added, reserved=(*_OTHER_COLUMNS, "missing_numbers", "missing_names"))


@dataclass(frozen=True)
class Survey:
    """The splits' rows, end to end. Split i owns rows `bounds[i]:bounds[i + 1]`."""

    sources: list[Split]
    bounds: list[int]
    ids: pa.ChunkedArray
    values: Arrays
    clusters: Ints
    """For each row, the first row that a chain of equal or nearly equal documents links it to."""
    near_duplicates: NearDuplicateIndex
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
    sources: list[Split],
    wanted: Iterable[str],
    runner: Runner,
    similarity: float = SIMILARITY,
    language: str | None = None,
    added: Sequence[Measure] = (),
) -> Survey:
    """`wanted` names the metrics and faults to find. Only the measures that give one of them are run."""
    wanted = frozenset(wanted)
    wanted |= {column for fault, column in MEASURED_FAULTS.items() if fault in wanted}
    usual = (
        Extractivity(),
        Continuity(language=language),
        Position(),
        Baselines(language),
        MissingFacts(language),
    )
    measures = tuple(
        one for one in (*usual, *added) if any(metric.column in wanted for metric in one.metrics)
    )
    # A bytearray grows in place, where joining the batches' arrays would need twice the memory.
    buffers: defaultdict[str, bytearray] = defaultdict(bytearray)
    codes: dict[str, int] = {}
    ids, bounds = [], [0]
    for source in sources:
        job = ProfileJob(measures, source.columns, wanted)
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
        name: np.frombuffer(buffers.pop(name), column.dtype).reshape(-1, *column.shape[1:])
        for name, column in last.items()
    }
    sketches = values.pop("sketch")
    clusters = cluster_rows(values["document_hash"], sketches, values["document_words"] > 0, similarity)
    index = NearDuplicateIndex(clusters, sketches, similarity)
    groups = values.pop("group")
    return Survey(sources, bounds, pa.chunked_array(ids), values, clusters, index, groups, list(codes))
