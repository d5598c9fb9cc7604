"""From a user's data to training and validation examples."""

import heapq
import logging
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sumkit.datasets.columns import Columns, find_columns
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.sources import open_dataset, open_splits
from sumkit.errors import InputError
from sumkit.filtering.options import ScorerOptions
from sumkit.jobs.ragged import PackedExamples, Ragged, pack
from sumkit.jobs.runner import Runner, Work
from sumkit.summarizing.fitting import InputFitter
from sumkit.training.filter_trial import Pair

if TYPE_CHECKING:
    from sumkit.training.method import Method

logger = logging.getLogger("sumkit")

MOST_VALIDATION_PAIRS = 1000
_VALIDATION_SHARE = 0.05
_VALIDATION_NAMES = ("validation", "valid", "val", "dev")
_BATCH_BYTES = 1 << 19


def lot_of(document: str, seed: int = 0) -> int:
    """A seeded lot that copies of a document share, so that none can be on both sides of a split."""
    words = f"{seed} {' '.join(document.lower().split())}"
    return int.from_bytes(blake2b(words.encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Data:
    """A dataset, and which of its columns is which."""

    dataset: Dataset
    columns: Columns

    def pairs(self) -> Iterator[Pair]:
        for batch in self.dataset.batches():
            yield from _usable(self.columns, batch)


def open_data(
    data: Any, validation: Any, columns: dict[str, Any], **reading: Any
) -> tuple[Data, Data | None]:
    """The training data, and the validation data if it is given or stands beside it as a split."""
    splits = open_splits(data, **reading)
    if isinstance(data, list | tuple) and len(splits.keys() - {*_VALIDATION_NAMES, "test"}) > 1:
        raise InputError(
            f"A neural model trains on one dataset, not on {', '.join(splits)}. Join them into one."
        )
    if len(splits) > 1 and "train" not in splits:
        raise InputError(f"The data has several splits: {', '.join(splits)}. Choose one with --split.")
    training = splits.pop("train" if len(splits) > 1 else next(iter(splits)))
    other = next((splits[name] for name in _VALIDATION_NAMES if name in splits), None)
    if validation is not None:
        other = open_dataset(validation, skip_bad_rows=reading["skip_bad_rows"], config=reading["config"])
    held_out = None if other is None else Data(other, find_columns(other, **columns))
    return Data(training, find_columns(training, **columns)), held_out


def validation_pairs(training: Data, validation: Data | None) -> dict[int, Pair]:
    """Pairs by their lots: a sample of the validation data, or else a twentieth of the training data."""
    source, lowest, count = validation or training, dict[int, Pair](), 0
    heap: list[int] = []
    rows: Counter[int] = Counter()
    for pair in source.pairs():
        count, lot = count + 1, lot_of(pair.document)
        rows[lot] += 1
        if lot not in lowest:
            lowest[lot] = pair
            heapq.heappush(heap, -lot)
            if len(heap) > MOST_VALIDATION_PAIRS:
                highest = -heapq.heappop(heap)
                del lowest[highest], rows[highest]
    if len(lowest) < (1 if validation else 2):
        raise InputError(f"{source.dataset.name} has too few rows with both a document and a summary.")
    lots = sorted(lowest)
    if not validation:  # A document with several summaries takes all of its rows out of training.
        size = bisect(list(accumulate(rows[lot] for lot in lots)), round(count * _VALIDATION_SHARE))
        lots = lots[: min(max(size, 1), len(lots) - 1)]
    return {lot: lowest[lot] for lot in lots}


@dataclass(frozen=True)
class Preparation:
    """The job that filters each document, if asked to, and turns pairs into a method's examples."""

    method: "Method"
    scorer: Any
    budget: Any
    made_with: list[Any]  # Only for the fingerprint: what changes when a model or filter does.
    columns: Columns
    held_out: frozenset[int] = frozenset()

    def reader(self) -> InputFitter | None:
        if self.scorer is None:
            return None
        window = self.method.window()
        choice = ScorerOptions(self.scorer, language=self.method.language)
        return InputFitter(window, choice, self.budget or window.room(None), workers=1)

    def build(self) -> Work:
        reader = self.reader()

        def work(rows: pa.RecordBatch, start: int) -> tuple[PackedExamples, int, int]:
            usable = _usable(self.columns, rows)
            pairs = [pair for pair in usable if lot_of(pair.document) not in self.held_out]
            documents, summaries = as_read(reader, pairs)
            return pack(self.method.examples(documents, summaries) if pairs else []), len(pairs), len(usable)

        return work

    def run(self, dataset: Dataset, runner: Runner) -> tuple[Ragged, int]:
        """The examples, and the number of pairs that they come from."""
        done = [own for _, _, own in runner.map(self, dataset, "Preparing", max_bytes=_BATCH_BYTES)]
        used, usable = (sum(own[index] for own in done) for index in (1, 2))
        if empty := (dataset.num_rows or 0) - usable:
            logger.warning(
                "%s: %s rows with an empty document or summary are left out.", dataset.name, f"{empty:,}"
            )
        if usable > used:
            logger.info(
                "%s rows are held out of training: their documents validate it.", f"{usable - used:,}"
            )
        examples = Ragged(own[0] for own in done)
        if not len(examples):
            raise InputError(f"{dataset.name} has no pairs to train on that are not also validation pairs.")
        return examples, used


def as_read(reader: InputFitter | None, pairs: list[Pair]) -> tuple[list[str], list[str]]:
    """The documents as the model will get them, and the summaries."""
    documents = [pair.document for pair in pairs]
    if reader:
        documents = list(map(reader.text, reader.select(documents, [None] * len(pairs), None)))
    return documents, [pair.summary for pair in pairs]


def _usable(columns: Columns, rows: pa.RecordBatch) -> list[Pair]:
    pairs = map(Pair, columns.documents(rows), columns.summaries(rows))
    return [pair for pair in pairs if pair.document.strip() and pair.summary.strip()]
