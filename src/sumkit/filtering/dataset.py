"""`filter_dataset`: all that `sumkit filter` does, from Python."""

from dataclasses import dataclass
from typing import Any, ClassVar

from sumkit.filtering.filter import Filter
from sumkit.filtering.job import run_task
from sumkit.filtering.options import BudgetOptions, FilterDatasetOptions, FilterOptions
from sumkit.filtering.outcome import Outcome, Worker
from sumkit.filtering.selection import Selection
from sumkit.options import takes
from sumkit.text.options import DEFAULT_TOKENIZER
from sumkit.text.tokens import token_counter


@takes(FilterDatasetOptions)
def filter_dataset(options: FilterDatasetOptions) -> Outcome:
    """Filter each document of `data` to `budget`, or all of them to one `shared_budget`.

    Without an `output`, rows come back in `.table`, and a single result in `.result`. For text that is
    already in a string, use `Filter`.
    """
    return run_task(FilterTask(options.only(FilterOptions), options.only(BudgetOptions)), options)


@dataclass(frozen=True)
class FilterTask:
    command = "filter"
    label = "Filtering"
    column = "filtered"
    columns: ClassVar[tuple[str, ...]] = ()
    json_columns: ClassVar[tuple[str, ...]] = ()
    ending = ""  # A line break is a token, which text on its way to a model has no room for.

    filter: FilterOptions
    limit: BudgetOptions

    def text(self, result: Selection) -> str:
        return result.text

    def load(self, query: str | None) -> Worker:
        sieve = Filter(**self.filter.values())
        sieve.warns_of_keep = False
        sieve.check_queries([query])
        counter = token_counter(self.limit.tokenizer)
        limit: dict[str, Any] = {"budget": self.limit.budget, "tokenizer": counter}
        note = f"Counting tokens as {DEFAULT_TOKENIZER} does. Change that with `tokenizer`."
        return Worker(
            lambda texts, queries, keep: sieve.select_many(
                texts, query=queries, keep=keep, workers=1, **limit
            ),
            lambda texts, query, keep: sieve.select_across(texts, query=query, keep=keep, **limit),
            lambda: sieve.signature(counter),
            files=[self.limit.tokenizer, self.filter.scorer, self.filter.reranker],
            holds_the_gil=sieve.holds_the_gil,
            note=note if self.limit.tokenizer is None else None,
        )
