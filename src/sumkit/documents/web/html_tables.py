"""An HTML table as a grid, in which a merged cell fills each of its places."""

from collections.abc import Callable, Sequence
from typing import Any

from sumkit.documents import markdown
from sumkit.documents.tables import Cell, icon_label, repeated, table_blocks
from sumkit.documents.web.elements import number_in, strikes, text_run
from sumkit.errors import InputError

_MOST_ADDED_CELLS = 1_000_000


class TableWriter:
    def __init__(self, name: str, blocks_of: Callable[[Any, bool], Sequence[str]]) -> None:
        """`blocks_of(element, is_struck)` writes what a cell holds."""
        self._name, self._blocks_of = name, blocks_of
        self._added_cells = 0

    def blocks(self, table: Any, is_struck: bool) -> Sequence[str]:
        grid: list[list[Cell]] = []
        outside: list[str] = []  # A browser shows what is in no cell, such as the caption, above the table.
        self._add_rows(table, is_struck, grid, outside)
        self._count_added(len(grid) * max(map(len, grid), default=0) - sum(map(len, grid)))
        is_layout = table.get("role") in ("presentation", "none")
        has_header = bool(table.xpath("tr/th | */tr/th")) and len(grid) > 1
        return [*outside, *table_blocks(grid, has_header=has_header, is_layout=is_layout)]

    def _add_rows(self, section: Any, is_struck: bool, grid: list[list[Cell]], outside: list[str]) -> None:
        above: dict[int, tuple[list[Cell], int]] = {}  # by column: a merged cell, and the row that it ends at
        is_struck = is_struck or strikes(section)
        outside += filter(None, [markdown.paragraph(text_run(section.text or "", is_struck))])
        for child in section:
            if child.tag == "tr":
                grid.append(self._row(child, is_struck or strikes(child), above, len(grid)))
            elif child.tag != "table" and child.find("tr") is not None:
                self._add_rows(child, is_struck, grid, outside)
            else:
                outside += self._blocks_of(child, is_struck)
            if child.tail and not child.tail.isspace():
                outside.append(markdown.paragraph(text_run(child.tail, is_struck)))

    def _row(
        self, row: Any, is_struck: bool, above: dict[int, tuple[list[Cell], int]], number: int
    ) -> list[Cell]:
        cells: list[Cell] = []
        waiting = _cells_of(row)[::-1]
        while (is_merged := above.get(len(cells), ([], 0))[1] > number) or waiting:
            if is_merged:
                spanned = above[len(cells)][0]
            else:
                cell = waiting.pop()
                blocks = self._blocks_of(cell, is_struck) or _icon_label(cell)
                rest: list[Cell] = [None] * (min(number_in(cell, "colspan", 1), 1000) - 1)  # HTML's own limit
                spanned = [blocks, *rest]
                if (rows := number_in(cell, "rowspan", 1)) > 1:
                    above[len(cells)] = [repeated(blocks), *rest], number + rows
            self._count_added(len(spanned) - (not is_merged))
            cells += spanned
        return cells

    def _count_added(self, cells: int) -> None:
        self._added_cells += cells
        if self._added_cells > _MOST_ADDED_CELLS:
            raise InputError(
                f"{self._name} merges over {_MOST_ADDED_CELLS:,} table cells. Save it as plain text."
            )


def _cells_of(row: Any) -> list[Any]:
    cells = []
    for child in row:
        if child.tag in ("td", "th"):
            cells.append(child)
        elif len(child) or child.text:  # Old pages wrap cells in a form or a font.
            cells += _cells_of(child) if child.find("td") is not None else [child]
    return cells


def _icon_label(cell: Any) -> Sequence[str]:
    icons = cell.iterdescendants() if cell.find(".//a[@href]") is None else ()
    return icon_label(icon.get("alt") or icon.get("aria-label") or icon.get("title") for icon in icons)
