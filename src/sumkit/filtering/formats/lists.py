"""Lists and indented lines: each brings the line that introduces or encloses it."""

import re
from functools import lru_cache
from string import ascii_lowercase

from sumkit.filtering.formats.logs import LEVEL
from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

MARKER = (
    r"(?:[-*+•‣⁃◦▪●○■·–→✓✔✗✘☐☑☒✅❌]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})[.)]|\(?(?:[A-Z]|[IVX]{2,5})\)"
    r"|\d{1,2}(?:\.\d{1,2}){2,4}(?= [a-z]))[ \t]"
)
# An item runs on through deeper lines, and through lines that carry on an unfinished sentence.
_ITEM = re.compile(
    rf"\n(?=(?P<indent>[ \t>]{{0,40}}+)(?P<item>(?P<marker>{MARKER}).*"
    rf"(?:\n\s*?(?<=\n)(?P=indent)[ \t]+\S.*|(?<![.!?:\r])\r?\n(?![ \t]*{MARKER})[^\W\d_].*)*+))"
)
_FIRST_MARKER = re.compile(r"\W+$|\(?(?:[\d.]*\b[01]|[aAiI])\W*$")
_COUNTERS = ((re.compile(r"\d+"), "1"), (re.compile("[a-z]+"), "a"), (re.compile("[A-Z]+"), "A"))
_DEEPER = r"(?:\n(?:[ \t\r]*+\n)*+(?P=indent)[ \t]++\S.*)++"
# A line without a stop, if it is short or ends in a colon, above deeper ones.
_PARENT = re.compile(
    rf"\n(?=(?P<indent>[ \t]*+)(?!{MARKER})(?P<line>[^\sa-z>].{{0,59}}+(?<![.!?,;\"”])(?<![.!?,;\"”][ \r])"
    rf"|[a-z]\S*+(?: \S++){{0,3}}|.*+(?:(?<=:)|(?<=:\r)))\r?(?P<body>{_DEEPER}))"
)
# A few words, such as "Don't", above a list or deeper lines.
_LABEL = re.compile(
    rf"\n(?P<indent>[ \t]*+)(?!{MARKER})(?P<label>[^\s\0\d>][^\n\r\0]{{0,59}}+)(?<![.!?:;,。：\"”])\r?"
    rf"(?=\n(?:[ \t\r]*\n)?(?P=indent)(?:(?P<deeper>[ \t]++)\S|{MARKER}))"
)
# Lines with neither marker nor stop, under a colon.
_BARE_ITEMS = re.compile(r":[ \t\r]*+(?:\n[^\W_][^\n]{0,79}+(?<![.!?:])(?<![.!?:]\r)(?=\n|\Z)){2,}+")
_LOOSE_LINE = re.compile(rf"\n(?!{MARKER})(?:[^\W\d_a-z]|[a-z].*:\Z)")
_INTERRUPTION = re.compile(r"[\r\n]++(?:\0++|(?:\S.*+\n)*\S.*\.)[\r\n]*")
_MOST_LABEL_WORDS = 6
# Prose is not wrapped to fewer characters than this, so a shorter line was ended on purpose.
_NARROWEST_WRAP = 55


def read_indentation(outline: Outline) -> None:
    if outline.has_indentation:
        # In the view, a speaker's label would look like indentation.
        for found in _PARENT.finditer(outline.source):
            start, end = outline.trimmed(*found.span("line"))
            if start < end and outline.is_unclaimed(start, end):
                outline.govern(end - 1, *found.span("body"))


def read_lists(outline: Outline) -> None:
    """An item's first sentence, which holds its number, governs the rest of it."""
    for found in _BARE_ITEMS.finditer(outline.view):
        outline.govern(found.start(), found.start() + 1, found.end())
    if not (outline.has_indentation or _ITEM.search(outline.view)):
        return
    labels = _claim_labels(outline)
    view = outline.view
    lists: dict[
        str, list[int]
    ] = {}  # each open list's introduction, start and end, by style, outermost first
    interrupted: dict[str, list[int]] = {}

    def close(keep: int) -> None:
        while len(lists) > keep:
            style, (introduction, start, end) = lists.popitem()
            interrupted[style] = [introduction, end]
            if introduction > 0:
                outline.govern(introduction, start, end)

    for found in _ITEM.finditer(view):
        start, end = found.span("item")
        outline.govern(start, start + 1, end)
        last = outline.last_written(start)
        if lists and last >= next(iter(lists.values()))[2]:
            close(0)
        is_announced = outline.announces(last)
        style = _style(found, may_be_roman=is_announced or any(other[-1] == "i" for other in lists))
        # The line above may end the last item, or introduce these. Requiring it is right either way.
        may_introduce = style in lists and _LOOSE_LINE.match(view, view.rfind("\n", 0, last), last + 1)
        if style in lists:
            close(list(lists).index(style) + (not may_introduce))
        elif not is_announced and not any(start < list_end for _, _, list_end in lists.values()):
            # Another style straight after a list goes on under that list's introduction.
            last = next(iter(lists.values()))[0] if lists else last
            close(0)
        if style not in lists:
            if not (is_announced or may_introduce or last in labels):
                last = _introduction(outline, found, last, interrupted.get(style))
            lists[style] = [last, start, end]
        for span in lists.values():
            span[2] = max(span[2], end)
    close(0)


def _introduction(outline: Outline, item: re.Match[str], last: int, earlier: list[int] | None) -> int:
    """Where the line is that introduces a list without a colon, or -1. The text before it ends at `last`."""
    is_first = _FIRST_MARKER.match(item["marker"].strip())
    # A list goes on after a block of code, and a numbered one after a note too.
    if earlier and (not is_first or outline.view[last] == "\0"):
        introduction, end = earlier
        if _INTERRUPTION.fullmatch(outline.view, end, item.start()):
            return introduction
    return last if is_first and last > 0 and outline.view[last] not in " \0" else -1


def _claim_labels(outline: Outline) -> set[int]:
    """A label is kept only with an item: alone, it seems to head what follows. Gives their ends."""
    view = outline.view
    spans: list[tuple[int, int]] = []
    for found in _LABEL.finditer(view):
        start, end = outline.trimmed(*found.span("label"))
        label, above = view[start:end], view[view.rfind("\n", 0, found.start()) + 1 : found.start()].rstrip()
        follows_a_label = bool(spans) and view.rfind("\n\n", spans[-1][1] + 2, start) < 0
        ends_wrapped_line = len(above) >= _NARROWEST_WRAP and above[-1] not in ".!?:" and not follows_a_label
        # In lower case, it could be the end of the line above, unless the last label was written so too.
        if label[0] in ascii_lowercase:
            is_like_last = follows_a_label and view[spans[-1][0]].islower() and len(above) < _NARROWEST_WRAP
            if found["deeper"] or (above and not is_like_last):
                continue
        if (
            len(label.split()) <= _MOST_LABEL_WORDS
            and label[-1] not in ".!?:;,"
            and not (ends_wrapped_line or LEVEL.search(label) or label.endswith((":**", ":*")))
            and not (found["deeper"] and not _PARENT.match(outline.source, found.start()))
            and outline.is_unclaimed(found.start(), found.end() + 2)
            and any(map(str.isalpha, label))
        ):
            spans.append((start, end))
    outline.claim([(*span, CONTEXT | WHOLE) for span in spans])
    return {end - 1 for _, end in spans}


def _style(item: re.Match[str], may_be_roman: bool) -> str:
    """What the items of one list share. The "(i)" after "(h)" is a letter."""
    return item["indent"] + _marker_style(item["marker"], may_be_roman)


@lru_cache(maxsize=1024)
def _marker_style(marker: str, may_be_roman: bool) -> str:
    style = marker = marker.strip()
    for counter, first in _COUNTERS:
        style = counter.sub(first, style)
    is_roman = may_be_roman and set(marker.strip("().").lower()) <= set("ivx")
    return style + "i" * is_roman
