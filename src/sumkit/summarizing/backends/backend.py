"""What a backend is: it states its window, and turns texts that fit it into drafts."""

import sys
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from sumkit.text.tokens import TokenCounter


class Passage(NamedTuple):
    """One text to summarize."""

    text: str
    query: str | None = None


class Draft(NamedTuple):
    """`finished` is false when a length cap, not the backend, ended the text."""

    text: str
    finished: bool = True


class Window(Protocol):
    """How much a model reads, and in what form. Unless overridden, anything goes."""

    counter: TokenCounter
    reads_query: bool = False
    # A chat model understands a gap mark. An encoder-decoder would only copy it.
    reads_gaps: bool = False

    def room(self, query: str | None) -> int:
        """The most tokens that a document may have."""
        return sys.maxsize

    def size(self, text: str, query: str | None) -> int:
        """How much of that room a text takes, which can differ from its count on its own."""
        return 0

    def usual_budget(self, text: str) -> int | None:
        """The budget for a document, if the model has one of its own."""
        return None

    def laid_out(self, filtered: str) -> str:
        return filtered


@runtime_checkable
class Backend(Window, Protocol):
    """Subclass this to summarize in your own way, and give an instance to `Summarizer` as its model."""

    signature: str  # Every setting that moves a draft. Resuming rests on it.
    # Whether a draft is cut back where it would be longer than its document.
    stays_within_document: bool = False

    def is_too_short(self, text: str) -> bool:
        """Whether the text is already as short as a summary by this backend."""
        return False

    def write(self, passages: Sequence[Passage]) -> list[Draft]: ...
