"""The task of summarizing. It stands apart so that filtering does not import the models."""

import logging
from dataclasses import dataclass, field
from typing import Any, ClassVar

from sumkit.filtering.filter import Patterns
from sumkit.summarizing.processing.tasks import Filtering, Worker
from sumkit.summarizing.summarizer import EXTRACTIVE, Summarizer


@dataclass(frozen=True)
class Summarizing:
    label: ClassVar[str] = "Summarizing"
    can_use_gpu: ClassVar[bool] = True

    keep: Patterns
    settings: dict[str, Any]
    threads: int | None = field(compare=False)

    @property
    def only_filters(self) -> bool:
        return self.settings["model"] == EXTRACTIVE

    @property
    def batch_rows(self) -> int:
        """For a model, enough to sort by length, and few enough for progress to move."""
        return (
            Filtering.batch_rows if self.only_filters else max(32, 2 * (self.settings.get("batch_size") or 0))
        )

    @property
    def batch_bytes(self) -> int:
        return Filtering.batch_bytes if self.only_filters else 1 << 22

    @property
    def files(self) -> list[Any]:
        return [self.settings.get(name) for name in ("model", "scorer", "tokenizer")]

    def announce(self) -> None:
        if isinstance(self.settings["model"], str):
            logging.getLogger("sumkit").info("Summarizing with %s.", self.settings["model"])

    def load(self) -> Worker:
        settings: dict[str, Any] = self.settings | {"threads": 1 if self.only_filters else self.threads}
        summarizer = Summarizer(**settings)
        return Worker(
            lambda texts, queries: summarizer.summarize_many(texts, queries, self.keep),
            lambda texts, query: summarizer.summarize_across(texts, query, self.keep),
            summarizer.signature,
            holds_the_gil=self.only_filters and not summarizer.filter.is_neural,
        )
