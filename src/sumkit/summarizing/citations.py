"""A summary with its sources as numbered notes."""

from collections.abc import Mapping, Sequence

from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence, SourceSpan
from sumkit.checking.terminal import place_of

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
        f"[{number}] {place_of(span, _text_of(source, span))}: {_opening(quote(source, span))}"
        for span, number in numbers.items()
    ]
    return "\n\n".join(filter(None, ["".join([*parts, text[done:]]), "\n".join(notes)]))


def _text_of(source: Source, span: SourceSpan) -> str:
    return source[span.name or ""] if isinstance(source, Mapping) else source


def _opening(quoted: str) -> str:
    if len(quoted) > _QUOTED_CHARACTERS:
        start = quoted[:_QUOTED_CHARACTERS]
        quoted = (start.rpartition(" ")[0] or start) + "…"
    return f"“{quoted}”"
