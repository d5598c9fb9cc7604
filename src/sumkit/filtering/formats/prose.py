"""Structure that any text may have: lists, and headings on a line of their own."""

import re

from sumkit.filtering.outline import Outline

_MARKER = r"(?:[-*+•]|\(?(?:\d{1,3}|[a-z])[.)])[ \t]"
# An item runs on through deeper lines, and through lines that carry on an unfinished sentence.
_ITEM = re.compile(
    rf"\n(?=(?P<indent>[ \t]{{0,40}}+)(?P<item>{_MARKER}.*"
    rf"(?:\n\s*?(?<=\n)(?P=indent)[ \t]+\S.*|(?<![.!?:\r])\r?\n(?![ \t]*{_MARKER})[^\W\d_].*)*+))"
)
_HEADING = re.compile(
    r"\n(?P<title>[^\W_][^\n\r]{1,69}+)(?<![.!?:;,。\"”])\r?"
    r"(?=\n(?P<blank>[ \t\r]*\n)?\s{0,20}(?P<body>.{0,150}))"
)


def read_lists(outline: Outline) -> None:
    """An item's first sentence, which holds its number, governs the rest of it."""
    lists: list[list[int]] = []
    for found in _ITEM.finditer(outline.view):
        start, end = found.span("item")
        outline.govern(start, start + 1, end)
        if lists and outline.last_visible(start) < lists[-1][1]:
            lists[-1][1] = max(end, lists[-1][1])
        else:
            lists.append([start, end])
    for start, end in lists:
        outline.introduce(start, end)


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
