"""A grid of cells as a Markdown table, or as paragraphs where it only lays text out."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from sumkit.documents.markdown import paragraph

Cell = Sequence[str] | None
"""A cell's blocks, or None where the cell on its left spans it."""

_LONGEST_PHRASE, _LONGEST_REPEATED_CELL, _LONGEST_DATA_CELL = 150, 400, 1000  # characters
_ITEM_MARKER = re.compile(r"[•●○◦▪■·*†☐☑☒–—-]|\^?\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|\d+(?:\.\d+)+\.")
_CURRENCY, _AFTER_A_NUMBER = {"$", "£", "€", "¥", "$(", "($"}, {")", "%", ")%", "%)"}


class _IconLabel(list[str]):
    """A tick in a table is data, but a logo in a layout is not text."""


def icon_label(labels: Iterable[str | None]) -> Sequence[str]:
    """What a cell with no text holds: the first label of its images."""
    return _IconLabel(islice(filter(None, (paragraph(label or "") for label in labels)), 1))


def repeated(cell: Sequence[str]) -> Sequence[str]:
    """What a merged cell gives each row below its first, since Markdown has no cell that spans rows."""
    return cell if sum(map(len, cell)) <= _LONGEST_REPEATED_CELL else ()


def table_blocks(grid: Sequence[Sequence[Cell]], *, has_header: bool, is_layout: bool) -> list[str]:
    grid = [row for row in grid if any(row)]
    filled = [[cell for cell in row if cell] for row in grid]
    if not is_layout and grid and (has_header or _holds_data(filled)):
        return [_table(grid)]
    blocks: list[str] = []
    for row in filled:
        if _is_an_item(row):
            marker = row[0][0] if len(row[0][0]) > 1 or row[0][0] in "*†☐☑☒" else "-"
            blocks += [f"{marker} {row[1][0]}", *row[1][1:]]
        elif not is_layout and len(row) > 1 and all(map(_is_a_phrase, row)):
            blocks.append(" | ".join(cell[0] for cell in row))
        else:
            blocks += chain.from_iterable(cell for cell in row if not isinstance(cell, _IconLabel))
    return blocks


def _holds_data(rows: Sequence[Sequence[Sequence[str]]]) -> bool:
    if len(rows) < 2 or all(len(row) == 1 or _is_an_item(row) for row in rows):
        return False
    return not any(
        cell[0].startswith(("# ", "## ", "### "))
        or (len(cell) > 1 and sum(map(len, cell)) > _LONGEST_DATA_CELL)
        or any("\n| --- |" in block for block in cell)
        for row in rows
        for cell in row
    )


def _is_a_phrase(cell: Sequence[str]) -> bool:
    return (
        len(cell) == 1
        and len(cell[0]) <= _LONGEST_PHRASE
        and "\n" not in cell[0]
        and cell[0][:2] not in ("# ", "##")
    )


def _is_an_item(row: Sequence[Sequence[str]]) -> bool:
    return len(row) == 2 and len(row[0]) == 1 and _ITEM_MARKER.fullmatch(row[0][0]) is not None


def _table(grid: Sequence[Sequence[Cell]]) -> str:
    width = max(map(len, grid))
    rows = [_cell_texts(row) + [""] * (width - len(row)) for row in grid]
    columns: list[Sequence[str | None]] = []
    for column in zip(*rows, strict=True):
        if columns and _is_rest_of(columns[-1], column):
            columns[-1] = [left or right for left, right in zip(columns[-1], column, strict=True)]
        elif any(column):
            columns.append(column)
    lines = ["| " + " | ".join(cell or "" for cell in row) + " |" for row in zip(*columns, strict=True)]
    return "\n".join([lines[0], "| --- " * len(columns) + "|", *lines[1:]])


def _is_rest_of(left: Sequence[str | None], right: Sequence[str | None]) -> bool:
    """Whether two columns look like one: a cell spans both, and no row fills both."""
    pairs = list(zip(left, right, strict=True)) if None in right else []
    return any(a and b is None for a, b in pairs) and not any(a and b for a, b in pairs)


def _cell_texts(row: Sequence[Cell]) -> list[str | None]:
    """Accounts give "$" and ")" cells of their own, to line the digits up. Here they rejoin their number."""
    texts = [None if cell is None else " ".join(" ".join(cell).split()).replace("|", r"\|") for cell in row]
    previous = None
    for index, text in enumerate(texts):
        if not text:
            continue
        before = "" if previous is None else texts[previous] or ""
        is_split = (before in _CURRENCY and text.lstrip("(-−")[:1] in "0123456789.—–") or (
            text in _AFTER_A_NUMBER and before[-1:].isdigit() and (text != "%" or previous == index - 1)
        )
        if is_split and previous is not None:
            texts[previous], texts[index] = before + text, None
        else:
            previous = index
    return texts
