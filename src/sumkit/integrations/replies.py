"""Results as an agent reads them: short, with the page, time or line of everything."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from sumkit.checking.sentences import CheckedSentence, SourceSpan
from sumkit.checking.terminal import place_of
from sumkit.documents.text import DocumentText
from sumkit.filtering.selection import Selection, Sentence
from sumkit.summarizing.summary import Summary

Texts = Mapping[str, DocumentText]

# A citation stands where the filter would mark a gap. With this as its mark, the budget pays for them.
CITATION_SIZED_GAP = "[page 100]"
_MOST_QUOTES, _QUOTED_CHARACTERS = 2, 300


def filter_reply(selection: Selection, texts: Texts) -> str:
    kept = sum(sentence.kept for sentence in selection.sentences)
    if not kept:
        return ""  # The selection's notes say why.
    total = len(selection.sentences)
    parts = [f"{kept:,} of {total:,} sentences, verbatim." + " The rest is left out." * (kept < total)]
    for (name, text), passage in zip(texts.items(), selection.passages, strict=True):
        if excerpts := [_excerpt(span, text) for span in _kept_runs(passage.sentences, text)]:
            parts.append("\n".join([f"File: {name}"] * (len(texts) > 1) + excerpts))
    return "\n\n".join(parts)


def summary_reply(summary: Summary, texts: Texts) -> str:
    parts, done = [], 0
    for sentence in summary.sentences:
        marks = _places(sentence, texts) + [f"unsupported: {sentence.reason}"] * (not sentence.supported)
        parts += [summary.text[done : sentence.end], f" [{'; '.join(marks)}]" * bool(marks)]
        done = sentence.end
    return "".join([*parts, summary.text[done:]])


def check_reply(sentences: Sequence[CheckedSentence], texts: Texts) -> str:
    """An unsupported sentence comes with the nearest words of the source, to correct it by."""
    unsupported = sum(not sentence.supported for sentence in sentences)
    lines = [f"Unsupported sentences: {unsupported:,} of {len(sentences):,}."]
    for sentence in sentences:
        claim = " ".join(sentence.text.split())
        if sentence.supported:
            lines.append(f"supported [{'; '.join(_places(sentence, texts))}]: {claim}")
            continue
        lines.append(f"UNSUPPORTED ({sentence.reason}): {claim}")
        for span in sentence.sources[:_MOST_QUOTES]:
            text = _text_of(span, texts)
            quote = " ".join(text[span.start : span.end].split())
            ending = "…" * (len(quote) > _QUOTED_CHARACTERS)
            lines.append(f"  nearest [{place_of(span, text)}]: {quote[:_QUOTED_CHARACTERS]}{ending}")
    return "\n".join(lines)


def _kept_runs(sentences: Sequence[Sentence], text: DocumentText) -> Iterator[SourceSpan]:
    """Kept sentences that follow each other on one page share a citation."""
    for (is_kept, _), group in groupby(sentences, lambda s: (s.kept, s.kept and text.page_at(s.start))):
        if is_kept:
            run = list(group)
            yield SourceSpan(run[0].start, run[-1].end)


def _excerpt(span: SourceSpan, text: DocumentText) -> str:
    """Several lines start on a new one, with their indent, so that code and tables keep their shape."""
    words = text[span.start : span.end]
    if "\n" not in words:
        return f"[{place_of(span, text)}] {words}"
    before = text[text.rfind("\n", 0, span.start) + 1 : span.start]
    return f"[{place_of(span, text)}]\n{before * before.isspace()}{words}"


def _places(sentence: CheckedSentence, texts: Texts) -> list[str]:
    return list(dict.fromkeys(place_of(span, _text_of(span, texts)) for span in sentence.sources))


def _text_of(span: SourceSpan, texts: Texts) -> DocumentText:
    return texts[span.name or next(iter(texts))]
