"""A writer turns text that fits its window into a draft summary. A model is one, and so is a function."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from sumkit.errors import InputError, ModelError
from sumkit.filtering.tokens import TokenCounter, token_counter
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Decoding, Lengths
from sumkit.models.endings import count_words
from sumkit.models.engine import Request, Runtime, open_engine
from sumkit.models.prompts import ChatPrompt, PrefixPrompt
from sumkit.models.subwords import Subwords

# About one sentence. Given less, a model can only repeat it or invent.
_FEWEST_TOKENS = 24


class Draft(NamedTuple):
    """`finished` is false when a length cap, not the writer, ended the text."""

    text: str
    finished: bool


class Writer(Protocol):
    counter: TokenCounter
    signature: str
    reads_query: bool
    # A chat model understands a gap mark. An encoder-decoder would only copy it.
    reads_gaps: bool

    def room(self, query: str | None) -> int:
        """The most tokens that a document may have."""

    def size(self, text: str, query: str | None) -> int:
        """How much of that room a text takes, which can differ from its count on its own."""

    def is_too_short(self, text: str) -> bool:
        """Whether the text is already as short as a summary by this writer."""

    def write(self, texts: Sequence[str], queries: Sequence[str | None]) -> list[Draft]: ...


class ModelWriter:
    """A Hugging Face encoder-decoder or chat model. `raw` applies the same lengths to inputs of any size."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        runtime: Runtime,
        options: dict[str, Any],
        lengths: Lengths,
        instruction: str | None = None,
        raw: bool = False,
    ) -> None:
        self._checkpoint, self._lengths, self._raw = checkpoint, lengths, raw
        self._subwords = Subwords(checkpoint)
        self.counter = token_counter(checkpoint.name)
        self.reads_query = self.reads_gaps = is_chat = not checkpoint.is_encoder_decoder
        self._prompt = (
            ChatPrompt(checkpoint, self._subwords, instruction, lengths)
            if is_chat
            else PrefixPrompt(checkpoint, self._subwords, instruction)
        )
        self._decoding = replace(Decoding.saved_in(checkpoint.generation), **options)
        self._engine = open_engine(checkpoint, runtime, sampling=bool(self._decoding.temperature))

        # A chat model's answer shares the window, so space is set aside at a rate that few scripts exceed.
        ceiling = checkpoint.window // 2 if is_chat else checkpoint.output_window - 1
        self._longest = lengths.apply(self._decoding, 4, ceiling).max_new_tokens
        self._window = checkpoint.window - (self._longest if is_chat else 0)

        # Lengths in words stand in the signature as words, because their tokens vary with the text.
        stated = replace(lengths, min_words=None, max_words=None).apply(self._decoding, 1, ceiling)
        parts = [f"model:{checkpoint.name}@{checkpoint.revision}", self._engine.signature, str(stated)]
        if self._prompt.wording:
            parts.append(f"prompt:{hashlib.sha256(ascii(self._prompt.wording).encode()).hexdigest()[:8]}")
        self.signature = "|".join(parts)

    def room(self, query: str | None) -> int:
        room = self._window - self._overhead(query)
        if room < 1:
            raise InputError(
                f"The prompt and query take {self._overhead(query):,} of the {self._window:,} tokens that "
                f"{self._checkpoint.name} reads, which leaves none for the document. Shorten them."
            )
        return room

    def size(self, text: str, query: str | None) -> int:
        return len(self._prompt.ids(text, query)) - self._overhead(query)

    def is_too_short(self, text: str) -> bool:
        return len(self._subwords.plain(text)) <= max(self._decoding.min_new_tokens, _FEWEST_TOKENS)

    def write(self, texts: Sequence[str], queries: Sequence[str | None]) -> list[Draft]:
        requests = [self._request(text, query) for text, query in zip(texts, queries, strict=True)]
        return [Draft(self._subwords.text(ids), ended) for ids, ended in self._engine.generate(requests)]

    def _overhead(self, query: str | None) -> int:
        # Measured around a one-token text, since the spaces on either side of nothing would merge.
        return len(self._prompt.ids("a", query)) - len(self._subwords.plain("a"))

    def _request(self, text: str, query: str | None) -> Request:
        ids = self._prompt.ids(text, query)
        if len(ids) > self._window:
            raise InputError(f"An input of {len(ids):,} tokens is over the window of {self._window:,}.")
        tokens = len(ids) - self._overhead(query)
        decoding = self._lengths.apply(self._decoding, tokens / max(count_words(text), 1), self._longest)
        return Request(ids, decoding if self._raw else self._lengths.relax(decoding, tokens))


class FunctionWriter:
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

    def room(self, query: str | None) -> int:
        return sys.maxsize

    def size(self, text: str, query: str | None) -> int:
        return 0  # It has no window of its own to overflow.

    def is_too_short(self, text: str) -> bool:
        return False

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
