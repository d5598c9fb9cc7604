"""The numbers in the margin of a manuscript, a bill or a transcript."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from sumkit.documents.pdf.layout import Cell, Page, ends_sentence

_FEWEST = 4
_FULL_PAGE = 20  # numbered lines
_STOP = re.compile(r"[^\W\d]{2}[.?!;](?!\S)|。")


def remove_line_numbers(pages: list[Page]) -> None:
    """A table's first column counts too, so the numbers go only if the text beside them pays them no heed."""
    columns = [(page, numbers) for page in pages for numbers in _counting_columns(page)]
    ranges = Counter(
        (numbers[0].text, numbers[-1].text) for _, numbers in columns if len(numbers) >= _FULL_PAGE
    )
    places = set()
    for page, numbers in columns:
        is_form = numbers[0].text == "1" and ranges["1", numbers[-1].text] > 1
        if len(numbers) >= _FEWEST and _is_beside_prose(page, numbers, is_form):
            places.add(_place(numbers))
    for page, numbers in columns:
        if _place(numbers) in places:
            dropped = set(numbers)
            page.lines = [
                kept for line in page.lines if (kept := [cell for cell in line if cell not in dropped])
            ]


def _place(numbers: list[Cell]) -> tuple[int, float]:
    return round(numbers[-1].right / numbers[-1].size / 2), numbers[-1].size


def _counting_columns(page: Page) -> Iterator[list[Cell]]:
    """Whole numbers that rise in even steps down a strip of the page that holds nothing else."""
    cells = [cell for line in page.lines for cell in line]
    columns: list[list[Cell]] = []
    for cell in sorted(filter(_is_number, cells), key=attrgetter("left")):
        if not columns or cell.left > columns[-1][-1].right:
            columns.append([])
        columns[-1].append(cell)
    for column in columns:
        column.sort(key=attrgetter("baseline"))
        steps = [int(second.text) - int(first.text) for first, second in pairwise(column)]
        if max(map(steps.count, (1, 5, 10))) < 0.85 * len(steps):
            continue
        # A header may reach into the margin, but a table's heading stands just above its numbers.
        top, last = column[0].baseline - 3 * column[0].size, column[-1]
        strip = (cell for cell in cells if cell.left < last.right and last.left < cell.right)
        if all(_is_number(cell) for cell in strip if top < cell.baseline <= last.baseline):
            yield column


def _is_number(cell: Cell) -> bool:
    return len(cell.text) < 6 and cell.text.isdecimal()


def _is_beside_prose(page: Page, numbers: list[Cell], is_form: bool) -> bool:
    """A line's number often stands in mid-sentence, as a paragraph's or a row's does not.

    `is_form` says that other pages have the same numbers, as a court's paper does.
    """
    heights = {round(cell.baseline) + shift for cell in numbers for shift in range(-2, 3)}
    lines = [kept for line in page.lines if (kept := [cell for cell in line if not _is_number(cell)])]
    numbered = [line for line in lines if round(line[0].baseline) in heights]
    run_on = sum(
        round(below[0].baseline) in heights and len(line[0].text) > 25 and not ends_sentence(line[0].text)
        for line, below in pairwise(lines)
        if below[0].text[0].isalpha() and not below[0].text[0].isupper()
    )
    is_table = (
        sum(len(line) > 1 and min(len(cell.text) for cell in line) < 20 for line in numbered)
        > len(numbered) / 2
    )
    stops = sum(bool(_STOP.search(line[0].text)) for line in numbered)
    return run_on > (0 if is_form else 0.3 * len(numbered)) and stops > 0 and not is_table
