"""Pairing outside summaries with a dataset's rows, by position or by id."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sumkit.datasets.columns import USUAL_NAMES, plain_name, texts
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


def align_index(label: str, source: Any, data: Any, dataset: Dataset, id_column: str | None) -> Any:
    """A pandas object without ids, put in the data's order by its index. Anything else is returned as is."""
    if not hasattr(source, "iloc"):
        return source
    index, names = source.index, [source.index.name, *(source.columns if source.ndim > 1 else ())]
    usual = (*USUAL_NAMES["id"], plain_name(id_column or "id"))
    if any(isinstance(name, str) and plain_name(name) in usual for name in names):
        return source
    rows = data.index if hasattr(data, "iloc") else None
    if rows is not None and rows[: dataset.num_rows].equals(index[: dataset.num_rows]):
        return source
    top = next(dataset.batches(max_rows=_TOP_ROWS), None) if id_column and index.nlevels == 1 else None
    if top is not None and id_column:
        ids, labels = set(texts(top, id_column)), set(map(str, index))
        # Whole numbers are ids only if all are there, and they are not simply the positions.
        are_numbers = ids <= labels and set(index) != set(range(len(index)) if rows is None else rows)
        if ids & labels and (index.inferred_type == "string" or (are_numbers and not _counts_up(index))):
            return source.rename_axis(id_column)

    wanted = range(len(index)) if rows is None else rows
    is_covered = set(wanted) <= set(index)
    is_counted = _counts_up(index) or _counts_up(wanted)
    if list(index) == list(wanted) or set(wanted).isdisjoint(index) or (is_counted and not is_covered):
        return source
    # An index of 0, 1, 2… may be the rows' labels or a fresh count. With equal lengths, either may be meant.
    if is_covered and index.is_unique and not (is_counted and len(index) == len(wanted)):
        return source.loc[wanted].reset_index(drop=True)
    raise InputError(
        f"The index of {label!r} differs from the order of the rows of {dataset.name}, so it is unclear how "
        "to pair them. Align it with .loc[data.index], pair by position with .tolist(), or give both ids."
    )


def _counts_up(index: Any) -> bool:
    return list(index) == list(range(len(index)))


def refuse_shift(name: str, dataset: Dataset, either: Dataset) -> None:
    if either.has_bad_rows:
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
