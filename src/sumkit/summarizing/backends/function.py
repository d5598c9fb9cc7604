"""A Python function from text to text, as a model."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from sumkit.errors import ModelError
from sumkit.summarizing.backends.backend import Backend, Draft, Passage
from sumkit.text.tokens import token_counter


class FunctionBackend(Backend):
    """The function also gets `query` and `length`, if it has parameters of those names."""

    method = "function"
    reads_gaps = True

    def __init__(self, function: Callable[..., str], tokenizer: Any) -> None:
        self._function = function
        self.counter = token_counter(tokenizer)
        self._name = getattr(function, "__qualname__", type(function).__qualname__)
        self.signature = f"model:function:{self._name}|tokenizer:{self.counter.name}"
        try:
            self._keywords = {"query", "length"} & inspect.signature(function).parameters.keys()
        except ValueError:
            self._keywords = set()
        self.reads_query = "query" in self._keywords

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        return [Draft(self._call(passage)) for passage in passages]

    def _call(self, passage: Passage) -> str:
        wishes = {"query": passage.query, "length": passage.words}
        summary = self._function(passage.text, **{name: wishes[name] for name in self._keywords})
        if not isinstance(summary, str):
            raise ModelError(
                f"The model function {self._name} returned {type(summary).__name__}. "
                "It must return the summary as a string."
            )
        return summary
