"""The options of `Filter`, `filter_dataset` and `sumkit filter`. Summarizing shares most of them."""

import os
import re
from collections.abc import Iterable
from typing import IO, Any

from sumkit.datasets.options import DATASETS, DocumentColumnOptions, IdColumnOptions, RowOptions
from sumkit.documents.options import DocumentOptions
from sumkit.errors import InputError
from sumkit.jobs.options import RunnerOptions
from sumkit.options import PathLike, one_or_several, option, options
from sumkit.text.options import LanguageOptions, TokenizerOptions

Budget = int | float | str
Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None

CHOOSING = "Choosing sentences"


def parse_budget(budget: Budget) -> float:
    """An int for a number of tokens, a float for a share."""
    written = str(budget).strip()
    if re.fullmatch(r"\d+|\d{1,3}(,\d{3})+", written) and (tokens := int(written.replace(",", ""))) > 0:
        return tokens
    if re.fullmatch(r"\d+(\.\d+)? ?%", written) and 0 < (share := float(written[:-1]) / 100) <= 1:
        return share
    if isinstance(budget, float) and 0 < budget < 1:
        return budget
    if isinstance(budget, float) and budget > 1 and budget.is_integer():
        return int(budget)
    raise InputError(
        f"`budget` cannot be {written}. Give a whole number of tokens above 0, or a share such as '30%'."
    )


def parse_patterns(keep: Patterns) -> list[re.Pattern[str]]:
    patterns = [keep] if isinstance(keep, str | re.Pattern) else list(keep or ())
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise InputError(
            f"`keep` is {error.pattern!r}, which is not a regular expression: {error}. "
            "Put a backslash before characters such as ( and [ to match them as they are."
        ) from error


def _check_filtration(percent: float) -> None:
    if not 0 <= percent < 100 or 0 < percent < 1:
        raise InputError(f"`filtration` is {percent}. Give a percentage from 1 to 99, such as 20, or 0.")


@options(CHOOSING)
class ScorerOptions(LanguageOptions):
    scorer: Any = option(
        default=None,
        kw_only=False,
        if_unset="coverage",
        help="What ranks sentences: coverage, lead, head-tail, random, random-half or a filter's folder.",
    )
    reranker: Any = option(
        default=None,
        metavar="MODEL",
        help="A cross-encoder or embedding model that reorders the best matches of a query. "
        "In Python also a function from a query and texts to their scores.",
    )
    selector: str | None = option(
        default=None,
        choices=("greedy", "knapsack"),
        if_unset="the scorer's own",
        help="Take sentences by rank, or the set with the highest total score.",
    )
    filtration: float = option(
        default=0, check=_check_filtration, help="Stay this many percent under the budget, as PureText does."
    )
    seed: int = option(default=0, at_least=0, help="Fixes whatever is random.")


@options(CHOOSING)
class FilterOptions(ScorerOptions):
    gap: str | None = option(
        default="[…]", metavar="MARK", help="What stands where text was left out. `gap=None` marks nothing."
    )
    only_relevant: bool = option(
        default=False, help="Keep only what bears on the query, and leave the rest of the budget unspent."
    )


@options()
class JobOptions(RunnerOptions, IdColumnOptions, DocumentColumnOptions, RowOptions, DocumentOptions):
    """Where the documents come from, what steers their filtering, and where the results go."""

    data: Any = option(
        kw_only=False,
        is_argument=True,
        repeat=True,
        parse=one_or_several,
        metavar="INPUT...",
        help="The path of a document, several paths, - for standard input, a folder or a dataset.",
    )
    query: str | None = option(default=None, metavar="TEXT", help="A question or topic to steer toward.")
    keep: Patterns = option(
        default=None, repeat=True, metavar="REGEX", help="Always keep the sentences that match. Repeatable."
    )
    shared_budget: bool = option(default=False, help="Take all the documents together, for one result.")
    output: PathLike | IO[bytes] | None = option(
        default=None,
        flags=["-o", "--output"],
        metavar="OUT",
        help="A text file, a dataset file, or a folder for a file each. In Python also a binary stream.",
    )
    html: PathLike | None = option(
        default=None, metavar="FILE", help="Write a page that shows the result beside its document."
    )
    as_json: bool = option(default=False, python_only=True, help="Write one JSON value to the stream.")
    query_column: str | None = option(
        default=None, group=DATASETS, help="The column that holds each row's query."
    )
    output_column: str | None = option(
        default=None, group=DATASETS, if_unset="filtered, or prediction", help="The column to add."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        # Parsed once, since patterns may come as an iterator.
        object.__setattr__(self, "keep", parse_patterns(self.keep))
        if self.query is not None and self.query_column is not None:
            raise InputError("Give `query` or `query_column`, not both.")
        for name in ("reranker", "only_relevant"):  # These come from the classes that a job mixes in.
            if getattr(self, name, None) and not (self.query or self.query_column):
                raise InputError(f"`{name}` works on the answers to a question. Give `query` too.")
        if self.shared_budget and self.query_column is not None:
            raise InputError("Documents that share a budget share a query too. Use `query`.")

    @property
    def path(self) -> PathLike | None:
        return self.output if isinstance(self.output, str | os.PathLike) else None

    @property
    def stream(self) -> IO[bytes] | None:
        return None if isinstance(self.output, str | os.PathLike) else self.output


@options()
class BudgetOptions(TokenizerOptions):
    budget: Budget = option(
        check=parse_budget, metavar="N", help="The most tokens to keep, or a share such as 30%."
    )


@options()
class FilterDatasetOptions(BudgetOptions, FilterOptions, JobOptions):
    pass
