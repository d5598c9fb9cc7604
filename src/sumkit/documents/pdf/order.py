"""Reading order: that in which the text is drawn, unless its positions contradict it."""

from collections import Counter
from functools import partial
from itertools import groupby, pairwise

import numpy as np

from sumkit.documents.pdf.layout import RIGHT_TO_LEFT, Cell, Line, ends_sentence, merged

_PROSE_WIDTH = 9  # ems, in the narrowest column
_FEWEST_ROWS = 3
_MOST_COLUMNS = 6
_MOST_RUNS = 300  # Every pair is compared. A page with more is a map or a chart.


def in_reading_order(lines: list[Line]) -> list[Line]:
    is_reversed = sum(bool(RIGHT_TO_LEFT.search(line[0].text)) for line in lines) > len(lines) / 2
    for _ in range(_MOST_COLUMNS):
        if not (parted := _part_columns(lines)):
            break
        lines = parted
    runs = _zip_lists(_runs(lines))
    if 1 < len(runs) <= _MOST_RUNS:
        runs = _sorted_runs(runs, is_reversed)
    return [line[::-1] if is_reversed else line for run in runs for line in run]


def _is_wide(cell: Cell) -> bool:
    return cell.right - cell.left > _PROSE_WIDTH * cell.size


def _part_columns(lines: list[Line]) -> list[Line] | None:
    """Where columns of prose were drawn row by row across the page, put one after the other."""
    jumps = [
        second
        for first, second in pairwise(cell for line in lines for cell in line)
        if second.left > first.right
        and abs(second.baseline - first.baseline) < 1.2 * first.size
        and _is_wide(first)
        and _is_wide(second)
    ]
    edges = Counter(round(cell.left / 4) * 4 - 4 for cell in jumps)  # just left of the column, in points
    for gutter in sorted(edge for edge, count in edges.most_common(_MOST_COLUMNS) if count >= _FEWEST_ROWS):
        result: list[Line] = []
        is_changed, jumped = False, set(jumps)
        for crosses, group in groupby(lines, partial(_crosses, gutter)):
            section = list(group)
            left = [part for line in section if (part := [cell for cell in line if cell.left < gutter])]
            right = [part for line in section if (part := [cell for cell in line if cell.left >= gutter])]
            count = sum(line[0] in jumped for line in right)
            is_interleaved = count >= max(_FEWEST_ROWS, 0.55 * min(len(left), len(right)))
            if not crosses and is_interleaved and _is_prose(left) and _is_prose(right):
                section, is_changed = left + right, True
            result += section
        if is_changed:
            return result
    return None


def _crosses(gutter: float, line: Line) -> bool:
    return any(cell.left < gutter < cell.right for cell in line)


def _is_prose(lines: list[Line]) -> bool:
    """Its sentences run from line to line, as those in a table's column do not."""
    cells = [line[0] for line in lines]
    run_on = sum(
        _is_wide(cell)
        and not ends_sentence(cell.text)
        and not below.text[0].isupper()
        and below.text[0].isalpha()
        for cell, below in pairwise(cells)
    )
    has_stops = any(". " in cell.text or "。" in cell.text or ends_sentence(cell.text) for cell in cells)
    return run_on >= 0.35 * len(cells) and has_stops


def _runs(lines: list[Line]) -> list[list[Line]]:
    """Stretches in which each line stands just under the one before."""
    runs: list[list[Line]] = []
    left = right = baseline = 0.0
    for line in lines:
        first, last = line[0], line[-1]
        if (
            runs
            and 0 < first.baseline - baseline < 3.5 * first.size
            and first.left < right
            and left < last.right
        ):
            runs[-1].append(line)
            left, right = min(left, first.left), max(right, last.right)
        else:
            runs.append([line])
            left, right = first.left, last.right
        baseline = first.baseline
    return runs


def _zip_lists(runs: list[list[Line]]) -> list[list[Line]]:
    """Where a table was drawn column by column, put its rows together."""
    zipped = runs[:1]
    for run in runs[1:]:
        beside = zipped[-1][-len(run) :]
        if len(run) == len(beside) >= _FEWEST_ROWS and not any(_is_wide(merged(line)) for line in run):
            pairs = list(zip(beside, run, strict=True))
            if all(
                abs(old[0].baseline - new[0].baseline) < new[0].size / 3 and old[-1].right < new[0].left
                for old, new in pairs
            ):
                for old, new in pairs:
                    old += new
                continue
        zipped.append(run)
    return zipped


def _sorted_runs(runs: list[list[Line]], is_reversed: bool) -> list[list[Line]]:
    """A run comes after those that stand over it, and those that stand beside it on the side read first."""
    left = np.array([min(line[0].left for line in run) for run in runs])
    right = np.array([max(line[-1].right for line in run) for run in runs])
    top = np.array([run[0][0].baseline - 0.6 * run[0][0].size for run in runs])
    bottom = np.array([run[-1][0].baseline for run in runs])
    is_over, is_left = bottom <= top[:, None], right <= left[:, None]  # [run, other run]
    precedes = (is_over & ~is_left & ~is_left.T) | (
        (is_left.T if is_reversed else is_left) & ~is_over & ~is_over.T
    )
    order: list[int] = []
    visited = np.zeros(len(runs), bool)

    def visit(index: int) -> None:
        if not visited[index]:
            visited[index] = True
            for earlier in np.flatnonzero(precedes[index] & ~visited).tolist():
                visit(earlier)
            order.append(index)

    for index in range(len(runs)):
        visit(index)
    return [runs[index] for index in order]
