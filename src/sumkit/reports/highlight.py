"""Stretches of a text, which may overlap, marked up as HTML. Positions count code points, as Python does."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup


class Highlight(NamedTuple):
    start: int
    end: int
    kind: str
    """A CSS class of page.css: "copied", "span", "kept" or "fault"."""
    link: str = ""
    """One word. With highlights.js, marks that share it inside a `.linked` element light up together."""
    note: str = ""
    """Shown on hovering."""


def highlight(text: str, highlights: Iterable[Highlight] = (), *, limit: int | None = None) -> Markup:
    """The text, escaped, with a <mark> around each stretch that has the same highlights throughout.

    A text over `limit` characters is shortened to its start and the surroundings of its longest highlights.
    Each gap says how much is left out.
    """
    marks = [mark for mark in highlights if mark.start < mark.end]
    parts, shown = [], 0
    for start, end in [*_windows(len(text), marks, limit), (len(text), len(text))]:
        if start > shown:
            parts.append(f'<span class="gap">{start - shown:,} characters not shown</span>')
        parts.append(_marked(text, start, end, marks))
        shown = end
    return Markup("".join(parts))


def _windows(length: int, marks: list[Highlight], limit: int | None) -> list[tuple[int, int]]:
    if limit is None or length <= limit:
        return [(0, length)]
    block = max(1, min(200, limit // 4))
    around = (
        index
        for mark in sorted(marks, key=lambda mark: mark.start - mark.end)
        for index in range((mark.start - block // 2) // block, (mark.end + block // 2) // block + 1)
    )
    chosen = {0}
    for candidates in (around, range(limit // block)):
        for index in candidates:
            if len(chosen) >= limit // block:
                break
            if 0 <= index * block < length:
                chosen.add(index)
    starts = sorted(index for index in chosen if index - 1 not in chosen)
    ends = sorted(index + 1 for index in chosen if index + 1 not in chosen)
    return [(start * block, min(end * block, length)) for start, end in zip(starts, ends, strict=True)]


def _marked(text: str, start: int, end: int, marks: list[Highlight]) -> str:
    # Each mark is listed where it opens and again where it closes.
    toggles: defaultdict[int, list[int]] = defaultdict(list, {start: [], end: []})
    for index, mark in enumerate(marks):
        if mark.start < end and mark.end > start:
            toggles[max(mark.start, start)].append(index)
            toggles[min(mark.end, end)].append(index)
    parts = []
    active: set[int] = set()
    for left, right in pairwise(sorted(toggles)):
        active.symmetric_difference_update(toggles[left])
        piece = escape(text[left:right], quote=False)
        parts.append(
            f"<mark{_attributes([marks[i] for i in sorted(active)])}>{piece}</mark>" if active else piece
        )
    return "".join(parts)


def _attributes(marks: list[Highlight]) -> str:
    values = {
        "class": [mark.kind for mark in marks],
        "data-link": [mark.link for mark in marks if mark.link],
        "title": [mark.note for mark in marks if mark.note],
    }
    return "".join(
        f' {name}="{escape(" ".join(dict.fromkeys(words)))}"' for name, words in values.items() if words
    )
