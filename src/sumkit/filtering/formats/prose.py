"""Structure that any text may have: lists, and headings on a line of their own."""

import re

from sumkit.filtering.outline import Outline

_MARKER = (
    r"(?:[-*+•]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,5})[.)]|\(?(?:[A-Z]|[IVX]{2,5})\)"
    r"|\d{1,2}(?:\.\d{1,2}){2,4}(?= [a-z]))[ \t]"
)
# An item runs on through deeper lines, and through lines that carry on an unfinished sentence.
_ITEM = re.compile(
    rf"\n(?=(?P<indent>[ \t>]{{0,40}}+)(?P<item>(?P<marker>{_MARKER}).*"
    rf"(?:\n\s*?(?<=\n)(?P=indent)[ \t]+\S.*|(?<![.!?:\r])\r?\n(?![ \t]*{_MARKER})[^\W\d_].*)*+))"
)
_COUNTERS = ((re.compile(r"\d+"), "1"), (re.compile("[a-z]+"), "a"), (re.compile("[A-Z]+"), "A"))
_HEADING = re.compile(
    r"\n(?P<title>[^\W_][^\n\r]{1,69}+)(?<![.!?:;,。\"”])\r?"
    r"(?=\n(?P<blank>[ \t\r]*\n)?\s{0,20}(?P<body>.{0,150}))"
)


def read_lists(outline: Outline) -> None:
    """An item's first sentence, which holds its number, governs the rest of it."""
    lists: dict[str, list[int]] = {}  # the start and end of each open list by its style, outermost first

    def close(keep: int) -> None:
        while len(lists) > keep:
            outline.introduce(*lists.popitem()[1])

    for found in _ITEM.finditer(outline.view):
        start, end = found.span("item")
        outline.govern(start, start + 1, end)
        last = outline.last_visible(start)
        if lists and last >= next(iter(lists.values()))[1]:
            close(0)
        is_announced = outline.view[last] in ":："
        style = _style(found, may_be_roman=is_announced or any(own[-1] == "i" for own in lists))
        if style in lists:
            close(list(lists).index(style) + 1)
        elif not is_announced and not any(start < own_end for _, own_end in lists.values()):
            close(0)
        lists.setdefault(style, [start, end])
        for span in lists.values():
            span[1] = max(span[1], end)
    close(0)


def _style(item: re.Match[str], may_be_roman: bool) -> str:
    """What the items of one list share. The "(i)" after "(h)" is a letter."""
    style = marker = item["marker"].strip()
    for counter, first in _COUNTERS:
        style = counter.sub(first, style)
    is_roman = may_be_roman and set(marker.strip("().").lower()) <= set("ivx")
    return item["indent"] + style + "i" * is_roman


def read_plain_headings(outline: Outline) -> None:
    """A short line without a stop, set apart or in capitals, above running text."""
    if outline.blocks or outline.margins:
        return
    view = outline.view
    headings = [
        found
        for found in _HEADING.finditer(view)
        if len(found["body"]) > 50
        and len(found["title"].split()) <= 10
        and not found["title"][0].islower()
        and (found["title"].rstrip()[-1].isalnum() or found["title"].endswith(")"))
        and (
            (
                found["title"].isupper()
                and len(found["title"]) > 3
                and found["title"].replace(" ", "").isalpha()
            )
            or (
                not view[view.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
                and (
                    found["blank"]
                    or (len(found["body"]) > 2 * len(found["title"]) and not found["body"][0].islower())
                )
            )
        )
    ]
    ends = [*(found.start() for found in headings[1:]), len(view)]
    for found, end in zip(headings, ends, strict=False):
        outline.govern(found.start("title"), found.end(), end)
        outline.headings[found.start("title")] = found["title"].strip()
