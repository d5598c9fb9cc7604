"""Checked sentences as lines for a terminal."""

import textwrap
from collections.abc import Sequence

from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence, SourceSpan
from sumkit.documents.text import Places
from sumkit.reports.tables import one_line

_INDENT = " " * 7
_RED, _DIM, _PLAIN = "\x1b[31m", "\x1b[2m", "\x1b[0m"
_SHORTEST_QUOTE = 30


def sentence_lines(
    sentences: Sequence[CheckedSentence], document: Source, width: int, color: bool
) -> list[str]:
    """Each sentence with its verdict and support, then why it is unsupported, then its sources."""

    def painted(line: str, style: str) -> str:
        return f"{style}{line}{_PLAIN}" if color and style else line

    def wrapped(text: str, opening: str) -> list[str]:
        return textwrap.wrap(one_line(text), width, initial_indent=opening, subsequent_indent=_INDENT)

    lines = []
    for sentence in sentences:
        mark, style = ("✓", "") if sentence.supported else ("✗", _RED)
        verdict = wrapped(sentence.text, f"{mark} {sentence.support:.2f} ")
        verdict += wrapped(f"Unsupported: {sentence.reason}", _INDENT) if sentence.reason else []
        lines += [painted(line, style) for line in verdict]
        for source in sentence.sources:
            text = document if isinstance(document, str) else document[source.name or ""]
            opening = one_line(f"{_INDENT}[{place_of(source, text)}] ")
            quote, room = (
                one_line(" ".join(text[source.start : source.end].split())),
                max(width - len(opening), _SHORTEST_QUOTE),
            )
            lines.append(
                painted(opening + (quote if len(quote) <= room else quote[: room - 1].rstrip() + "…"), _DIM)
            )
    return lines


def place_of(source: SourceSpan, text: str) -> str:
    """Such as "report.pdf, page 3" or "12:05, Ana"."""
    return ", ".join(filter(None, [source.name, Places(text).at(source.start), source.speaker]))
