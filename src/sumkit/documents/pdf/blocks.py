"""A page's lines into paragraphs, list items and code."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from sumkit.documents.markdown import END_STRUCK, STRUCK
from sumkit.documents.pdf.layout import (
    BULLETS,
    CAPTION,
    LEADER,
    RIGHT_TO_LEFT,
    UNSPACED,
    Block,
    Cell,
    Page,
    ends_sentence,
    usual_size,
)

_ITEM = re.compile(
    rf"[{BULLETS}]|{STRUCK}?(?:[*–-]|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})[.)]|\[\d+\]){END_STRUCK}? "
    rf"|{STRUCK}?\d+(?:\.\d+)+\.?{END_STRUCK}? {STRUCK}?[A-Z]"
)
_RAGGEDNESS = 0.08  # of a line: some programs wrap by counting characters
_WIDEST_LEADING = 3  # ems
_NEARBY_LINES = 3
_NARROWEST_PROSE = 10  # ems


@dataclass(frozen=True, slots=True)
class BodyStyle:
    """How most of the document is set."""

    size: float
    leading: float  # ems from one baseline to the next
    is_bold: bool
    is_monospaced: bool


def body_style(pages: list[Page]) -> BodyStyle:
    cells = [cell for page in pages for line in page.lines for cell in line]
    total = sum(len(cell.text) for cell in cells)
    proportional = [cell for cell in cells if not cell.is_monospaced]
    is_monospaced = sum(len(cell.text) for cell in proportional) < total / 5
    size = usual_size(cells if is_monospaced else proportional)
    steps = Counter(
        round(step, 1)
        for cell, below in pairwise(cells)
        if 0.8 < (step := (below.baseline - cell.baseline) / size) < _WIDEST_LEADING
        and cell.size == size
        and (
            below.text[0].islower()
            or (len(cell.text) > 25 and cell.text[-1].isalpha() and not below.text[0].isupper())
        )
    )
    is_bold = sum(len(cell.text) for cell in cells if cell.is_bold) > total / 2
    return BodyStyle(size, max(steps, key=steps.__getitem__, default=1.2), is_bold, is_monospaced)


def same_size(first: float, second: float) -> bool:
    return 0.93 * second < first < second / 0.93


def is_long(cell: Cell) -> bool:
    return cell.right - cell.left > _NARROWEST_PROSE * cell.size


def is_full(cell: Cell, following: Cell, nearby: list[Cell]) -> bool:
    """Whether the next word would not have fitted on the line, judging by the widest of the lines nearby."""
    word = 2 if UNSPACED.match(following.text) else len(following.text.partition(" ")[0]) + 1
    needed = (following.right - following.left) * word / len(following.text) + max(
        1.5 * cell.size, _RAGGEDNESS * (cell.right - cell.left)
    )
    column = [
        other
        for other in nearby
        if other.left < cell.right and cell.left < other.right and same_size(other.size, cell.size)
    ]
    if RIGHT_TO_LEFT.search(cell.text):
        return cell.left - needed < min((other.left for other in column), default=cell.left)
    return cell.right + needed > max((other.right for other in column), default=cell.right)


def build_blocks(cells: list[Cell], page: int, body: BodyStyle) -> list[Block]:
    blocks: list[Block] = []
    for index, cell in enumerate(cells):
        is_code = cell.is_monospaced and not body.is_monospaced
        if blocks and _stands_under(block := blocks[-1], cell, cells[min(index + 1, len(cells) - 1)], body):
            if block.kind == "code":
                wraps, stays = False, is_code
            else:
                nearby = cells[max(index - _NEARBY_LINES, 0) : index + _NEARBY_LINES]
                wraps = _wraps(block.cells[-_NEARBY_LINES:], cell, nearby)
                stays = not _starts_block(block, cell, wraps) and (wraps or not is_code)
            if stays:
                block.cells.append(cell)
                block.wraps.append(wraps)
                continue
        blocks.append(
            Block([cell], page, "code" if is_code else "item" if _ITEM.match(cell.text) else "text")
        )
    return blocks


def _stands_under(block: Block, cell: Cell, following: Cell, body: BodyStyle) -> bool:
    last = block.cells[-1]
    step = (cell.baseline - last.baseline) / max(last.size, cell.size)
    if block.kind == "code" and cell.is_monospaced and not cell.in_table:
        return 0.5 < step < 3 and abs(cell.left - last.left) < 20 * cell.size
    if cell.in_table or step < 0.5 or cell.left > last.right or last.left > cell.right:
        return False
    if block.cells[0].in_table and cell.left < block.cells[0].left - 3 * cell.size:
        return False
    is_even = abs((following.baseline - cell.baseline) / cell.size - step) < 0.1
    is_lower = cell.text[0].islower() or (is_even and following.text[0].islower())
    runs_on = is_lower and is_long(last) and not ends_sentence(last.text)
    if not same_size(last.size, cell.size):  # The sizes in an OCR layer waver.
        return runs_on and 0.8 < cell.size / last.size < 1.25 and step < 1.15 * body.leading
    if len(block.cells) > 1:
        leading = (last.baseline - block.cells[0].baseline) / (len(block.cells) - 1) / last.size
    else:
        leading = max(body.leading, 1.2)
    is_double_spaced = len(block.cells) == 1 and step < _WIDEST_LEADING and is_even
    return step < leading + 0.22 or (runs_on and (is_double_spaced or step < max(leading + 0.6, 2.1)))


def _wraps(above: list[Cell], cell: Cell, nearby: list[Cell]) -> bool:
    last = above[-1]
    if (". . " in last.text or "...." in last.text) and LEADER.search(last.text):
        return False
    if last.text[-1] in "-\xad‐" and last.text[-2:-1].isalnum():
        return True
    if not is_long(last):
        return (
            cell.text[0].islower()
            and " " in last.text
            and len(last.text) > 12
            and is_full(last, cell, nearby)
        )
    if cell.text[0].islower() and not cell.is_monospaced and not ends_sentence(last.text):
        return last.right - last.left > 0.6 * max(other.right - other.left for other in (*above, cell))
    is_justified = any(
        abs(other.right - last.right) + abs(other.left - last.left) < 0.5 for other in (*above[:-1], cell)
    )
    return (is_justified and not last.is_monospaced and last.text[-1].isalpha()) or is_full(
        last, cell, nearby
    )


def _starts_block(block: Block, cell: Cell, wraps: bool) -> bool:
    last = block.cells[-1]
    if cell.text[0] in BULLETS:
        return True
    is_mid_sentence = wraps and not ends_sentence(last.text)
    if _ITEM.match(cell.text):
        is_sibling = block.kind == "item" and cell.left < block.cells[0].left + cell.size / 2
        return is_sibling or not is_mid_sentence or last.text.endswith((";", "; and", "; or"))
    if last.is_bold != cell.is_bold and not (
        is_mid_sentence and (cell.text[0].islower() or len(block.cells) > 2)
    ):
        return not (len(block.cells) == 1 and CAPTION.fullmatch(last.text))
    if is_mid_sentence:
        return False
    if cell.text[0] == "^" or CAPTION.match(cell.text):
        return True
    is_hanging = wraps and len(block.cells) == 1
    return (
        abs(cell.left - last.left) > 0.7 * cell.size
        and not is_hanging
        and not RIGHT_TO_LEFT.search(cell.text)
    )
