"""Checking the lists that callers pass to a measure, and scoring them a batch at a time."""

import logging
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from sumkit.errors import InputError
from sumkit.measures.batch import Batch
from sumkit.measures.scores import Scores
from sumkit.parallel import map_batches

# A system may fail to write something. A missing document or reference is a fault in the data.
_MAY_BE_MISSING = ("predictions", "summaries")
_NOT_LISTS = (str, bytes, Mapping, Set)


def checked(**columns: Any) -> list[list[Any]]:
    """Each argument as a list of strings, all of one length. `references` may hold lists of strings."""
    lists = [_cells(name, values) for name, values in columns.items()]
    if len(set(map(len, lists))) > 1:
        counts = " and ".join(f"{len(cells):,} {name}" for name, cells in zip(columns, lists, strict=True))
        raise InputError(f"There are {counts}. They are paired by position, so give as many of each.")
    indexes = [values.index for values in columns.values() if hasattr(values, "iloc")]
    if any(not index.equals(indexes[0]) and set(index) == set(indexes[0]) for index in indexes[1:]):
        raise InputError(
            f"{' and '.join(columns)} are pandas Series whose indexes are in different orders. Align them "
            "with .loc[other.index], or pair them by position with .tolist()."
        )
    if not lists[0]:
        raise InputError(f"{next(iter(columns))} is an empty list, so there is nothing to score.")
    return lists


def _cells(name: str, values: Any) -> list[Any]:
    cells = values if type(values) is list else _listed(name, values)
    if set(map(type, cells)) <= {str}:
        return cells
    if name != "references":
        return [_text(name, row, cell) for row, cell in enumerate(cells)]
    several = [list(cell) if _is_list(cell) else [cell] for cell in cells]
    return [[_text(name, row, cell) for cell in texts or [None]] for row, texts in enumerate(several)]


def _is_list(value: Any) -> bool:
    return (isinstance(value, Iterable) or hasattr(value, "to_pylist")) and not isinstance(value, _NOT_LISTS)


def _listed(name: str, values: Any) -> list[Any]:
    if not _is_list(values) or hasattr(values, "columns"):
        raise InputError(
            f"{name} must be a list of texts, not {type(values).__name__}. For one text, pass [text]; "
            "to score files or tables, use sumkit.evaluate."
        )
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def _text(name: str, row: int, cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and cell != cell) or type(cell).__name__ == "NAType":
        if name in _MAY_BE_MISSING:
            return ""
        raise InputError(f"{name}[{row}] is missing. Fill it in, or leave that row out of every list.")
    raise InputError(f"{name}[{row}] is {type(cell).__name__}, not text. Pass one string for each example.")


def over_batches[Result](
    work: Callable[[Batch], Result], lists: list[list[Any]], workers: int | None
) -> list[Result]:
    """Run `work` on consecutive batches of checked lists."""
    lengths = [
        map(len, cells) if isinstance(cells[0], str) else (sum(map(len, texts)) for texts in cells)
        for cells in lists
    ]
    return map_batches(
        lambda rows: work(Batch(*[cells[rows] for cells in lists], first_row=rows.start)),
        list(map(sum, zip(*lengths, strict=True))),
        workers,
    )


def score_lists[Kind: Scores](score: Callable[..., Kind], workers: int | None, **columns: Any) -> Kind:
    """Check the lists, call `score(batch, *batch.columns)` on each batch, and join the results."""
    parts = over_batches(lambda batch: score(batch, *batch.columns), checked(**columns), workers)
    scores = type(parts[0]).joined(parts)
    if scores.empty:
        name = next(name for name in columns if name in _MAY_BE_MISSING)
        logging.getLogger("sumkit").warning(
            f"{scores.empty:,} of {len(scores):,} {name} have no words. They score 0 and count in the mean."
        )
    return scores
