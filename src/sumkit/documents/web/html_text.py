"""HTML as Markdown, which keeps its headings, lists and tables."""

import re
from collections.abc import Sequence
from typing import Any

from sumkit.documents import markdown
from sumkit.documents.tables import Cell, icon_label, repeated, table_blocks
from sumkit.documents.web.article import keep_the_article
from sumkit.documents.web.mathml import formula_text
from sumkit.documents.web.page import StyleSheet, parse_page, text_of, too_deep
from sumkit.documents.web.page_breaks import PAGE_BREAK, without_page_breaks
from sumkit.documents.web.passages import BLOCK_TAGS, HEADING_TAGS
from sumkit.errors import InputError

_MOST_ADDED_CELLS = 1_000_000
_STRIKING_TAGS = {"s", "strike", "del"}
_NOTE_NUMBER = re.compile(r"\s*\d")
_PERMALINKS = {"¶", "#", "§", "🔗"}
_CSS_NUMBERING = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_CSS_NUMBERING |= {"lower-roman": "i", "upper-roman": "I"}


def html_text(html: str, name: str, whole_page: bool, style_sheet: StyleSheet | None = None) -> str:
    try:
        root = parse_page(html, name, style_sheet)
        if not whole_page:
            keep_the_article(root)
        return "\n\n".join(_Writer(name).blocks_in(root, is_struck=False))
    except RecursionError as error:
        raise too_deep(name) from error


class _Writer:
    def __init__(self, name: str) -> None:
        self._name = name
        self._added_cells = 0

    def blocks_in(self, element: Any, is_struck: bool) -> list[str]:
        blocks: list[str] = []
        runs: list[str] = []
        self._write(element, is_struck, blocks, runs)
        _end_paragraph(blocks, runs)
        return without_page_breaks(blocks) if PAGE_BREAK in blocks else blocks

    def _write(self, element: Any, is_struck: bool, blocks: list[str], runs: list[str]) -> None:
        """Add an element's content to the finished `blocks` and to the `runs` of the open paragraph."""
        is_struck = is_struck or _strikes(element)
        if text := element.text:
            runs.append(_run(text, is_struck))
        for child in element:
            tag = child.tag
            if tag in BLOCK_TAGS:
                _end_paragraph(blocks, runs)
                if child.get("new_page") is not None:
                    blocks.append(PAGE_BREAK)
                if (structure := self._structure(child, is_struck)) is None:
                    self._write(child, is_struck, blocks, runs)
                    _end_paragraph(blocks, runs)
                else:
                    blocks += filter(None, structure)
            elif tag == "br":
                runs.append("\n")
            elif tag == "sup":
                runs.append(_run(self._superscript(child), is_struck))
            elif tag == "math" or tag.endswith(":math"):
                runs.append(_run(formula_text(child), is_struck))
            elif tag in ("code", "kbd", "samp") and not len(child) and (code := (child.text or "").strip()):
                runs.append(_run(child.text.replace(code, f"`{code}`", 1), is_struck))
            elif not (tag == "a" and child.text in _PERMALINKS and not len(child)):
                self._write(child, is_struck, blocks, runs)
            if text := child.tail:
                runs.append(_run(text, is_struck))

    def _structure(self, element: Any, is_struck: bool) -> Sequence[str] | None:
        """The blocks of an element that is more than a paragraph."""
        tag = element.tag
        if tag in HEADING_TAGS:
            return [markdown.heading(int(tag[1]), " ".join(self.blocks_in(element, is_struck)))]
        if tag in ("ul", "ol"):
            return self._list(element, is_struck or _strikes(element))
        if tag == "table":
            return self._table(element, is_struck or _strikes(element))
        if tag == "blockquote":
            return [markdown.quotation(self.blocks_in(element, is_struck))]
        if tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            return [markdown.code_block(text_of(element))]
        return None

    def _superscript(self, element: Any) -> str:
        """A link to a note becomes 45[12], and a power 10^6."""
        text = " ".join(self.blocks_in(element, is_struck=False))
        is_link = element.getparent().tag == "a" or element.find(".//a") is not None
        marked = f"[{text}]" if is_link and _NOTE_NUMBER.match(text) else markdown.raised(text)
        written = text_of(element)
        return " " * written[:1].isspace() + markdown.paragraph(marked) + " " * written[-1:].isspace()

    def _list(self, element: Any, is_struck: bool) -> Sequence[str] | None:
        if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
            return None  # It only indents text.
        css = element.get("style", "")
        style = next(
            (style for name, style in _CSS_NUMBERING.items() if name in css), element.get("type", "1")
        )
        step = 1 if element.get("reversed") is None else -1
        number = _number(element, "start", 1 if step > 0 else len(element))
        items: list[tuple[str, list[str]]] = []
        for child in element:
            if child.tag == "li":
                number = _number(child, "value", number)
                marker = markdown.list_marker(number, style) if element.tag == "ol" else "-"
                items.append((marker, self.blocks_in(child, is_struck)))
                number += step
            elif blocks := list(filter(None, self._any_blocks(child, is_struck))):
                if not items or (child.find("li") is not None and child.tag not in ("ul", "ol")):
                    items.append(("-", []))
                items[-1][1].extend(blocks)
        return [markdown.list_block(items)]

    def _any_blocks(self, element: Any, is_struck: bool) -> Sequence[str]:
        structure = self._structure(element, is_struck)
        return self.blocks_in(element, is_struck) if structure is None else structure

    def _table(self, table: Any, is_struck: bool) -> Sequence[str]:
        grid: list[list[Cell]] = []
        outside: list[str] = []  # A browser shows what is in no cell, such as the caption, above the table.
        self._add_rows(table, is_struck, grid, outside)
        self._count_added(len(grid) * max(map(len, grid), default=0) - sum(map(len, grid)))
        is_layout = table.get("role") in ("presentation", "none")
        has_header = bool(table.xpath("tr/th | */tr/th")) and len(grid) > 1
        return [*outside, *table_blocks(grid, has_header=has_header, is_layout=is_layout)]

    def _add_rows(self, section: Any, is_struck: bool, grid: list[list[Cell]], outside: list[str]) -> None:
        above: dict[int, tuple[list[Cell], int]] = {}  # by column: a merged cell, and the row that it ends at
        is_struck = is_struck or _strikes(section)
        outside += filter(None, [markdown.paragraph(_run(section.text or "", is_struck))])
        for child in section:
            if child.tag == "tr":
                grid.append(self._row(child, is_struck or _strikes(child), above, len(grid)))
            elif child.tag != "table" and child.find("tr") is not None:
                self._add_rows(child, is_struck, grid, outside)
            else:
                outside += self._any_blocks(child, is_struck)
            if child.tail and not child.tail.isspace():
                outside.append(markdown.paragraph(_run(child.tail, is_struck)))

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
                blocks = self.blocks_in(cell, is_struck) or _icon_label(cell)
                rest: list[Cell] = [None] * (min(_number(cell, "colspan", 1), 1000) - 1)  # HTML's own limit
                spanned = [blocks, *rest]
                if (rows := _number(cell, "rowspan", 1)) > 1:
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


def _strikes(element: Any) -> bool:
    return element.tag in _STRIKING_TAGS or element.get("struck") is not None


def _run(text: str, is_struck: bool) -> str:
    text = text.replace("\n", " ")
    return markdown.struck(text) if is_struck else text


def _end_paragraph(blocks: list[str], runs: list[str]) -> None:
    if runs:
        if text := markdown.paragraph("".join(runs)):
            blocks.append(text)
        runs.clear()


def _number(element: Any, attribute: str, default: int) -> int:
    written = element.get(attribute)
    return int(written.strip()[:9]) if written and written.strip()[:9].isdecimal() else default
