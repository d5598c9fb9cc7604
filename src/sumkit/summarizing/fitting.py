"""What a model reads of each document. Summarizing and training share this, so they cannot differ."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.options import Budget, Patterns, ScorerOptions, parse_patterns
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.backend import Window

# A small-window model mostly rewrites a few sentences of its input, so the fewer and better they are, the
# better the summary.
_LARGEST_SMALL_WINDOW = 1024
_BUDGET_NEAR_WINDOW, _BUDGET_FAR_OVER = 384, 256


class InputFitter:
    def __init__(
        self,
        window: Window,
        choice: ScorerOptions,
        budget: Budget | None = None,
        workers: int | None = None,
    ) -> None:
        self.window, self.budget, self.workers = window, budget, workers
        self.filter = Filter(**choice.values()) if window.reads_gaps else Filter(**choice.values(), gap=None)
        self.filter.warns_of_keep = False  # The summarizer does.

    def select(self, texts: Sequence[str], queries: Sequence[str | None], keep: Patterns) -> list[Selection]:
        """The part of each text that the model reads. With its prompt, none is over the window."""
        keep = parse_patterns(keep)
        rooms = {query: self.window.room(query) for query in set(queries)}
        pending: dict[Budget, list[int]] = {}
        for index, (text, query) in enumerate(zip(texts, queries, strict=True)):
            pending.setdefault(self._first_budget(text, rooms[query], bool(keep)), []).append(index)

        selections: dict[int, Selection] = {}
        while pending:
            budget, rows = pending.popitem()
            chosen = self.filter.select_many(
                [texts[row] for row in rows],
                budget=budget,
                tokenizer=self.window.counter,
                query=[self._for_filter(queries[row]) for row in rows],
                keep=keep,
                workers=self.workers,
            )
            for row, selection in zip(rows, chosen, strict=True):
                selections[row] = selection
                if smaller := self._smaller_budget(selection, queries[row], rooms[queries[row]]):
                    pending.setdefault(smaller, []).append(row)
        return [selections[row] for row in range(len(texts))]

    def select_across(self, texts: Mapping[str, str], query: str | None, keep: Patterns) -> Selection:
        if not isinstance(texts, Mapping) or not all(isinstance(text, str) for text in texts.values()):
            raise InputError("Documents that share a window come as a dict from each name to its text.")
        room = self.window.room(query)
        settings: dict[str, Any] = {"query": self._for_filter(query), "keep": parse_patterns(keep)}
        select = partial(self.filter.select_across, texts, tokenizer=self.window.counter, **settings)
        selection = select(budget=self.budget or self.window.usual_budget("\n".join(texts.values())) or room)
        while smaller := self._smaller_budget(selection, query, room):
            selection = select(budget=smaller)
        return selection

    def text(self, selection: Selection, names: Sequence[str] = ()) -> str:
        """The selection as the model gets it. `names` are those of documents that share it."""
        text = selection.text
        if names and not self.window.reads_gaps:
            # A model that takes no instructions would write about "a.txt".
            titles = {f"[{' '.join(str(name).split())}]" for name in names}
            text = "".join(line for line in text.splitlines(keepends=True) if line.strip() not in titles)
        return self.window.laid_out(text) if text != selection.document else text

    def _for_filter(self, query: str | None) -> str | None:
        """Some scorers refuse a query, which is right unless the model reads it instead."""
        return query if self.filter.ranker.follows_query or not self.window.reads_query else None

    def _smaller_budget(self, selection: Selection, query: str | None, room: int) -> int | None:
        """Tokens can split differently beside the prompt, so what seems to fit is counted there too."""
        size = selection.tokens if selection.tokens > room else self.window.size(self.text(selection), query)
        return max(selection.tokens * room // size, 1) if size > room else None

    def _first_budget(self, text: str, room: int, has_pins: bool) -> Budget:
        if budget := self.budget or self.window.usual_budget(text):
            return budget
        # Truncation and the paper's methods fill the window, and pins may need all of it.
        fills = self.filter.ranker.fills_window or self.filter.uses_knapsack
        if fills or has_pins or self.filter.filtration or room > _LARGEST_SMALL_WINDOW:
            return room
        tokens = self.window.counter.count_within(replace_surrogates(text)[0], 2 * room)
        if tokens is None:
            return min(room, _BUDGET_FAR_OVER)
        return room if tokens <= room else min(room, _BUDGET_NEAR_WINDOW)
