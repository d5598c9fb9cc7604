"""Filtering and summarizing as picklable settings, each of which can load what does the work."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

from sumkit.filtering.filter import Budget, Filter, Patterns
from sumkit.text.tokens import DEFAULT_TOKENIZER, token_counter

logger = logging.getLogger("sumkit")


class Worker(NamedTuple):
    """Both functions give results with a `.text`: Selections or Summaries."""

    each: Callable[[Sequence[str], Sequence[str | None]], Sequence[Any]]
    across: Callable[[Mapping[str, str], str | None], Any]
    signature: str | None = None
    holds_the_gil: bool = False


class Task(Protocol):
    label: ClassVar[str]
    can_use_gpu: ClassVar[bool]

    @property
    def batch_rows(self) -> int: ...

    @property
    def batch_bytes(self) -> int: ...

    @property
    def files(self) -> list[Any]:
        """The settings that may name a folder, whose files are then part of the job's fingerprint."""

    def announce(self) -> None:
        """Tell the user of a default that they may not expect."""

    def load(self) -> Worker: ...


@dataclass(frozen=True)
class Filtering:
    label: ClassVar[str] = "Filtering"
    batch_rows: ClassVar[int] = 1024
    batch_bytes: ClassVar[int] = 1 << 18
    can_use_gpu: ClassVar[bool] = False

    budget: Budget
    tokenizer: Any
    keep: Patterns
    options: Mapping[str, Any]

    @property
    def files(self) -> list[Any]:
        return [self.tokenizer, self.options["scorer"]]

    def announce(self) -> None:
        if self.tokenizer is None:
            logger.info("Counting tokens as %s does. Change that with --tokenizer.", DEFAULT_TOKENIZER)

    def load(self) -> Worker:
        chooser = Filter(**self.options)
        # A wrong setting is reported as such, before any tokenizer loads or any row can be blamed for it.
        chooser.select_many([], budget=self.budget, tokenizer="words", keep=self.keep)
        settings: dict[str, Any] = {"budget": self.budget, "keep": self.keep}
        settings["tokenizer"] = token_counter(self.tokenizer)
        return Worker(
            lambda texts, queries: chooser.select_many(texts, query=queries, workers=1, **settings),
            lambda texts, query: chooser.select_across(texts, query=query, **settings),
            holds_the_gil=not chooser.is_neural,
        )
