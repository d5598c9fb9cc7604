"""Which stretches of a long text can be folded away, so that the marked places stand close together."""

import re
from collections.abc import Iterable

# In characters: a text that is shown whole, the shortest fold, and the least and most shown beside a mark.
_SHORT_TEXT, _SHORTEST_FOLD, _LEAST_CONTEXT, _MOST_CONTEXT = 3000, 400, 40, 240
# Where a fold may start or end, best first: at a line, a sentence or a word.
_EDGES = [re.compile(pattern) for pattern in (r"\n(?=[^\r\n])", r"[.!?؟।]\s+(?=\S)|[。！？]", r"\s(?=\S)")]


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
