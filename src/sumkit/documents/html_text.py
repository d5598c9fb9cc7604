"""HTML as Markdown, which keeps its headings, lists and tables."""

import re
import warnings
from copy import copy
from typing import Any

from sumkit.errors import InputError, require

MAX_MARKUP_SIZE = 50_000_000
"""The most characters of HTML, or bytes of XML in a Word file."""

# Not `head`: where a page leaves out that optional tag, the parser may put the body's text there.
_NOT_CONTENT = (
    "title, xml, script, style, template, noscript, noframes, object, svg, nav, select, body > footer, "
    "[hidden]:not([hidden=until-found])"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
# The converter runs these on with their neighbours.
_OTHER_BLOCKS = (
    "address, aside, center, details, fieldset, figure, footer, form, header, legend, main, summary"
)
_NUMERIC = re.compile(r"\s*[-+−–]?\d")
_LONGEST_REPEATED_CELL, _MOST_SPANNED_CELLS = 400, 100_000


def html_text(html: str, name: str) -> str:
    check_markup_size(len(html), name)
    bs4, markdownify = require("bs4", "documents"), require("markdownify", "documents")
    require("lxml", "documents")
    with warnings.catch_warnings(action="ignore"):  # It warns of XHTML, which it reads well.
        page = bs4.BeautifulSoup(html, "lxml")
    for element in page.select(_NOT_CONTENT):
        element.decompose()
    for button in page.find_all("button")[::-1]:
        if not _is_a_title(button):
            button.decompose()
    for element in page.select(_OTHER_BLOCKS):
        element.name = "div"
    _mark_superscripts(page)
    _repeat_merged_cells(page, name)
    converter = markdownify.MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        strip=["a", "img", "b", "strong", "i", "em"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    try:
        return str(converter.convert_soup(page)).strip()
    except RecursionError as error:
        raise InputError(f"{name} nests its tags too deeply to be read. Save it as plain text.") from error


def check_markup_size(size: int, name: str) -> None:
    if size > MAX_MARKUP_SIZE:
        raise InputError(
            f"{name} is over the limit of {MAX_MARKUP_SIZE // 10**6} MB of markup. Save it as plain text."
        )


def _is_a_title(button: Any) -> bool:
    """In a list of questions that fold open, each is a button."""
    text, heading = button.get_text().strip(), button.find_parent(_HEADINGS)
    return text.endswith("?") or (heading is not None and heading.get_text().strip() == text)


def _mark_superscripts(page: Any) -> None:
    """A power becomes 10^6 and a link to a note 45[12], since 106 and 4512 are other numbers."""
    for raised in page.find_all("sup")[::-1]:
        if _NUMERIC.match(text := raised.get_text()):
            raised.string = f"[{text}]" if raised.a or raised.parent.name == "a" else f"^{text}"


def _repeat_merged_cells(page: Any, name: str) -> None:
    """Markdown has no cell that spans rows, and without it the rows below would shift to the left."""
    added = 0
    sections = {id(cell.parent.parent): cell.parent.parent for cell in page.select("tr > [rowspan]")}
    for section in sections.values():
        above: dict[int, tuple[Any, int]] = {}  # by column: a cell, and the last row that it reaches
        for number, row in enumerate(section.find_all("tr", recursive=False)):
            own, cells, column = row.find_all(["td", "th"], recursive=False)[::-1], [], 0
            while (is_merged := above.get(column, (None, -1))[1] >= number) or own:
                if is_merged:
                    cells.append(copy(above[column][0]))
                    added += 1
                else:
                    cells.append(own.pop().extract())
                    if (rows := _span(cells[-1], "rowspan")) > 1:
                        above[column] = _stand_in(cells[-1]), number + rows - 1
                column += _span(cells[-1], "colspan")
            if added > _MOST_SPANNED_CELLS:
                raise InputError(
                    f"{name} merges over {_MOST_SPANNED_CELLS:,} table cells. Save it as plain text."
                )
            row.extend(cells)


def _stand_in(cell: Any) -> Any:
    repeated = copy(cell)
    if len(str(cell)) > _LONGEST_REPEATED_CELL:
        repeated.clear()
    return repeated


def _span(cell: Any, attribute: str) -> int:
    written = cell.get(attribute, "").strip()[:6]
    return max(int(written), 1) if written.isdecimal() else 1
