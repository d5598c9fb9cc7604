"""Markdown: headings govern their sections, a table's header its rows, and code stays whole."""

import re
from functools import cache
from typing import Any

from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

_SIGNS = re.compile(r"\n(?: {0,3}#{1,6} |[ \t>]*(?:```|~~~)|[ \t]*\|?[ :]*-+[ :]*\||={3,}\s*\n|-{3,}\s*\n)")
_FRONT_MATTER = re.compile(r"\n---\r?\n(?:[\w-]+:.*\n)(?:.+\n){0,100}?---(?=\r?\n)")
_LINE_BREAK = re.compile(r"\r\n?|\n")


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def read_markdown(outline: Outline) -> None:
    if not _SIGNS.search(outline.view):
        return
    if front_matter := _FRONT_MATTER.match(outline.view):
        outline.claim([(*front_matter.span(), CONTEXT | WHOLE)])
    view = outline.view
    lines = [0, *(match.end() for match in _LINE_BREAK.finditer(view)), len(view)]
    tokens = [token for token in _parser().parse(view) if token.map]
    # Plain text is often indented too, so indentation means code only beside unmistakable Markdown.
    certain = any(token.markup[:1] in ("#", "`", "~") for token in tokens)
    blocks, headings, announced = [], [], []
    header = 0
    for token in tokens:
        first, last = token.map
        start, end = lines[first], lines[last]
        if token.type == "heading_open" and (token.markup[0] == "#" or last - first == 2):
            blocks.append((start, end, CONTEXT | WHOLE))
            headings.append((start, end, int(token.tag[1])))
        elif token.type in ("fence", "html_block") or (token.type == "code_block" and certain):
            blocks.append((start, end, WHOLE))
            announced.append((start, end))
        elif token.type == "table_open":
            header, body = first, lines[first + 2]
            blocks.append((start, body, CONTEXT | WHOLE))
            outline.govern(len(view[start:body].rstrip()) + start - 1, body, end)
            announced.append((start, end))
        elif token.type == "tr_open" and first != header:
            blocks.append((start, end, WHOLE))
    for start, end in announced:
        outline.introduce(start, end)

    section_ends = [len(view)] * 7
    for start, end, level in reversed(headings):
        outline.govern(len(view[start:end].rstrip()) + start - 1, end, section_ends[level])
        section_ends[level:] = [start] * (7 - level)
    outline.claim(blocks)
