"""A coverage filter for the user's own documents, tested on pairs that it never saw."""

import heapq
import logging
import os
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from sumkit.datasets.options import RowOptions
from sumkit.datasets.sources import open_dataset
from sumkit.errors import InputError
from sumkit.filtering.coverage.examples import label
from sumkit.filtering.coverage.training import train_coverage
from sumkit.jobs.workspace import workspace
from sumkit.options import paths_in
from sumkit.parallel import map_in_order
from sumkit.processes import call_in_new_process
from sumkit.text.tokens import token_counter
from sumkit.training.cards import filter_card
from sumkit.training.destination import training_folder
from sumkit.training.filter_trial import FilterTraining, TrainingSet, try_filter
from sumkit.training.options import CoverageOptions
from sumkit.training.pairs import Pair, PairDataset, document_hash

MIN_PAIRS = 50
# Past these, more text no longer improves the filter, and a seeded sample is used.
MAX_PAIRS, MAX_CHARACTERS = 20_000, 50_000_000
_MAX_HELD_OUT = 300

logger = logging.getLogger("sumkit")


def train_coverage_filter(options: CoverageOptions) -> FilterTraining:
    data, output = options.data, Path(options.output)
    destination = training_folder(output, "coverage", paths_in(data))
    counter = token_counter(options.tokenizer) if options.holdout else None
    several = isinstance(data, list | tuple) and data and all(isinstance(x, str | os.PathLike) for x in data)
    datasets = [
        open_dataset(source, **options.values(RowOptions)) for source in (data if several else [data])
    ]
    inputs = [path for dataset in datasets for path in dataset.paths]

    with workspace(output), destination.replace(inputs) as folder:
        domains, held_out, sources = [], [], []
        for dataset in datasets:
            pairs = _sample(PairDataset.of(dataset, options), len(datasets), options.seed)
            count = min(round(options.holdout * len(pairs)), _MAX_HELD_OUT // len(datasets))
            held_out += pairs[:count]
            domains.append(
                list(
                    map_in_order(lambda pair: label(*pair, options.language), pairs[count:], options.workers)
                )
            )
            if not any(example.in_summary.any() for example in domains[-1]):
                raise InputError(
                    f"In {dataset.name}, no summary shares a word with its document, so a filter has nothing "
                    "to learn from. Check `document_column` and `summary_column`."
                )
            name = "/".join(Path(dataset.name).parts[-2 if several else -1 :])
            sources.append(TrainingSet(name, dataset.num_rows or 0, len(pairs) - count, count))

        logger.info("Training on %s pairs.", f"{sum(map(len, domains)):,}")
        train = partial(train_coverage, domains, seed=options.seed, workers=options.workers)
        # LightGBM and torch each bring an OpenMP library, and two in one process can crash it on macOS.
        model = call_in_new_process(train) if find_spec("torch") else train()
        trials = try_filter(model, held_out, counter, options) if counter else []
        result = FilterTraining(output, sources, trials, counter.name if counter else None, options.seed)
        model.save(folder)
        (folder / "README.md").write_text(filter_card(result, options.notes), encoding="utf-8")
    return result


def _sample(data: PairDataset, domains: int, seed: int) -> list[Pair]:
    """The pairs with the largest hashes, within the limits. A document counts once, so none can leak."""
    dataset, columns = data.dataset, data.columns
    heap: list[tuple[int, Pair]] = []
    seen: set[int] = set()
    size = usable = repeated = threshold = 0
    for pair in data.pairs():
        usable, key = usable + 1, document_hash(pair.document, seed)
        repeated += key in seen
        if key in seen or key <= threshold:
            continue
        seen.add(key)
        heapq.heappush(heap, (key, pair))
        size += len(pair.document)
        while len(heap) > MIN_PAIRS and (len(heap) * domains > MAX_PAIRS or size * domains > MAX_CHARACTERS):
            threshold, dropped = heapq.heappop(heap)
            seen.remove(threshold)
            size -= len(dropped.document)

    causes = {
        "with an empty document or summary": (dataset.num_rows or 0) - usable,
        "with a repeated document": repeated,
    }
    causes["beyond the seeded sample that training needs"] = usable - repeated - len(heap)
    if left_out := ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count):
        logger.info("%s: rows left out: %s.", dataset.name, left_out)
    if len(heap) < MIN_PAIRS:
        raise InputError(
            f"{dataset.name} has {len(heap)} usable pairs, and training needs at least {MIN_PAIRS}; "
            "a few hundred work well. With fewer, the built-in filter is the better choice."
        )
    pairs = [pair for _, pair in sorted(heap)]
    if len({pair.summary for pair in pairs}) == 1:
        raise InputError(
            f"In {dataset.name}, every summary is {pairs[0].summary[:40]!r}. "
            "Name the column of real summaries with `summary_column`."
        )
    if sum(len(pair.summary) for pair in pairs) >= size:
        raise InputError(
            f"In {dataset.name}, the summaries ({columns.summary!r}) are longer than the documents "
            f"({columns.document!r}). If they are swapped, set `document_column` and `summary_column`."
        )
    return pairs
