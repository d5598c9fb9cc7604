"""HTML as Markdown, which keeps its headings, lists and tables."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from sumkit.documents import markdown
from sumkit.documents.web.article import keep_the_article
from sumkit.documents.web.elements import is_a_bold_line, number_in, strikes, text_run
from sumkit.documents.web.html_tables import TableWriter
from sumkit.documents.web.mathml import formula_text
from sumkit.documents.web.page import StyleSheet, parse_page, text_of, too_deep
from sumkit.documents.web.page_breaks import PAGE_BREAK, without_page_breaks
from sumkit.documents.web.passages import BLOCK_TAGS, HEADING_TAGS

_NOTE_NUMBER = re.compile(r"\s*\d")
_NO_MARKERS = re.compile(r"list-style(?:-type)?\s*:\s*none")
_PERMALINKS = {"¶", "#", "§", "🔗"}
_CSS_NUMBERING = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_CSS_NUMBERING |= {"lower-roman": "i", "upper-roman": "I"}


def html_text(html: str, name: str, whole_page: bool, style_sheet: StyleSheet | None = None) -> str:
    try:
        root = parse_page(html, name, style_sheet)
        if not whole_page:
            keep_the_article(root)
        return "\n\n".join(
            _Writer(name, bold_is_heading=next(root.iter(HEADING_TAGS), None) is None).blocks_in(
                root, is_struck=False
            )
        )
    except RecursionError as error:
        raise too_deep(name) from error


class _Writer:
    def __init__(self, name: str, bold_is_heading: bool) -> None:
        self._bold_is_heading = bold_is_heading
        self._tables = TableWriter(name, self.any_blocks)

    def blocks_in(self, element: Any, is_struck: bool) -> list[str]:
        blocks: list[str] = []
        runs: list[str] = []
        self._write(element, is_struck, blocks, runs)
        _end_paragraph(blocks, runs)
        return without_page_breaks(blocks) if PAGE_BREAK in blocks else blocks

    def _write(self, element: Any, is_struck: bool, blocks: list[str], runs: list[str]) -> None:
        """Add an element's content to the finished `blocks` and to the `runs` of the open paragraph."""
        is_struck = is_struck or strikes(element)
        if text := element.text:
            runs.append(text_run(text, is_struck))
        for child in element:
            tag = child.tag
            if tag in BLOCK_TAGS:
                _end_paragraph(blocks, runs)
                if child.get("new_page") is not None:
                    blocks.append(PAGE_BREAK)
                if (structure := self._structure(child, is_struck)) is None:
                    count = len(blocks)
                    self._write(child, is_struck, blocks, runs)
                    is_one_paragraph = len(blocks) == count
                    _end_paragraph(blocks, runs)
                    if (
                        self._bold_is_heading
                        and is_one_paragraph
                        and blocks[count:]
                        and is_a_bold_line(child)
                    ):
                        blocks[-1] = markdown.bold_line(blocks[-1])
                else:
                    blocks += filter(None, structure)
            elif tag == "br":
                runs.append("\n")
            elif tag == "sup":
                runs.append(text_run(self._superscript(child), is_struck))
            elif tag == "sub" and not len(child):
                runs.append(text_run(markdown.lowered(child.text or ""), is_struck or strikes(child)))
            elif tag == "math" or tag.endswith(":math"):
                runs.append(text_run(formula_text(child), is_struck))
            elif tag in ("code", "kbd", "samp") and not len(child) and (code := (child.text or "").strip()):
                runs.append(text_run(child.text.replace(code, f"`{code}`", 1), is_struck))
            elif not (tag == "a" and child.text in _PERMALINKS and not len(child)):
                self._write(child, is_struck, blocks, runs)
            if text := child.tail:
                runs.append(text_run(text, is_struck))

    def _structure(self, element: Any, is_struck: bool) -> Sequence[str] | None:
        """The blocks of an element that is more than a paragraph."""
        tag = element.tag
        if tag in HEADING_TAGS:
            return [markdown.heading(int(tag[1]), " ".join(self.blocks_in(element, is_struck)))]
        if tag in ("ul", "ol"):
            return self._list(element, is_struck or strikes(element))
        if tag == "table":
            return self._tables.blocks(element, is_struck or strikes(element))
        if tag == "blockquote":
            return [markdown.quotation(self.blocks_in(element, is_struck))]
        if tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            return [markdown.code_block(markdown.with_tildes(_preformatted(element, is_struck)))]
        return None

    def _superscript(self, element: Any) -> str:
        """A link to a note becomes 45[12], and a power 10^6."""
        text = " ".join(self.blocks_in(element, is_struck=False))
        is_link = element.getparent().tag == "a" or element.find(".//a") is not None
        marked = f"[{text}]" if is_link and _NOTE_NUMBER.match(text) else markdown.raised(text)
        written = text_of(element)
        return " " * written[:1].isspace() + marked + " " * written[-1:].isspace()

    def _list(self, element: Any, is_struck: bool) -> Sequence[str] | None:
        if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
            return None  # It only indents text.
        css = element.get("style", "")
        style = next(
            (style for name, style in _CSS_NUMBERING.items() if name in css), element.get("type", "1")
        )
        is_numbered = element.tag == "ol" and not _NO_MARKERS.search(css)
        step = 1 if element.get("reversed") is None else -1
        number = number_in(element, "start", 1 if step > 0 else len(element))
        items: list[tuple[str, list[str]]] = []
        for child in _list_children(element):
            if child.tag == "li":
                number = number_in(child, "value", number)
                marker = markdown.list_marker(number, style) if is_numbered else "-"
                items.append((marker, self.blocks_in(child, is_struck)))
                number += step
            elif blocks := self.any_blocks(child, is_struck):
                if not items:
                    items.append(("-", []))
                items[-1][1].extend(blocks)
        return [markdown.list_block(items)]

    def any_blocks(self, element: Any, is_struck: bool) -> Sequence[str]:
        structure = self._structure(element, is_struck)
        return self.blocks_in(element, is_struck) if structure is None else list(filter(None, structure))


def _preformatted(element: Any, is_struck: bool) -> str:
    """Bills and contracts are published so too, with their deletions struck."""
    if is_struck or strikes(element):
        return markdown.struck(text_of(element))
    return (element.text or "") + "".join(
        _preformatted(child, False) + (child.tail or "") for child in element
    )


def _list_children(element: Any) -> Iterator[Any]:
    """Scripts wrap items in boxes."""
    for child in element:
        is_a_wrapper = child.tag not in ("li", "ul", "ol") and child.find("li") is not None
        yield from _list_children(child) if is_a_wrapper else [child]


def _end_paragraph(blocks: list[str], runs: list[str]) -> None:
    if runs:
        if text := markdown.paragraph("".join(runs)):
            blocks.append(text)
        runs.clear()
