"""What a backend is: it states its window, and turns texts that fit it into drafts."""

import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from sumkit.text.tokens import TokenCounter

# What happens to a sentence that the document does not support: it gives way to its source sentence, the
# backend is asked once more before it is left out, or it stays and is only marked.
Repair = Literal["replace", "retry", "mark"]


class Passage(NamedTuple):
    """One text to summarize.

    words: the length wanted. None leaves it to the backend's own settings.
    faults: what was wrong with an earlier draft, when the backend is asked once more.
    """

    text: str
    query: str | None = None
    words: int | None = None
    faults: tuple[str, ...] = ()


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
    method: str = "custom"  # What a result records as its writer.
    repair: Repair = "mark"
    # Whether it is told a length even if the user states none. If not, it then reads the document once.
    takes_length: bool = False
    is_trained: bool = False  # Trained by sumkit, which fixes what it reads: a single pass.
    # Whether a draft is cut back where it would be longer than its document.
    stays_within_document: bool = False

    def fits(self, passage: Passage) -> bool:
        """Whether the window holds the passage, with its instructions and the answer."""
        return self.counter.count_within(passage.text, self.room(passage.query)) is not None

    def is_too_short(self, text: str) -> bool:
        """Whether the text is already as short as a summary by this backend."""
        return False

    def check_readable(self, text: str) -> None:
        """Raise InputError for a text that the backend could only garble."""
        return

    def write(self, passages: Sequence[Passage]) -> list[Draft]: ...
