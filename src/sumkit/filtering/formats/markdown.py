"""Markdown: headings govern their sections, a table's header its rows, and code stays whole."""

import re
from functools import cache
from typing import Any

from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

_SIGNS = re.compile(r"\n(?: {0,3}#{1,6} |[ \t>]*(?:```|~~~)|[ \t]*+\|?[ :]*+-+[ :]*\||={3,}\s*\n|-{3,}\s*\n)")
_FRONT_MATTER = re.compile(r"\n---\r?\n(?:[\w-]+:.*\n)(?:.+\n){0,100}?---(?=\r?\n(?![a-z][\w-]*:))")
# In an INI or TOML file, "#" opens a comment.
_SETTINGS_FILE = re.compile(
    r"(?:\n(?:[#;\0].*|[\w.-]+ *=.*|[ \t\r]*)(?=\n))*+\n\[.+\]\s*(?:[#;].*\s+)*+(?:\0|[\w.-]+ *[=:])"
)
_BLOCK_TYPES = {"heading_open", "fence", "code_block", "html_block", "table_open", "tr_open"}
_LONGEST_HEADING = 250
_LEVELS = 7  # headings count from 1 to 6
_TILDE_LEVEL = 3
# reStructuredText's third level of heading, which Markdown would take for a fence.
_TILDE_RULE = re.compile(r"(?<=\n)(\r?\n(\w[^\r\n]{0,250})\r?\n)(~{4,})(?=\r?\n)")
_UNDERLINE, _ONLY_IN_MARKDOWN = re.compile(r"\n[=-]{3,}\r?\n"), re.compile(r"\n(?:#{1,6} |```)")
_TABBED_TABLE = re.compile(r"\n(?P<header>[^\W\d][^\t\n.]*+(?:\t[^\t\n.]++)++)(?:\n[^\s][^\t\n]*+\t.*+){2,}+")
_STRUCK = re.compile(r"~~[^\s~][^~\n]*~~")
_INNER_STOP = re.compile(r"[.!?]\s|[。！？].")
_OPEN_SENTENCE, _RUNS_ON = re.compile(r"[\w,;] ?\Z"), re.compile(r"(?<![.!?。]~~) ?[\w,;.]")
_LINE_BREAK = re.compile(r"\r\n?|\n")


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")


def read_front_matter(outline: Outline) -> None:
    if front_matter := _FRONT_MATTER.match(outline.view):
        outline.claim([(1, front_matter.end(), CONTEXT | WHOLE)])


def read_markdown(outline: Outline) -> None:
    if not _SIGNS.search(outline.view) or _SETTINGS_FILE.match(outline.view):
        return
    view = outline.view
    lines = [0, *(match.end() for match in _LINE_BREAK.finditer(view)), len(view)]
    tokens = [token for token in _parser().parse(_without_tilde_rules(view)) if token.map]
    # Plain text is often indented too, so indentation means code only beside unmistakable markup.
    certain = any(token.markup[:1] in ("#", "`", "~") for token in tokens)
    blocks, headings, header = [], [], -1
    for token in tokens:
        first, last = token.map
        if token.type not in _BLOCK_TYPES or (token.type == "tr_open" and first == header):
            continue
        start, end = outline.trimmed(lines[first], lines[last])
        if not outline.is_unclaimed(start, end):
            continue
        if token.type == "heading_open":
            # A sentence above a rule of dashes, or a long line after "#", was not meant as a heading.
            underlined_prose = token.markup[0] != "#" and (last - first > 2 or ".\n" in view[start:end])
            if end - start <= _LONGEST_HEADING and not underlined_prose:
                blocks.append((start, end, CONTEXT | WHOLE))
                outline.headings[start] = _title(view[start:end])
                has_tilde_rule = token.markup == "-" and view[end - 4 : end] == "~~~~"
                headings.append((start, end, _TILDE_LEVEL if has_tilde_rule else int(token.tag[1])))
        elif token.type == "table_open":
            header, (_, header_end) = first, outline.trimmed(start, lines[first + 2])
            blocks.append((start, header_end, CONTEXT | WHOLE))
            outline.introduce(start, end)
            outline.govern(start, header_end, end)
        elif start < end and (certain or token.type != "code_block"):
            blocks.append((start, end, WHOLE))
            if token.type != "tr_open":
                outline.introduce(start, end)

    outline.sections = [(start, level) for start, _, level in headings]
    section_ends = [len(view)] * _LEVELS
    for start, end, level in reversed(headings):
        outline.govern(start, end, section_ends[level])
        section_ends[level:] = [start] * (_LEVELS - level)
    outline.claim(blocks)


def _title(heading: str) -> str:
    return re.sub(r"\s#+$", "", heading.splitlines()[0].lstrip("#>").rstrip()).strip(" \t*_")


def _without_tilde_rules(view: str) -> str:
    def as_dashes(rule: re.Match[str]) -> str:
        return rule[1] + "-" * len(rule[3]) if len(rule[3]) >= len(rule[2].rstrip()) else rule[0]

    is_restructured = "~~~~" in view and _UNDERLINE.search(view) and not _ONLY_IN_MARKDOWN.search(view)
    return _TILDE_RULE.sub(as_dashes, view) if is_restructured else view


def read_tabbed_tables(outline: Outline) -> None:
    """Rows that were pasted from a spreadsheet bring the first."""
    if "\t" in outline.view:
        for found in _TABBED_TABLE.finditer(outline.view):
            outline.govern(found.start() + 1, found.end("header"), found.end())


def read_struck_text(outline: Outline) -> None:
    """Struck-out sentences are one unit, since any of them would read as live without the marks."""
    if "~" in outline.view:
        view, apart = outline.view, []
        for found in _STRUCK.finditer(view):
            if _INNER_STOP.search(found[0][:-2]):
                # One that starts or ends in mid-sentence stays with the live words of that sentence.
                is_inside = _OPEN_SENTENCE.search(view, max(found.start() - 2, 0), found.start())
                if is_inside or _RUNS_ON.match(view, found.end()):
                    outline.unbroken.append(found.span())
                else:
                    apart.append((*found.span(), WHOLE))
        outline.claim(apart)
