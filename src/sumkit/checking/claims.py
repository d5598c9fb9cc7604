"""A summary's sentences, without the Markdown and the labels around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sumkit.measures.batch import Batch

# A bullet, an item's number, a quote mark or a task's box.
_MARKER = re.compile(r"(?:(?:[-*+–—>]|\(?\d{1,2}[.)]|\[[ xX]\])\s+|[•‣⁃◦▪●・]\s*)*")
_HEADING = re.compile(r"#{1,6}\s|(\*\*|__)[^*_.!?。]+\1:?$")
_LABEL = re.compile(r"[*_]{0,2}([^\W\d_][^:：\n*\"“]{0,60}?)[*_]{0,2}(?::[*_]{0,2}[ \t]+|：\s*)(?=\S)")
_MOST_LABEL_WORDS = 5
# What a chat model writes before a summary says nothing about the document.
_PREAMBLE = re.compile(r"(?i)(?:sure\W+)?(?:here(?:['’]s| is| are)\b.*\bsummar.*:|sure\W*|summary\W*)$")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# A "sentence" past this many characters is text without punctuation, and is checked in pieces.
_RUN_ON, _PIECE = 2000, re.compile(r"(?s)\S.{0,300}(?<=\S)(?!\S)|\S{1,300}")
_LINE_BREAK = re.compile(r"\n|<[nq]>")


class Claim(NamedTuple):
    """One sentence, as offsets into its summary. Its statement starts at `body`, after any label."""

    start: int
    body: int
    end: int
    label: str | None  # what stands before the colon that opens its line: a speaker or a topic
    is_heading: bool


def claims_of(batch: Batch, text: int, language: str | None) -> list[Claim]:
    """The claims of one of the batch's texts."""
    return list(_claims(batch.strings[text], batch.sentences(language).local(batch.texts, text)))


def _claims(summary: str, spans: list[tuple[int, int]]) -> Iterator[Claim]:
    label, is_heading, last_end = None, False, 0
    for start, end in (piece for span in spans for piece in _pieces(summary, *span)):
        opens_line = not last_end or _LINE_BREAK.search(summary, last_end, start)
        last_end = end
        if opens_line:
            label, is_heading = None, bool(_HEADING.match(summary, start, end))
        body = start = after_marker(summary, start, end)
        found = _LABEL.match(summary, start, end) if opens_line and not is_heading else None
        if found and len(found[1].split()) <= _MOST_LABEL_WORDS:
            label, body = found[1].strip(), found.end()
        if _LETTER_OR_DIGIT.search(summary, start, end) and not _PREAMBLE.match(summary, start, end):
            yield Claim(start, body, end, label, is_heading)


def _pieces(summary: str, start: int, end: int) -> list[tuple[int, int]]:
    return (
        [piece.span() for piece in _PIECE.finditer(summary, start, end)]
        if end - start > _RUN_ON
        else [(start, end)]
    )


def after_marker(text: str, start: int, end: int) -> int:
    found = _MARKER.match(text, start, end)
    return found.end() if found else start
