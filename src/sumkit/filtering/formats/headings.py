"""Headings without Markdown's marks: a line in bold, a section of settings, a short line set apart."""

import re

from sumkit.filtering.formats.lists import MARKER
from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

_NUMBERED = re.compile(r"(?:[A-Z][A-Za-z]+|§) ?(?:\d+[A-Z]?(?:\.\d+)*|[IVX]+)\. ")  # "Item 1A. Risks"
_BOLD = re.compile(
    rf"\n(?P<line>(\*\*|__)(?P<title>(?:{_NUMBERED.pattern}|\d+\. )[^*\n]{{1,60}}?"
    r"|[^\s*_][^*\n]{0,120}?(?<![.!。]))\2:?)[ \t\r]*(?=\n)"
)
_SETTINGS = re.compile(
    r"\n(?P<line>\[\[?(?P<title>[^\[\]\n]{1,80})\]\]?)[ \t\r]*"
    r"(?=(?:\n[ \t\r]*(?:[#;].*)?){0,20}?\n[ \t]*(?:\0|[\w.-]+ *[=:]))"
)
_PLAIN = re.compile(
    r"\n(?P<title>[^\W_][^\n\r]{1,69}+)(?<![.!?:;,。\"”])\r?"
    r"(?=\n(?P<blank>[ \t\r]*\n)?\s{0,20}(?P<body>.{0,150}))"
)
_ITEM = re.compile(MARKER)
_MOST_HEADING_WORDS = 10
# A line of this many characters is running text, whatever it ends with.
_SHORTEST_BODY = 50


def read_marked_headings(outline: Outline) -> None:
    """Each lasts until the next of its kind, or the next Markdown heading."""
    for pattern, marks in ((_BOLD, "*_"), (_SETTINGS, "[")):
        if any(mark in outline.view for mark in marks) and (headings := list(pattern.finditer(outline.view))):
            _govern_sections(outline, headings, "line")
            outline.claim([(*found.span("line"), CONTEXT | WHOLE) for found in headings])


def read_plain_headings(outline: Outline) -> None:
    """A short line without a stop, set apart or in capitals, above running text or a list."""
    if not (outline.headings or outline.speakers or outline.margins or outline.timed):
        headings = list(filter(_is_heading, _PLAIN.finditer(outline.view)))
        _govern_sections(outline, headings, "title")
        # The stop after a heading's number would split it.
        spans = (
            outline.trimmed(*found.span("title")) for found in headings if _NUMBERED.match(found["title"])
        )
        outline.claim([(*span, CONTEXT | WHOLE) for span in spans if outline.is_unclaimed(*span)])


def _is_heading(found: re.Match[str]) -> bool:
    title, body, view = found["title"].rstrip(), found["body"].rstrip(), found.string
    if title[0].islower() or not (title[-1].isalnum() or title[-1] == ")") or not body:
        return False
    if len(title.split()) > _MOST_HEADING_WORDS:
        return False
    is_above_list = _ITEM.match(body)
    is_above_text = is_above_list or len(body) > _SHORTEST_BODY or body[-1] in ".!?。\0"
    if is_above_text and len(title) > len("USA") and title.isupper() and title.replace(" ", "").isalpha():
        return True
    if view[view.rfind("\n", 0, found.start()) + 1 : found.start()].strip():
        return False
    if found["blank"]:
        return bool(is_above_text)
    # Directly above a list, the line is only that list's label.
    return is_above_text and not is_above_list and len(body) > 2 * len(title) and not body[0].islower()


def _govern_sections(outline: Outline, headings: list[re.Match[str]], group: str) -> None:
    ends = [*(found.start() for found in headings[1:]), len(outline.view)]
    for found, end in zip(headings, ends, strict=False):
        start = found.start(group)
        outline.govern(start, found.end(), min(end, outline.section_end(start)))
        outline.headings[start] = found["title"].strip(" \t:")
