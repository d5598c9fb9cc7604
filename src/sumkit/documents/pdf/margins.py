"""Running headers and footers, page numbers and stamps. What is in doubt stays."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sumkit.documents.pdf.layout import Cell, Line, Page, ends_sentence, merged

# Shares of the page, from its edge.
_RIM = 0.05
_OUTER_ZONE = 0.1
_INNER_ZONE = 0.2

_MOST_ROWS = 4
_SLOT = 2  # points by which the same line may move between pages
_NUMBER = re.compile(r"\d{1,9}")
_ROMAN = r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})"
_BARE_NUMBER = re.compile(rf"[-–—\[(]? ?(?:\d{{1,4}}|{_ROMAN}) ?[-–—\])]?")
_PAGE_LABEL = re.compile(
    r"(?i)(?:page|seite|página|pagina|стр\.?) \d+(?: ?(?:of|/|von|sur|de|di|из) ?\d+)?|1 ?/ ?1"
)


@dataclass(slots=True, eq=False)
class _Candidate:
    page: Page
    line: Line
    cell: Cell  # the whole line
    slot: tuple[bool, int]  # whether it is at the top, and its distance from that edge in slots
    group: int  # lines that stand together at an edge share this


def remove_running_text(pages: list[Page], body_size: float) -> None:
    candidates = [
        candidate
        for page in pages
        for at_top in (True, False)
        for candidate in _candidates(page, at_top, body_size)
    ]
    seen: defaultdict[object, set[int]] = defaultdict(set)
    for candidate in candidates:
        for key in _keys(candidate):
            seen[candidate.slot, key].add(candidate.page.number)

    def recurs(candidate: _Candidate) -> bool:
        at_top, distance = candidate.slot
        return any(
            len(found := seen.get(((at_top, distance + shift), key), ())) > 1 or (shift and found)
            for key in _keys(candidate)
            for shift in (0, -1, 1)
        )

    is_alone = sum(bool(page.lines) for page in pages) == 1
    running = {item for item in candidates if recurs(item) or _is_page_number(item, is_alone)}
    if is_alone:  # Nothing recurs, but small print beside or opposite the page number is no body text.
        groups = {item.group for item in running}
        running |= {item for item in candidates if item.group in groups or (groups and _is_at_rim(item))}
        running = {item for item in running if item.cell.size < 0.95 * body_size or _is_label(item)}
    # A header that names the section changes, but it stands where the others do.
    everyone = Counter((item.slot, item.cell.size) for item in candidates)
    known = Counter((item.slot, item.cell.size) for item in running)
    for item in candidates:
        count = known[item.slot, item.cell.size]
        if (
            count >= 3
            and count > everyone[item.slot, item.cell.size] / 2
            and not ends_sentence(item.cell.text)
        ):
            running.add(item)
    dropped = {id(item.line) for item in _outside_body(running, pages)}
    for page in pages:
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _outside_body(running: set[_Candidate], pages: list[Page]) -> list[_Candidate]:
    """A line that recurs is still body text if it stands where a good share of the pages have theirs."""
    lines = {id(item.line) for item in running}
    edges: defaultdict[tuple[bool, int], list[float]] = defaultdict(list)
    for page in pages:
        if baselines := [line[0].baseline for line in page.lines if id(line) not in lines]:
            edges[True, round(page.height)].append(min(baselines))
            edges[False, round(page.height)].append(page.height - max(baselines))
    for distances in edges.values():
        distances.sort()
    sharing = Counter(item.slot for item in running)

    def is_outside(item: _Candidate) -> bool:
        at_top, distance = item.slot
        reaching = bisect_right(edges[at_top, round(item.page.height)], distance * _SLOT + _SLOT)
        return reaching < sharing[item.slot] or reaching <= len(pages) / 10 or _is_label(item)

    return list(filter(is_outside, running))


def _candidates(page: Page, at_top: bool, body_size: float) -> Iterator[_Candidate]:
    """The few lines nearest to an edge, if white space parts them from the rest."""

    def distance(line: Line) -> float:
        return line[0].baseline if at_top else page.height - line[0].baseline

    lines = sorted(page.lines, key=distance)
    start, rows = 0, 1
    for end, line in enumerate(lines, 1):
        if rows > _MOST_ROWS or distance(line) > _INNER_ZONE * page.height:
            return
        is_outer = distance(line) < _OUTER_ZONE * page.height
        step = distance(lines[end]) - distance(line) if end < len(lines) else page.height
        rows += step > line[0].size / 2
        is_number = len(line) == 1 and _BARE_NUMBER.fullmatch(line[0].text)
        if step < (1.5 if is_number else 1.7 if is_outer else 2.1) * min(body_size, line[0].size):
            continue
        if end < len(lines) and _continues(line, lines[end : end + 3], step, body_size):
            return
        for member in lines[start:end]:
            cell = merged(member)
            is_remote = is_outer and step > (2.8 if at_top else 2) * body_size  # more than a blank line away
            is_prose = cell.size > 0.95 * body_size and ends_sentence(cell.text) and not is_remote
            if is_prose or (
                cell.size > 1.15 * body_size and not (is_outer and _is_small_title(cell, page, at_top))
            ):
                return
            yield _Candidate(page, member, cell, (at_top, round(distance(member) / _SLOT)), id(lines[start]))
        start = end


def _is_small_title(cell: Cell, page: Page, at_top: bool) -> bool:
    """Large type is a heading, unless it is at the foot or nearer to the edge than a body ever starts."""
    return not at_top or (cell.baseline < 0.06 * page.height and cell.size <= 16 and page.height > page.width)


def _continues(line: Line, inner: list[Line], step: float, body_size: float) -> bool:
    """Whether a line is a row of the table beside it, or a line of widely spaced text."""
    if len(line) > 1 and len(line) == len(inner[0]) and step < 3.5 * body_size:
        pairs = zip(line, inner[0], strict=True)
        if all(first.left < second.right and second.left < first.right for first, second in pairs):
            return True
    steps = [abs(first[0].baseline - second[0].baseline) for first, second in pairwise(inner)]
    return line[0].size == inner[0][0].size and bool(steps) and all(abs(other - step) < 1 for other in steps)


def _keys(candidate: _Candidate) -> Iterator[object]:
    """What it would share with its like on other pages. A number may change only in step with the page."""
    text, page = candidate.cell.text, candidate.page.number
    yield text
    if not candidate.cell.is_bold or len(candidate.line) > 1 or _is_label(candidate):  # not "Question 2"
        for match in _NUMBER.finditer(text[:200]):
            yield text[: match.start()], int(match[0]) - page, text[match.end() :]
    for cell in _far_ends(candidate.line):
        if _NUMBER.fullmatch(cell.text):
            yield int(cell.text) - page


def _far_ends(line: Line) -> list[Cell]:
    """The first and last cells, where they stand further off than a footnote's or a heading's number does."""
    if len(line) == 1:
        return line
    pairs = (line[0], line[1].left - line[0].right), (line[-1], line[-1].left - line[-2].right)
    return [cell for cell, gap in pairs if gap > 3 * cell.size]


def _is_at_rim(candidate: _Candidate) -> bool:
    return candidate.slot[1] * _SLOT < _RIM * candidate.page.height


def _is_label(candidate: _Candidate) -> bool:
    text = candidate.cell.text
    return bool(
        _BARE_NUMBER.fullmatch(text) or any(_PAGE_LABEL.fullmatch(cell.text) for cell in candidate.line)
    )


def _is_page_number(candidate: _Candidate, is_alone: bool) -> bool:
    """One that no other page needs to confirm."""
    is_outer = candidate.slot[1] * _SLOT < _OUTER_ZONE * candidate.page.height
    return any(
        _PAGE_LABEL.fullmatch(cell.text)
        or (len(candidate.line) == 1 and cell.text == str(candidate.page.number))
        or (
            _BARE_NUMBER.fullmatch(cell.text) and (re.fullmatch(_ROMAN, cell.text) or (is_alone and is_outer))
        )
        for cell in _far_ends(candidate.line)
    )


def remove_stamps(page: Page, body_size: float) -> None:
    """Turned text that is large or in a margin, and large text that lies across the body."""
    low, high = _OUTER_ZONE * page.width, (1 - _OUTER_ZONE) * page.width
    page.turned = [
        cell for cell in page.turned if cell.size < 1.5 * body_size and cell.right > low and cell.left < high
    ]
    large = [line for line in page.lines if line[0].size > 2.5 * body_size and len(line[0].text) > 3]
    for line in large[:_MOST_ROWS]:
        stamp = merged(line)
        covered = (
            cell.size < stamp.size / 2 and 0 < stamp.baseline - cell.baseline < 0.6 * stamp.size
            for other in page.lines
            for cell in other
            if min(cell.right, stamp.right) - max(cell.left, stamp.left) > stamp.size
        )
        if any(covered):
            page.lines.remove(line)
