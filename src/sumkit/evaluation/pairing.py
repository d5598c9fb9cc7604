"""Pairing outside summaries with a dataset's rows, by position or by id."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from sumkit.datasets.columns import texts
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError

_TOP_ROWS = 1000  # Enough of the data to tell what a column holds.
Cell = list[str]  # One text, the sentences of a summary, or several references.

logger = logging.getLogger("sumkit")


@dataclass
class InOrder:
    """One summary for each row, in the rows' order."""

    name: str
    summaries: list[Cell]

    def take(self, ids: list[str], start: int) -> list[Cell] | None:
        """The summaries of these rows, or None if some are missing, which `check` then explains."""
        found = self.summaries[start : start + len(ids)]
        return found if len(found) == len(ids) else None

    def check(self, dataset: Dataset, ids: list[str], whole: bool) -> None:
        """Raise unless this matches the data. `ids` are those read; `whole` is false if a limit cut them."""
        refuse_shift(self.name, dataset, dataset)
        surplus = any(text.strip() for cell in self.summaries[len(ids) :] for text in cell)
        if len(self.summaries) < len(ids) or (whole and surplus):
            raise InputError(
                f"{self.name} has {len(self.summaries):,} summaries, but {dataset.name} has {len(ids):,} "
                "rows. Give one for each row, or use `limit` to score only the first rows. In a text file "
                "each line is one summary; those with line breaks need JSON Lines or CSV."
            )


@dataclass
class ById:
    """Summaries in any order, each under its row's id."""

    name: str
    summaries: dict[str, Cell]

    def take(self, ids: list[str], start: int) -> list[Cell] | None:
        found = [self.summaries[row] for row in ids if row in self.summaries]
        return found if len(found) == len(ids) else None

    def check(self, dataset: Dataset, ids: list[str], whole: bool) -> None:
        refuse_repeats(dataset.name, ids)
        known = set(ids)
        extra = [row for row in self.summaries if row not in known]
        if missing := [row for row in ids if row not in self.summaries]:
            others = f" Its ids that the data lacks: {listed(extra)}." if extra and whole else ""
            raise InputError(
                f"{self.name} has no summary for {len(missing):,} of the {len(ids):,} ids of {dataset.name}: "
                f"{listed(missing)}.{others} Add them; an empty summary is allowed, and scores 0."
            )
        if extra and whole:
            logger.warning(
                "%s: not scored, as %s lacks these ids: %s.", self.name, dataset.name, listed(extra)
            )


def listed(ids: Collection[str], most: int = 5) -> str:
    more = f" and {len(ids) - most:,} more" if len(ids) > most else ""
    return ", ".join(repr(row[:60]) for row in islice(ids, most)) + more


def refuse_another_order(table: Dataset, dataset: Dataset, scored: str) -> None:
    """A column that both have, such as a URL, shows when pairing by position would be wrong."""
    shared = sorted(set(table.column_names) & set(dataset.column_names) - {scored})
    top = next(dataset.batches(max_rows=_TOP_ROWS), None) if shared else None
    if top is None:
        return
    hashes: dict[str, list[int]] = {column: [] for column in shared}
    for batch in table.batches():
        for column in shared:
            hashes[column] += map(hash, texts(batch, column))
    for column, found in hashes.items():
        expected = list(map(hash, texts(top, column)))
        is_key = 2 * len(set(expected)) > len(expected) and set(expected) <= set(found)
        if is_key and found[: len(expected)] != expected:
            raise InputError(
                f"The summaries to score are in another order than the rows of {dataset.name}, as the column "
                f"{column!r} shows. Join them with `id_column={column!r}`, or drop it if it names no rows."
            )


def top_cells(dataset: Dataset, column: str) -> list[str]:
    batch = next(dataset.batches(max_rows=_TOP_ROWS), None)
    return texts(batch, column) if batch else []


def refuse_shift(name: str, dataset: Dataset, either: Dataset) -> None:
    if either.skipped:
        raise InputError(
            f"{name} is paired with {dataset.name} by position, which skipped rows would shift. "
            "Fix those rows, or give both an id column."
        )


def refuse_repeats(name: str, ids: list[str]) -> None:
    if len(set(ids)) < len(ids):
        repeated = [row for row, count in Counter(ids).items() if count > 1]
        raise InputError(
            f"{name} repeats ids, so its rows cannot be joined: {listed(repeated)}. Make each unique."
        )
