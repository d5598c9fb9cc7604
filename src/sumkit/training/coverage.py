"""A coverage filter for the user's own documents, tested on pairs that it never saw."""

import heapq
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sumkit.datasets.columns import Columns, find_columns
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.sources import open_dataset
from sumkit.errors import InputError
from sumkit.filtering.coverage.training import label, train_coverage
from sumkit.outputs import atomic_folder
from sumkit.parallel import map_in_order
from sumkit.text.lexicon import lexicon
from sumkit.text.tokens import token_counter
from sumkit.training.destination import check_destination
from sumkit.training.filter_card import filter_card
from sumkit.training.filter_trial import FilterTraining, Pair, Source, try_filter
from sumkit.training.pairs import lot_of

FEWEST_PAIRS = 50
# Past these, more text no longer improves the filter, and a seeded sample is used.
MOST_PAIRS, MOST_CHARACTERS = 20_000, 50_000_000
_MOST_HELD_OUT = 300

logger = logging.getLogger("sumkit")


def train_coverage_filter(
    data: Any,
    output: str | os.PathLike[str],
    *,
    holdout: float = 0.2,
    budgets: Sequence[int] = (),
    tokenizer: Any = None,
    language: str | None = None,
    notes: str = "",
    seed: int = 0,
    document_column: str | None = None,
    summary_column: str | None = None,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
    workers: int | None = None,
) -> FilterTraining:
    """Train a coverage filter, and save it to the folder `output`.

    data: a dataset, or a list of paths: each is then a domain, and they count equally.
    holdout: the share of pairs (at most 300) kept out of training, to compare filters on. 0 skips that.
    budgets: the budgets of the comparison. By default, up to three that suit the documents.
    notes: text for the card, such as credits for the data.
    """
    if not 0 <= holdout <= 0.5:
        raise InputError(f"holdout is {holdout}. Give a share from 0 to 0.5.")
    if any(budget < 1 for budget in budgets):
        raise InputError(f"A budget cannot be {min(budgets)}. Give a number of tokens above 0.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    lexicon(language)
    counter = token_counter(tokenizer) if holdout else None
    several = isinstance(data, list | tuple) and data and all(isinstance(x, str | os.PathLike) for x in data)
    datasets = [
        open_dataset(source, limit=limit, skip_bad_rows=skip_bad_rows, config=config, split=split)
        for source in (data if several else [data])
    ]

    inputs = [path for dataset in datasets for path in dataset.paths]
    check_destination(Path(output), "coverage", inputs)
    with atomic_folder(output, inputs=inputs) as folder:
        domains, held_out, sources = [], [], []
        for dataset in datasets:
            columns = find_columns(dataset, document_column=document_column, summary_column=summary_column)
            pairs = _sample(dataset, columns, len(datasets), seed)
            count = min(round(holdout * len(pairs)), _MOST_HELD_OUT // len(datasets))
            held_out += pairs[:count]
            domains.append(list(map_in_order(lambda pair: label(*pair, language), pairs[count:], workers)))
            if not any(example.in_summary.any() for example in domains[-1]):
                raise InputError(
                    f"In {dataset.name}, no summary shares a word with its document, so a filter has nothing "
                    "to learn from. Check --document-column and --summary-column."
                )
            name = "/".join(Path(dataset.name).parts[-2 if several else -1 :])
            sources.append(Source(name, dataset.num_rows or 0, len(pairs) - count, count))

        logger.info("Training on %s pairs.", f"{sum(map(len, domains)):,}")
        model = train_coverage(domains, seed=seed, workers=workers)
        trials = try_filter(model, held_out, budgets, counter, language, seed, workers) if counter else []
        result = FilterTraining(Path(output), sources, trials, counter.name if counter else None, seed)
        model.save(folder)
        (folder / "README.md").write_text(filter_card(result, notes), encoding="utf-8")
    return result


def _sample(dataset: Dataset, columns: Columns, domains: int, seed: int) -> list[Pair]:
    """Usable pairs in a seeded order, within the limits. A document counts once, so none can leak."""
    heap: list[tuple[int, Pair]] = []
    seen: set[int] = set()
    size = empty = repeated = dropped = floor = 0
    for batch in dataset.batches():
        for pair in map(Pair, columns.documents(batch), columns.summaries(batch)):
            if not (pair.document.strip() and pair.summary.strip()):
                empty += 1
                continue
            lot = lot_of(pair.document, seed)
            if lot in seen or lot <= floor:
                repeated, dropped = repeated + (lot in seen), dropped + (lot not in seen)
                continue
            seen.add(lot)
            heapq.heappush(heap, (lot, pair))
            size += len(pair.document)
            while len(heap) > FEWEST_PAIRS and (
                len(heap) * domains > MOST_PAIRS or size * domains > MOST_CHARACTERS
            ):
                floor, unlucky = heapq.heappop(heap)
                seen.remove(floor)
                size, dropped = size - len(unlucky.document), dropped + 1

    causes = {"with an empty document or summary": empty, "with a repeated document": repeated}
    causes["beyond the seeded sample that training needs"] = dropped
    if left_out := ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count):
        logger.info("%s: rows left out: %s.", dataset.name, left_out)
    if len(heap) < FEWEST_PAIRS:
        raise InputError(
            f"{dataset.name} has {len(heap)} usable pairs, and training needs at least {FEWEST_PAIRS}; "
            "a few hundred work well. With fewer, the built-in filter is the better choice."
        )
    pairs = [pair for _, pair in sorted(heap)]
    if len({pair.summary for pair in pairs}) == 1:
        raise InputError(
            f"In {dataset.name}, every summary is {pairs[0].summary[:40]!r}. "
            "Name the column of real summaries with --summary-column."
        )
    if sum(len(pair.summary) for pair in pairs) >= size:
        raise InputError(
            f"In {dataset.name}, the summaries ({columns.summary!r}) are longer than the documents "
            f"({columns.document!r}). If they are swapped, set --document-column and --summary-column."
        )
    return pairs
