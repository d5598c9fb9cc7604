"""The texts that share a budget, and what is kept of each."""

from collections.abc import Iterable, Mapping
from typing import Any

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.filtering.document import Document
from sumkit.filtering.inputs import checked_text
from sumkit.filtering.joining import Joiner
from sumkit.filtering.selection import Passage, Sentence


def checked_passages(texts: Any) -> tuple[dict[Any, str] | list[str], int]:
    """A dict or a list of whole characters, and how many broken ones were replaced."""
    if isinstance(texts, str | bytes) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(
            "select_across takes a list of texts, or a dict from each name to its text, "
            f"not {type(texts).__name__}. Use select for one text."
        )
    is_named = isinstance(texts, Mapping)
    given: Any = texts if is_named else dict(enumerate(getattr(texts, "to_pylist", lambda: texts)(), 1))
    mended = {name: replace_surrogates(checked_text(text, f"Text {name!r}")) for name, text in given.items()}
    checked_text("".join(given.values()), "The sum of the texts")
    whole = {name: text for name, (text, _) in mended.items()}
    return whole if is_named else list(whole.values()), sum(count for _, count in mended.values())


def split_by_passage(
    document: Document, sentences: list[Sentence], gap: str | None, is_whole: bool
) -> list[Passage]:
    """`sentences` has an entry for each unit of the document. If that `is_whole`, the texts are as given."""
    joiner, starts = Joiner(document, gap), document.units.starts
    passages = []
    for name, text, start, end in document.passages:
        units = range(*starts.searchsorted((start, end)))
        kept = [unit for unit in units if sentences[unit].kept]
        local = [
            Sentence(s.start - start, s.end - start, s.score, s.kept, s.is_label)
            for s in sentences[units.start : units.stop]
        ]
        passages.append(Passage(name, text if is_whole and kept else joiner.join(kept), local, text))
    return passages
