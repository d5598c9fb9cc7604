"""A Python function from text to text, as a model."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from sumkit.errors import ModelError
from sumkit.summarizing.backends.backend import Backend, Draft, Passage
from sumkit.text.tokens import token_counter


class FunctionBackend(Backend):
    """The function gets the query too if it has a parameter named `query`."""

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

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        return [Draft(self._call(passage)) for passage in passages]

    def _call(self, passage: Passage) -> str:
        summary = self._function(passage.text, **{"query": passage.query} if self.reads_query else {})
        if not isinstance(summary, str):
            raise ModelError(
                f"The model function {self._name} returned {type(summary).__name__}. "
                "It must return the summary as a string."
            )
        return summary
