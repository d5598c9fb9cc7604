"""A summary's checked sentences as a page, for `check` and `summarize`."""

from collections.abc import Mapping, Sequence
from typing import Any

from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence, SourceSpan
from sumkit.documents.text import Places
from sumkit.reports.sourced import Citation, SourcedText, Statement, sourced_page

_METHODS = {
    "entailment": "an entailment model",
    "lexical": "comparing words",
    "copy": "finding each in the document",
}


def checked_page(
    document: Source,
    summary: str,
    sentences: Sequence[CheckedSentence],
    facts: Sequence[tuple[str, str]] = (),
    **details: Any,
) -> str:
    """`details` go to `sourced_page`."""
    documents: Mapping[Any, str] = {None: document} if isinstance(document, str) else document
    places = {name: Places(text) for name, text in documents.items()}

    def citation(span: SourceSpan) -> Citation:
        place = ", ".join(filter(None, [places[span.name].at(span.start), span.speaker]))
        return Citation(span.name, span.start, span.end, place)

    statements = [
        Statement(
            sentence.start,
            sentence.end,
            list(map(citation, sentence.sources)),
            f"Support {sentence.support:.2f}",
            sentence.reason,
            sentence.missing,
        )
        for sentence in sentences
    ]
    used = {sentence.method for sentence in sentences}
    method = next((f", checked by {words}" for name, words in _METHODS.items() if name in used), "")
    unsupported = sum(not sentence.supported for sentence in sentences)
    verdict = (f"{unsupported:,} of {len(sentences):,}", f"sentences unsupported{method}")
    sourced = SourcedText("Summary", summary, statements, documents)
    return sourced_page(sourced, facts=[*facts, verdict], **details)
