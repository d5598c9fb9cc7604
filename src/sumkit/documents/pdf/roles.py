"""Which of a page's blocks are headings, and which are asides that a sentence may have to step over."""

import re

from sumkit.documents.pdf.blocks import BodyStyle, is_long, same_size
from sumkit.documents.pdf.layout import BULLETS, CAPTION, LEADER, Block, Cell

_SECTION = re.compile(r"(?:\d+(?:\.\d+)*\.?|[IVX]+\.|[A-Z](?:\.\d+)*\.?) (?=\w)")
_WORD = re.compile(r"[^\W\d_]{2}")
_LONGEST_HEADING = 160  # characters


def assign_roles(blocks: list[Block], body: BodyStyle) -> None:
    margins = {
        round(cell.left)
        for block in blocks
        for cell in block.cells
        if is_long(cell) and same_size(cell.size, body.size)
    }
    in_figure = False  # Going up from a caption, until the text is the body's again.
    for block in reversed(blocks):
        first, text = block.cells[0], block.text
        if block.kind not in ("text", "item"):
            continue
        is_heading = (
            len(block.cells) <= 3 and len(text) <= _LONGEST_HEADING and _is_heading(first, text, body)
        )
        in_figure &= not (
            round(first.left) in margins or is_long(first) or (is_heading and _SECTION.match(text))
        )
        in_figure |= bool(CAPTION.match(text))
        if in_figure or text[0] == "^":
            block.kind = "aside"
        elif is_heading:
            block.kind = "heading"


def _is_heading(first: Cell, text: str, body: BodyStyle) -> bool:
    if (
        not _WORD.search(text)
        or text[0] in BULLETS
        or text[-1] in ",;"
        or LEADER.search(text)
        or text.count(",") > 3
    ):
        return False
    is_numbered = _SECTION.match(text)
    if text[-1] in ".。" and not (is_numbered and first.is_bold and len(text) < 60):
        return False
    if first.size > 1.15 * body.size:
        return True
    is_marked = (first.is_bold and not body.is_bold) or bool(
        is_numbered and text.isupper() and "=" not in text
    )
    return is_marked and first.size > 0.9 * body.size and not text[0].islower()
