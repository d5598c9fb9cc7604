"""A long text with its unmarked stretches folded away, so that the marked places stand close together."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

from sumkit.reports.highlight import Highlight, highlight

# In characters: a text that is shown whole, the shortest fold, and the least and most shown beside a mark.
_SHORT_TEXT, _SHORTEST_FOLD, _LEAST_CONTEXT, _MOST_CONTEXT = 3000, 400, 40, 240
# Where a fold may start or end, best first: at a line, a sentence or a word.
_EDGES = [re.compile(pattern) for pattern in (r"\n(?=[^\r\n])", r"[.!?؟।]\s+(?=\S)|[。！？]", r"\s(?=\S)")]


class Stretch(NamedTuple):
    start: int
    end: int
    html: Markup
    is_folded: bool


def folded(
    text: str,
    marks: Sequence[Highlight],
    shown: Iterable[tuple[int, int]] | None = None,
    limit: int | None = None,
) -> list[Stretch]:
    """The text for parts.html's `folded`. The places in `shown`, or else the marks, lie in no fold.

    The folds hold about `limit` characters in all, and say what they leave out.
    """
    found = folds(text, [mark[:2] for mark in marks] if shown is None else shown)
    cuts = [0, *(edge for fold in found for edge in fold), len(text)]
    inside: list[list[Highlight]] = [[] for _ in cuts]
    for mark in marks:
        for index in range(bisect_right(cuts, mark.start) - 1, bisect_left(cuts, mark.end)):
            inside[index].append(mark)
    is_cut = limit is not None and sum(end - start for start, end in found) > limit
    share = max(limit // len(found), _MOST_CONTEXT) if limit is not None and is_cut else None
    return [
        Stretch(start, end, excerpt(text, start, end, inside[i], share if i % 2 else None), i % 2 == 1)
        for i, (start, end) in enumerate(pairwise(cuts))
        if start < end or not text
    ]


def excerpt(text: str, start: int, end: int, marks: Iterable[Highlight], limit: int | None = None) -> Markup:
    """`highlight` for `text[start:end]`."""
    shifted = [
        mark._replace(start=max(mark.start - start, 0), end=min(mark.end, end) - start) for mark in marks
    ]
    return highlight(text[start:end], shifted, limit=limit)


def folds(text: str, marked: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The long stretches between marks, in order. The text's opening stays in view."""
    if len(text) <= _SHORT_TEXT:
        return []
    found, shown = [], 0
    for start, end in [*sorted(marked), (len(text), len(text))]:
        if start - shown > _SHORTEST_FOLD + 2 * _LEAST_CONTEXT:
            first = _edges(text, shown + _LEAST_CONTEXT, shown + _MOST_CONTEXT)[0]
            last = _edges(text, start - _MOST_CONTEXT, start - _LEAST_CONTEXT)[-1] if start < end else start
            found += [(first, last)] * (last - first >= _SHORTEST_FOLD)
        shown = max(shown, end)
    return found


def _edges(text: str, start: int, end: int) -> list[int]:
    candidates = ([edge.end() for edge in pattern.finditer(text, start, end)] for pattern in _EDGES)
    return next(filter(None, candidates), [(start + end) // 2])
