"""A writer turns text that fits its window into a draft summary."""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sumkit.errors import ModelError
from sumkit.filtering.formats import read_outline
from sumkit.filtering.outline import CONTEXT, WHOLE
from sumkit.measures.baselines import lead_extracts
from sumkit.measures.batch import Batch
from sumkit.summarizing.endings import count_words
from sumkit.text.tokens import TokenCounter, token_counter

# An extract's words grow with the cube root of its document's: up to 74 for 400, and 171 for 5,000.
_EXTRACT_SCALE = 10


class Draft(NamedTuple):
    """`finished` is false when a length cap, not the writer, ended the text."""

    text: str
    finished: bool


class Window:
    """How much a model reads, and in what form. Unless overridden, anything goes."""

    counter: TokenCounter
    reads_query = False
    # A chat model understands a gap mark. An encoder-decoder would only copy it.
    reads_gaps = False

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


class Writer(Window, ABC):
    signature: str

    def is_too_short(self, text: str) -> bool:
        """Whether the text is already as short as a summary by this writer."""
        return False

    @abstractmethod
    def write(self, texts: Sequence[str], queries: Sequence[str | None]) -> list[Draft]: ...


class ExtractWriter(Writer):
    """No model at all: the filter's choice is the summary, one sentence a line."""

    signature = "model:extractive"

    def __init__(self, tokenizer: Any, max_words: int | None, language: str | None) -> None:
        words = TokenCounter("words", count_words)
        self.counter = words if tokenizer is None else token_counter(tokenizer)
        self._max_words, self._language = max_words, language

    def usual_budget(self, text: str) -> int:
        return self._max_words or max(round(_EXTRACT_SCALE * self.counter.count_long(text) ** (1 / 3)), 1)

    def write(self, texts: Sequence[str], queries: Sequence[str | None]) -> list[Draft]:
        batch = Batch(texts)
        extracts = lead_extracts(batch, batch.columns[0], sys.maxsize, self._language)
        return [
            Draft(text if _needs_its_lines(text) else extract.text, True)
            for text, extract in zip(texts, extracts, strict=True)
        ]


def _needs_its_lines(text: str) -> bool:
    """Quoted mail, transcripts, code and tables would be misread at one sentence a line."""
    outline = read_outline(text)
    return (
        bool(outline.margins)
        or outline.timed
        or any(role in (WHOLE, CONTEXT) for _, _, role in outline.blocks)
    )


class FunctionWriter(Writer):
    """Any function from text to text. It gets the query too if it has a parameter named `query`."""

    reads_gaps = True

    def __init__(self, function: Callable[..., str], tokenizer: Any) -> None:
        self._function = function
        self.counter = token_counter(tokenizer)
        self._name = getattr(function, "__qualname__", type(function).__qualname__)
        self.signature = f"model:function:{self._name}|tokenizer:{self.counter.name}"
        try:
            self.reads_query = "query" in inspect.signature(function).parameters
        except ValueError:
            self.reads_query = False

    def write(self, texts: Sequence[str], queries: Sequence[str | None]) -> list[Draft]:
        return [Draft(self._call(text, query), True) for text, query in zip(texts, queries, strict=True)]

    def _call(self, text: str, query: str | None) -> str:
        summary = self._function(text, query=query) if self.reads_query else self._function(text)
        if not isinstance(summary, str):
            raise ModelError(
                f"The model function {self._name} returned {type(summary).__name__}. "
                "It must return the summary as a string."
            )
        return summary
