"""A dataset as pairs of a document and a summary, and which of them validate a model."""

import heapq
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa

from sumkit.datasets.columns import Columns, find_columns
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.options import RowOptions
from sumkit.datasets.sources import open_dataset, open_splits
from sumkit.errors import InputError
from sumkit.training.options import NeuralOptions, PairColumnOptions

MAX_VALIDATION_PAIRS = 1000
_VALIDATION_SHARE = 0.05
_VALIDATION_NAMES = ("validation", "valid", "val", "dev")


class Pair(NamedTuple):
    document: str
    summary: str


def document_hash(document: str, seed: int = 0) -> int:
    """A seeded hash that copies of a document share, so that none can be on both sides of a split."""
    words = f"{seed} {' '.join(document.lower().split())}"
    return int.from_bytes(blake2b(words.encode(), digest_size=8).digest())


@dataclass(frozen=True)
class PairDataset:
    """A dataset, and which of its columns is which."""

    dataset: Dataset
    columns: Columns

    @classmethod
    def of(cls, dataset: Dataset, options: PairColumnOptions) -> PairDataset:
        return cls(dataset, find_columns(dataset, **options.values(PairColumnOptions)))

    def pairs(self) -> Iterator[Pair]:
        for batch in self.dataset.batches():
            yield from usable_pairs(self.columns, batch)


def open_data(options: NeuralOptions) -> tuple[PairDataset, PairDataset | None]:
    """The training data, and the validation data if it is given or stands beside it as a split."""
    splits = open_splits(options.data, **options.values(RowOptions))
    if isinstance(options.data, list | tuple) and len(splits.keys() - {*_VALIDATION_NAMES, "test"}) > 1:
        raise InputError(
            f"A neural model trains on one dataset, not on {', '.join(splits)}. Join them into one."
        )
    if len(splits) > 1 and "train" not in splits:
        raise InputError(f"The data has several splits: {', '.join(splits)}. Choose one with `split`.")
    training = splits.pop("train" if len(splits) > 1 else next(iter(splits)))
    other = next((splits[name] for name in _VALIDATION_NAMES if name in splits), None)
    if options.validation is not None:
        other = open_dataset(options.validation, skip_bad_rows=options.skip_bad_rows, config=options.config)
    return PairDataset.of(training, options), None if other is None else PairDataset.of(other, options)


def validation_pairs(training: PairDataset, validation: PairDataset | None) -> dict[int, Pair]:
    """By document hash: a sample of the validation data, or else a twentieth of the training data."""
    source, lowest, count = validation or training, dict[int, Pair](), 0
    heap: list[int] = []
    rows: Counter[int] = Counter()
    for pair in source.pairs():
        count, key = count + 1, document_hash(pair.document)
        rows[key] += 1
        if key not in lowest:
            lowest[key] = pair
            heapq.heappush(heap, -key)
            if len(heap) > MAX_VALIDATION_PAIRS:
                highest = -heapq.heappop(heap)
                del lowest[highest], rows[highest]
    if len(lowest) < (1 if validation else 2):
        raise InputError(f"{source.dataset.name} has too few rows with both a document and a summary.")
    keys = sorted(lowest)
    if not validation:  # A document with several summaries takes all of its rows out of training.
        size = bisect(list(accumulate(rows[key] for key in keys)), round(count * _VALIDATION_SHARE))
        keys = keys[: min(max(size, 1), len(keys) - 1)]
    return {key: lowest[key] for key in keys}


def usable_pairs(columns: Columns, rows: pa.RecordBatch) -> list[Pair]:
    pairs = map(Pair, columns.documents(rows), columns.summaries(rows), strict=True)
    return [pair for pair in pairs if pair.document.strip() and pair.summary.strip()]
