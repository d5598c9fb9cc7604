"""Finding the header among the first rows of a spreadsheet or a CSV file."""

import logging
from collections.abc import Sequence

from sumkit.data.columns import USUAL_NAMES, plain_name

TOP_ROWS = 50
_USUAL = {name for names in USUAL_NAMES.values() for name in names}

logger = logging.getLogger("sumkit")


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_names(row: Sequence[str]) -> int:
    return sum(len(cell) < 40 and plain_name(cell) in _USUAL for cell in row)


def find_header(top: Sequence[Sequence[str]]) -> int:
    """The index of the header: the first row that is neither empty nor a title above the table."""
    width = max(map(filled, top), default=0)
    for index, row in enumerate(top):
        below = top[index + 1 :]
        if usual_names(row):
            is_title = filled(row) == 1 and any(usual_names(other) > 1 for other in below)
        else:
            stands_apart = bool(below) and not filled(below[0])
            is_title = filled(row) < width and (filled(row) <= width / 2 or stands_apart)
        if filled(row) and not is_title:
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
