"""Spans into lines of cells, with raised text marked."""

import re
import unicodedata
from operator import attrgetter

from sumkit.documents.pdf.layout import BULLETS, RIGHT_TO_LEFT, WORD_GAP, Cell, Line, Span, merged
from sumkit.documents.pdf.right_to_left import logical_text

# Distances are in ems.
_CELL_GAP = 0.85
_NARROW_CELL_GAP = 0.22
_SAME_LINE = 0.62  # between the baselines of a line and its superscript, at most
_LONGEST_SCRIPT = 12  # characters
_MOST_INITIALS = 10
_NEIGHBOURS = 6  # lines at about the same height in which a stray piece looks for its own
_UNMARKED = re.compile(r"st|nd|rd|th|er|re|ème|e|[ªº°®™©'’′″*∗†‡]+")  # plain enough without a caret
_ACCENTS = dict(
    zip(
        "´`¨ˆ˜¯˘˙˚˝ˇ¸",
        "\u0301\u0300\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327",
        strict=True,
    )
)


def build_lines(spans: list[Span]) -> list[Line]:
    rows: list[list[Span]] = []
    anchor = None  # the largest span of the row so far
    for span in _with_drop_caps_joined(spans):
        if anchor and _share_line(anchor, span, _touches(rows[-1][-1], span)):
            rows[-1].append(span)
            anchor = span if span.size > anchor.size else anchor
        else:
            rows.append([span])
            anchor = span
    lines = [_cells(row) for row in rows]
    _adopt_strays(rows, lines)
    return [line for line in lines if line]


def _with_drop_caps_joined(spans: list[Span]) -> list[Span]:
    """A large initial belongs to the highest of the lines beside it."""
    smallest = 1.9 * spans[len(spans) // 2].size if spans else 0
    initials = [
        span for span in spans if span.size > smallest and len(span.text) == 1 and span.text.isupper()
    ]
    for initial in initials[:_MOST_INITIALS]:
        beside = [
            span
            for span in spans
            if abs(span.left - initial.right) < span.size < initial.size / 1.9
            and -1 < initial.baseline - span.baseline < initial.size
        ]
        if beside:
            first = min(beside, key=attrgetter("baseline"))
            word = f" {first.text.partition(' ')[0]} "
            is_word = initial.text in "AI" and any(word in span.text for span in spans)
            joined = first._replace(left=initial.left, text=initial.text + " " * is_word + first.text)
            spans = [joined if span is first else span for span in spans if span is not initial]
    return spans


def _touches(span: Span, following: Span) -> bool:
    return span.left - span.size < following.right and following.left < span.right + _CELL_GAP * span.size


def _share_line(first: Span | Cell, second: Span | Cell, may_be_raised: bool) -> bool:
    small, large = (first.size, second.size) if first.size < second.size else (second.size, first.size)
    step = abs(first.baseline - second.baseline)
    if large > 2.5 * small:
        return False
    return step < 0.3 * small or (
        may_be_raised and step < (_SAME_LINE if small < 0.9 * large else 0.48) * large
    )


def _adopt_strays(rows: list[list[Span]], lines: list[Line]) -> None:
    """Put a superscript, bullet or word that was drawn out of turn into the line that it touches."""
    order = sorted(range(len(lines)), key=lambda index: lines[index][0].baseline)
    for place, index in enumerate(order):
        for other in order[place + 1 : place + _NEIGHBOURS]:
            if not lines[index] or not lines[other]:
                continue
            if lines[other][0].baseline - lines[index][0].baseline > lines[other][0].size:
                break
            first, second = merged(lines[index]), merged(lines[other])
            gap = max(first.left - second.right, second.left - first.right)
            reach = 2.5 if first.text in BULLETS or second.text in BULLETS else 0.5
            may_be_raised = min(len(first.text), len(second.text)) < _LONGEST_SCRIPT
            if gap < reach * min(first.size, second.size) and _share_line(first, second, may_be_raised):
                host, stray = (index, other) if len(first.text) >= len(second.text) else (other, index)
                rows[host] += rows[stray]
                lines[host], lines[stray] = _cells(rows[host]), []


def _cells(row: list[Span]) -> Line:
    if len(row) == 1:
        return [Cell(*row[0][:7])]
    row.sort()
    groups = [[row[0]]]
    right, size = row[0].right, row[0].size
    for span in row[1:]:
        gap = (span.left - right) / max(size, span.size)
        if gap > _CELL_GAP or (span.may_start_cell and gap > _NARROW_CELL_GAP and span.size == size):
            groups.append([])
        groups[-1].append(span)
        right, size = max(right, span.right), span.size
    return [_cell(group) for group in groups]


def _cell(spans: list[Span]) -> Cell:
    if len(spans) == 1:
        return Cell(*spans[0][:7])
    main = max(spans, key=lambda span: len(span.text) * span.size**2)
    if len(main.text) < _LONGEST_SCRIPT:  # A long exponent must not outvote its base.
        main = max(
            spans, key=lambda span: (span.size > 1.2 * main.size and span.text[-1].isalnum(), span is main)
        )
    is_reversed = RIGHT_TO_LEFT.search("".join([span.text for span in spans]))
    text = logical_text(spans, main) if is_reversed else _text(spans, main)
    is_bold = main.is_bold and all(span.is_bold or len(span.text) < 3 for span in spans)
    is_monospaced = main.is_monospaced and all(span.is_monospaced or len(span.text) < 2 for span in spans)
    right = max(map(attrgetter("right"), spans))
    return Cell(spans[0].left, right, main.baseline, main.size, text, is_bold, is_monospaced)


def _text(spans: list[Span], main: Span) -> str:
    parts: list[str] = []
    right, was_raised = spans[0].left, False
    for span in _with_accents(spans) if any(span.text in _ACCENTS for span in spans) else spans:
        text, gap = span.text, (span.left - right) / main.size
        is_spaced = bool(parts) and (gap > WORD_GAP or (span.follows_space and gap > 0.05))
        rise = (main.baseline - span.baseline) / main.size
        is_small = span.size < 0.9 * main.size
        is_raised = rise > 0.15 if is_small else rise > 0.25 and text[0].isdigit()
        if is_raised and not was_raised and not _UNMARKED.fullmatch(text):
            text = "^" + text
        elif was_raised and not is_raised and text[0].isalnum():
            is_spaced = True
        elif is_small and rise < -0.1 and not is_spaced and parts and (parts[-1][-1] + text[0]).isdigit():
            text = "_" + text
        parts.append(" " + text if is_spaced else text)
        right, was_raised = max(right, span.right), is_raised
    return "".join(parts)


def _with_accents(spans: list[Span]) -> list[Span]:
    """TeX draws an accent apart from its letter, which is found by taking all letters to be of one width."""
    result = list(spans)
    for index, accent in enumerate(spans):
        middle = (accent.left + accent.right) / 2
        for other in (index + 1, index - 1) if accent.text in _ACCENTS else ():
            span = result[other % len(spans)]
            if span.text and span.text not in _ACCENTS and span.left < middle < span.right:
                end = int((middle - span.left) / (span.right - span.left) * len(span.text)) + 1
                text = unicodedata.normalize("NFC", span.text[:end] + _ACCENTS[accent.text] + span.text[end:])
                result[other % len(spans)], result[index] = span._replace(text=text), accent._replace(text="")
                break
    return [span for span in result if span.text]
