"""Finding the header among the first rows of a spreadsheet or a CSV file."""

import logging
from collections.abc import Sequence
from statistics import multimode

from sumkit.datasets.columns import USUAL_NAMES, plain_name

TOP_ROWS = 50
_USUAL = {name for names in USUAL_NAMES.values() for name in names}

logger = logging.getLogger("sumkit")


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_names(row: Sequence[str]) -> int:
    return sum(len(cell) < 40 and plain_name(cell) in _USUAL for cell in row)


def find_header(top: Sequence[Sequence[str]]) -> int:
    """The index of the header: the first row that is neither empty nor a title above the table."""
    counts = list(map(filled, top))
    for index, row in enumerate(top):
        if usual_names(row) > 1 and counts[index] > max(counts[:index], default=0):
            return index
    width = max(multimode(filter(None, counts)), default=0)
    for index, (row, count) in enumerate(zip(top, counts, strict=True)):
        stands_apart = counts[index + 1 : index + 2] == [0]
        is_title = count < width and (count <= width / 2 or stands_apart) and not usual_names(row)
        # pandas leaves its index column without a name.
        is_indexed = len(row) == width == count + 1 and not row[0].strip() and not stands_apart
        if count and (is_indexed or not is_title):
            return index
    return 0


def column_names(
    top: Sequence[Sequence[str]], header: int, source: object, keep_empty: bool = False
) -> list[str]:
    """The header's names, trimmed and made distinct. Empty columns at the right are dropped."""
    if titles := sum(map(bool, map(filled, top[:header]))):
        logger.info("%s: skipped %d title row%s above the header.", source, titles, "s" * (titles > 1))
    cells = [cell.strip() for cell in top[header]]
    while (
        not keep_empty
        and cells
        and not cells[-1]
        and not any(filled(row[len(cells) - 1 : len(cells)]) for row in top[header:])
    ):
        cells.pop()
    names: list[str] = []
    for position, name in enumerate(cells, 1):
        names.append(f"{name}_{position}" if name in names else name)
    return names
