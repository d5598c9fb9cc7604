"""Tables, found from how their cells line up."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

from sumkit.documents.pdf.layout import BULLETS, Block, Cell, Line, merged

_MARKER = re.compile(rf"[{BULLETS}*–—-]|\(?\w{{1,3}}[.)]|\[\w+\]|\d+(?:\.\d+)+\.?|\^\S+")
# The least gap between columns, in ems.
_TIGHT_GUTTER = 0.2  # over three rows with as many cells each
_NARROW_GUTTER = 0.6  # over three rows
_CLEAR_GUTTER = 1.5  # over two: wider than the spaces of justified text
_LONE_GUTTER = 3  # in one

_MOST_CELL_LINES = 15


def table_cells(lines: list[Line]) -> list[Cell]:
    """A line stays in parts only if its gaps line up with those of its neighbours."""
    lines = [_without_false_columns(line) if len(line) > 1 else line for line in lines]
    gutters = [0.0, *(_gutter(line, below) for line, below in pairwise(lines)), 0.0, 0.0]
    cells = []
    for index, line in enumerate(lines):
        if len(line) > 1:
            above, below = gutters[index], gutters[index + 1]
            in_three = (above and (below or gutters[index - 1])) or (below and gutters[index + 2])
            if in_three or max(above, below) > _CLEAR_GUTTER or _is_row_alone(lines, index):
                for cell in line:
                    cell.in_table = True
                cells += line
                continue
        cells.append(merged(line))
    return cells


def _without_false_columns(line: Line) -> Line:
    """A list's bullet or number is no column, nor is a row of dots, nor a word of justified text."""
    gaps = [second.left - first.right for first, second in pairwise(line)]
    is_justified = (
        len(gaps) > 1
        and max(gaps) - min(gaps) < 0.03 * line[0].size
        and not any(" " in cell.text for cell in line)
        and sum(cell.text[0].islower() for cell in line) > len(line) / 2
    )
    is_item = len(line) == 2 and _MARKER.fullmatch(line[0].text) and any(map(str.isalpha, line[1].text))
    has_leader = any("...." in cell.text or ". . . ." in cell.text for cell in line)
    return [merged(line)] if is_justified or is_item or has_leader else line


def _gutter(line: Line, below: Line) -> float:
    """The widest gap that two lines share, in ems."""
    if len(line) == 1 or len(below) == 1 or abs(below[0].baseline - line[0].baseline) > 4 * line[0].size:
        return 0.0
    gaps = sorted(
        (min(first.right, second.right), max(first.left, second.left))
        for cells in (line, below)
        for first, second in pairwise(cells)
    )
    widest = max(min(first[1], second[1]) - second[0] for first, second in pairwise(gaps))
    widest /= line[0].size
    return widest if widest > (_TIGHT_GUTTER if len(line) == len(below) else _NARROW_GUTTER) else 0.0


def _is_row_alone(lines: list[Line], index: int) -> bool:
    """The gaps are very wide, the next line stands under the last cell alone, or the row goes on."""
    line = lines[index]
    if index + 1 == len(lines) or (len(line) == 2 and line[1].left - line[0].right < line[0].size):
        return False
    below = lines[index + 1][0]
    if any(second.left - first.right > _LONE_GUTTER * first.size for first, second in pairwise(line)):
        return not (line[0].text[0].islower() and line[-1].text[0].islower())
    return below.left > line[-2].right and abs(below.baseline - line[0].baseline) < 2.5 * below.size


def gather_tables(blocks: list[Block], text_of: Callable[[Block], str]) -> list[Block]:
    """Blocks that stand side by side are a row, and two rows or more are a table."""
    rows: list[list[Block]] = []
    for block in blocks:
        if rows and _is_beside(rows[-1][-1], block):
            rows[-1].append(block)
        else:
            rows.append([block])
    result: list[Block] = []
    start = 0
    while start < len(rows):
        end = start + 1
        while (
            len(rows[start]) > 1
            and end < len(rows)
            and len(rows[end]) > 1
            and _is_under(rows[end - 1], rows[end])
        ):
            end += 1
        row = rows[start]
        if end - start > 1:
            cells = [cell for row in rows[start:end] for block in row for cell in block.cells]
            result.append(Block(cells, row[0].page, "table", text=_markdown(rows[start:end], text_of)))
        elif len(row) > 1 and all(block.cells[0].in_table for block in row):
            line = merged([block.cells[0] for block in row])
            result.append(Block([line, *row[-1].cells[1:]], row[0].page, wraps=row[-1].wraps))
        else:
            result += row
        start = end
    return result


def _extent(block: Block) -> tuple[float, float]:
    cells = block.cells
    if len(cells) == 1:
        return cells[0].left, cells[0].right
    return min(cell.left for cell in cells), max(cell.right for cell in cells)


def _is_beside(block: Block, other: Block) -> bool:
    first, second = block.cells, other.cells
    reach = 0.8 * first[0].size
    if second[0].baseline > first[-1].baseline + reach or first[0].baseline > second[-1].baseline + reach:
        return False
    (left, right), (other_left, other_right) = _extent(block), _extent(other)
    return max(len(first), len(second)) <= _MOST_CELL_LINES and (right <= other_left or other_right <= left)


def _is_under(row: list[Block], below: list[Block]) -> bool:
    step = min(block.cells[0].baseline for block in below) - max(block.cells[-1].baseline for block in row)
    return -row[0].cells[0].size < step < 4 * row[0].cells[0].size


def _markdown(rows: list[list[Block]], text_of: Callable[[Block], str]) -> str:
    """The fullest row gives the columns, so that an empty cell does not shift its neighbours."""
    fullest = max(reversed(rows), key=len)
    columns = sorted(map(_extent, fullest))
    borders = [(first[1] + second[0]) / 2 for first, second in pairwise(columns)]
    is_reversed = _extent(rows[0][0]) > _extent(rows[0][-1])
    lines = []
    for row in rows:
        texts = [""] * len(columns)
        for place, block in enumerate(sorted(row, key=_extent)):
            column = place if len(row) == len(columns) else bisect_right(borders, sum(_extent(block)) / 2)
            texts[column] = f"{texts[column]} {text_of(block)}".lstrip().replace("\n", " ")
        cells = (text.replace("|", "\\|") for text in (texts[::-1] if is_reversed else texts))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([lines[0], "|" + " --- |" * len(columns), *lines[1:]])
