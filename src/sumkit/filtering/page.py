"""The page of `filter --html`: the kept text, with each sentence linked to its place in the document."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sumkit.documents.text import Places
from sumkit.reports.sourced import Citation, SourcedText, Statement, sourced_page


class Kept(NamedTuple):
    document: Any  # its name
    start: int
    end: int
    score: float
    is_label: bool


def selection_page(text: str, documents: Mapping[Any, str], kept: Iterable[Kept], **details: Any) -> str:
    """`details` go to `sourced_page`."""
    statements = list(_statements(text, documents, kept))
    # A caption closes each run from one page or time. Line numbers would only break up the text.
    places = [(statement.citations[0].document, statement.citations[0].place) for statement in statements]
    for index, (name, place) in enumerate(places):
        if not place.startswith("line") and places[index + 1 : index + 2] != [(name, place)]:
            statements[index] = statements[index]._replace(captioned=True)
    return sourced_page(SourcedText("Filtered text", text, statements, documents), **details)


def _statements(text: str, documents: Mapping[Any, str], kept: Iterable[Kept]) -> Iterator[Statement]:
    """Sentences are kept verbatim and in order, so each is found in `text` after the one before.

    A label lights up with the first sentence under it.
    """
    places = {name: Places(document) for name, document in documents.items()}
    position, labels = 0, list[tuple[Any, int, int]]()
    for name, start, end, score, is_label in kept:
        first = text.index(documents[name][start:end], position)
        position = first + end - start
        if is_label:
            labels.append((name, start, end))
            continue
        place = places[name].at(start)
        citations = [Citation(*span, place) for span in [(name, start, end), *labels] if span[0] == name]
        yield Statement(first, position, citations, f"Score {score:.3g}", captioned=False)
        labels = []
