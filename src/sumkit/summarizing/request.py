"""One document on its way to a summary."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sumkit.checking.index import DocumentIndex, Source
from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.filtering.inputs import checked_text
from sumkit.filtering.options import Patterns
from sumkit.summarizing.lengths import Length, length_for
from sumkit.summarizing.options import SummarizerOptions

# About what fills a window of 1,024 tokens.
_MOST_NEWS_WORDS = 800


@dataclass
class Request:
    source: Source  # a text, or several by name
    query: str | None
    index: DocumentIndex  # parsed once, for choosing and for checking
    length: Length
    replaced_characters: int
    # It is as short as a news story and nothing steers its summary, so a news model can take it whole.
    suits_one_call: bool
    notes: list[str] = field(default_factory=list)

    @property
    def words(self) -> int:
        return len(self.index.document.words)

    @property
    def is_empty(self) -> bool:
        texts = self.source.values() if isinstance(self.source, Mapping) else [self.source]
        return not any(map(str.strip, texts))

    @property
    def is_short(self) -> bool:
        """Whether it is no longer than its summary may be."""
        return self.words <= self.length.most


def request_for(source: Source, query: str | None, keep: Patterns, options: SummarizerOptions) -> Request:
    replaced = 0

    def mended(text: str) -> str:
        nonlocal replaced
        whole, count = replace_surrogates(text)
        replaced += count
        return whole if count else text  # An unchanged text keeps its pages and times.

    if isinstance(source, Mapping):
        source = {
            mended(str(name)): mended(checked_text(text, f"Text {name!r}")) for name, text in source.items()
        }
        checked_text("".join(source.values()), "The sum of the texts")
    elif isinstance(source, str):
        source = mended(source)
    else:
        raise InputError("summarize_across takes a dict from each document's name to its text.")
    index = DocumentIndex(source, options.language)
    words = len(index.document.words)
    is_steered = any((options.length, options.min_words, options.max_words, query, keep))
    suits_one_call = words <= _MOST_NEWS_WORDS and isinstance(source, str) and not is_steered
    return Request(source, query, index, length_for(words, options), replaced, suits_one_call)
