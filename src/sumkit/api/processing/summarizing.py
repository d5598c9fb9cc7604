"""The task of summarizing. It stands apart so that filtering does not import the models."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from sumkit.api.filter import Budget, Patterns
from sumkit.api.processing.tasks import Worker
from sumkit.api.summarizer import Summarizer, Summary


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
        summarizer = _SharingSummarizer(**self.settings)
        if isinstance(self.settings["model"], str):
            logging.getLogger("sumkit").info("Summarizing with %s.", self.settings["model"])
        return Worker(
            lambda texts, queries: summarizer.summarize_many(texts, queries, self.keep),
            lambda texts, query: summarizer.summarize_across(texts, query, self.keep),
            summarizer.signature,
        )


class _SharingSummarizer(Summarizer):
    def summarize_across(self, texts: Mapping[str, str], query: str | None, keep: Patterns) -> Summary:
        """One summary of several named texts, which share the model's window."""
        writer = self._writer
        room = writer.room(query)
        budget: Budget = room if self._budget is None else self._budget
        while True:
            selection = self._filter.select_across(
                texts, budget=budget, tokenizer=writer.counter, query=query, keep=keep
            )
            text = selection.text
            if not writer.reads_gaps:  # A model that takes no instructions would write of "a.txt".
                labels = {f"[{name}]" for name in texts}
                text = "".join(line for line in text.splitlines(True) if line.strip() not in labels)
            size = writer.size(text, query)
            if size <= room:
                break
            budget = selection.tokens * room // size
        summary = self._unwritten(selection, query)
        return summary or self._finish(writer.write([text], [query])[0], selection, query)
