"""A summary with its sources as numbered notes."""

from collections.abc import Mapping, Sequence

from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence, SourceSpan

_QUOTED_CHARACTERS = 70


def quote(source: Source, span: SourceSpan) -> str:
    """The span's words, on one line."""
    return " ".join(_text_of(source, span)[span.start : span.end].split())


def with_sources(text: str, sentences: Sequence[CheckedSentence], source: Source) -> str:
    numbers: dict[SourceSpan, int] = {}
    parts, done = [], 0
    for sentence in sentences:
        marks = [str(numbers.setdefault(span, len(numbers) + 1)) for span in sentence.sources]
        marks += [f"unsupported: {sentence.reason}"] * (not sentence.supported)
        parts += [text[done : sentence.end], f" [{', '.join(marks)}]" * bool(marks)]
        done = sentence.end
    notes = [
        f"[{number}] {_place(source, span)}: {_opening(quote(source, span))}"
        for span, number in numbers.items()
    ]
    return "\n\n".join(filter(None, ["".join([*parts, text[done:]]), "\n".join(notes)]))


def _text_of(source: Source, span: SourceSpan) -> str:
    return source[span.name or ""] if isinstance(source, Mapping) else source


def _place(source: Source, span: SourceSpan) -> str:
    if span.time is not None:
        minutes, seconds = divmod(int(span.time), 60)
        where = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    elif span.page is not None:
        where = f"page {span.page}"
    else:
        where = "line {:,}".format(_text_of(source, span).count("\n", 0, span.start) + 1)
    return ", ".join(filter(None, [span.name, where, span.speaker]))


def _opening(quoted: str) -> str:
    if len(quoted) > _QUOTED_CHARACTERS:
        start = quoted[:_QUOTED_CHARACTERS]
        quoted = (start.rpartition(" ")[0] or start) + "…"
    return f"“{quoted}”"
