"""The task of summarizing. It stands apart so that filtering does not import the models."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from sumkit.api.filter import Patterns
from sumkit.api.processing.tasks import Worker
from sumkit.api.summarizer import Summarizer


@dataclass(frozen=True)
class Summarizing:
    label: ClassVar[str] = "Summarizing"
    batch_bytes: ClassVar[int] = 1 << 22

    keep: Patterns
    settings: Mapping[str, Any]

    @property
    def batch_rows(self) -> int:
        """Enough to sort by length, and few enough for progress to move."""
        return max(32, 2 * (self.settings.get("batch_size") or 0))

    def load(self) -> Worker:
        summarizer = Summarizer(**self.settings)
        if isinstance(self.settings["model"], str):
            logging.getLogger("sumkit").info("Summarizing with %s.", self.settings["model"])
        return Worker(
            lambda texts, queries: summarizer.summarize_many(texts, queries, self.keep),
            lambda texts, query: summarizer.summarize_across(texts, query, self.keep),
            summarizer.signature,
        )
