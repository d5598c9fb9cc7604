"""`Filter`: the sentences of a document that are worth a token budget."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.filtering.choosing import Choice, Chooser
from sumkit.filtering.document import Document
from sumkit.filtering.inputs import with_queries
from sumkit.filtering.joining import Joiner
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import Budget, FilterOptions, Patterns, parse_budget, parse_patterns
from sumkit.filtering.packing import KeptText
from sumkit.filtering.passages import checked_passages
from sumkit.filtering.reading import parse_document, parse_documents
from sumkit.filtering.reranking import Reranker
from sumkit.filtering.selection import Selection
from sumkit.filtering.unmatched import KeepReporter
from sumkit.jit import Floats
from sumkit.measures.scores import signature
from sumkit.options import documented
from sumkit.parallel import map_batches, worker_count
from sumkit.processes import shared_among
from sumkit.text.tokens import TokenCounter, token_counter

# Threads take batches of about this many characters. A text's fixed cost is that of some more.
_BATCH_CHARACTERS, _OVERHEAD_CHARACTERS = 100_000, 200
# Short texts keep threads waiting for each other in Python. This much work repays starting a process.
_TEXTS_PER_PROCESS, _CHARACTERS_PER_PROCESS = 2000, 4_000_000

logger = logging.getLogger("sumkit")


class _Input(NamedTuple):
    text: str
    replaced_characters: int
    parse: Callable[[], Document]
    query: str | None


class _Decision(NamedTuple):
    budget: int
    tokens_if_whole: int | None
    choice: Choice | None  # None for a text that fits, or is blank


@documented
class Filter(FilterOptions, KeepReporter):
    """Keeps the sentences that matter most, verbatim and in order, within a budget of tokens."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.ranker = open_scorer(self.scorer or "coverage", self.seed or 0)
        self.uses_knapsack = (self.selector or self.ranker.selector) == "knapsack"
        self._reranker = None if self.reranker is None else Reranker(self.reranker)
        self.holds_the_gil = self.ranker.holds_the_gil and self._reranker is None

    def select(
        self,
        text: str,
        *,
        budget: Budget,
        tokenizer: Any = None,
        query: str | None = None,
        keep: Patterns = None,
    ) -> Selection:
        """Filter one text. One that already fits comes back unchanged.

        budget: a number of tokens, gap marks included, or a share of the text such as "30%".
        tokenizer: a hub name, a folder, a tiktoken name such as "gpt-4o", a tokenizer, a function or "words".
        query: a question or topic to steer toward.
        keep: one or more regular expressions. Sentences that match are always kept.
        """
        return self.select_many([text], budget=budget, tokenizer=tokenizer, query=[query], keep=keep)[0]

    def select_many(
        self,
        texts: Iterable[str],
        *,
        budget: Budget,
        tokenizer: Any = None,
        query: str | Iterable[str | None] | None = None,
        keep: Patterns = None,
        workers: int | None = None,
    ) -> list[Selection]:
        """Filter each text to its own budget, on all cores. `query` is one for all, or one for each."""
        limit = parse_budget(budget)
        documents, queries = with_queries(texts, query, "select")
        chooser = self.chooser(tokenizer, keep, queries)

        sizes = [len(text) + _OVERHEAD_CHARACTERS for text in documents]
        is_named = all(isinstance(part, str | os.PathLike | None) for part in (self.scorer, tokenizer))
        worthwhile = min(len(sizes) // _TEXTS_PER_PROCESS, sum(sizes) // _CHARACTERS_PER_PROCESS)
        processes = min(worker_count(workers), worthwhile) if is_named and self.holds_the_gil else 1
        build = partial(_new_decider, self.values(FilterOptions), limit, tokenizer, chooser.keep)

        with shared_among(processes, partial(self._decide, chooser, limit), build) as decide:

            def select(rows: slice) -> list[Selection]:
                inputs = self._inputs(documents[rows], queries[rows])
                return self._selections(chooser, inputs, decide(inputs))

            batches = map_batches(select, sizes, processes if processes > 1 else workers, _BATCH_CHARACTERS)
        return self._with_unmatched([kept for batch in batches for kept in batch], chooser.keep)

    def select_across(
        self,
        texts: Mapping[Any, str] | Iterable[str],
        *,
        budget: Budget,
        tokenizer: Any = None,
        query: str | None = None,
        keep: Patterns = None,
    ) -> Selection:
        """Filter several texts to one shared budget. `.passages` has what is kept of each.

        In `.text`, the texts of a dict stand under "[name]", and those of a list are a blank line apart.
        """
        limit, (_, queries) = parse_budget(budget), with_queries([""], [query], "select")
        passages, replaced = checked_passages(texts)
        document = parse_documents(passages, self.language)
        whole = _Input(document.text, replaced, lambda: document, queries[0])
        chooser = self.chooser(tokenizer, keep, queries)
        selections = self._selections(chooser, [whole], self._decide(chooser, limit, [whole]))
        return self._with_unmatched(selections, chooser.keep)[0]

    def chooser(self, tokenizer: Any, keep: Patterns, queries: Sequence[str | None]) -> Chooser:
        """What chooses among a parsed document's sentences."""
        self.check_queries(queries)
        patterns = parse_patterns(keep)
        settings = (self.uses_knapsack, self._reranker, self.only_relevant)
        return Chooser(self.ranker, token_counter(tokenizer), self.gap, patterns, *settings)

    def joined(self, document: Document, units: Sequence[int]) -> str:
        """These units of a parsed document as one text, with the gaps marked."""
        return document.text if len(units) == len(document) else Joiner(document, self.gap).join(units)

    def selection_of(
        self, document: Document, units: list[int], scores: Floats, counter: TokenCounter, replaced: int
    ) -> Selection:
        """Units that were chosen by a length in words. Their budget is the tokens that they take."""
        text = self.joined(document, units)
        tokens = counter.count_long(text)
        choice = Choice(KeptText(units, text, tokens), document, scores, self.gap)
        stated = self.signature(counter)
        return Selection(text, tokens, tokens, document.text, replaced, stated, counter, lambda: choice)

    def check_queries(self, queries: Sequence[str | None]) -> None:
        if any(queries) and not self.ranker.follows_query:
            raise InputError("Only a coverage filter can follow a query. Leave out `scorer`, or `query`.")

    def signature(self, counter: TokenCounter) -> str:
        is_named = isinstance(self.scorer, str | os.PathLike | None)
        settings = {
            "scorer": self.scorer or "coverage" if is_named else type(self.scorer).__name__,
            "selector": self.selector or self.ranker.selector,
            "tokenizer": counter.name,
        }
        changed = self.changed() | ({"reranker": self._reranker.name} if self._reranker else {})
        return signature(
            "filter", settings | {name: changed[name] for name in changed if name not in settings}
        )

    def _inputs(self, texts: Sequence[str], queries: Sequence[str | None]) -> list[_Input]:
        return [
            _Input(text, replaced, partial(parse_document, text, self.language), query)
            for (text, replaced), query in zip(map(replace_surrogates, texts), queries, strict=True)
        ]

    def _decide(self, chooser: Chooser, limit: float, inputs: list[_Input]) -> list[_Decision]:
        counter = chooser.counter
        budgets = [self._tokens_allowed(limit, item.text, counter) for item in inputs]
        tokens_if_whole = [
            counter.count_within(item.text, 0 if self._thins_what_fits(item.query) else budget)
            for item, budget in zip(inputs, budgets, strict=True)
        ]
        too_long = {row: item.parse() for row, item in enumerate(inputs) if tokens_if_whole[row] is None}
        self.ranker.read_ahead(list(too_long.values()))

        def decision(row: int) -> _Decision:
            item, budget, tokens = inputs[row], budgets[row], tokens_if_whole[row]
            if tokens is not None or item.text.isspace():
                return _Decision(budget, tokens, None)
            return _Decision(budget, None, chooser.choose(too_long[row], budget, item.query))

        return list(map(decision, range(len(inputs))))

    def _selections(
        self, chooser: Chooser, inputs: list[_Input], decisions: list[_Decision]
    ) -> list[Selection]:
        counter, stated = chooser.counter, self.signature(chooser.counter)

        def selection(item: _Input, decision: _Decision) -> Selection:
            (text, replaced, parse, query), (budget, tokens, choice) = item, decision
            if replaced:
                logger.warning("Replaced %d broken characters (half an emoji) with U+FFFD.", replaced)
            whole = KeptText([], "", 0) if tokens is None else KeptText([], text, tokens)
            kept = choice.packed if choice else whole

            def details() -> Choice:
                return choice or self._all_kept(parse, kept, query)

            return Selection(kept.text, kept.tokens, budget, text, replaced, stated, counter, details, query)

        return [selection(*pair) for pair in zip(inputs, decisions, strict=True)]

    def _tokens_allowed(self, limit: float, text: str, counter: TokenCounter) -> int:
        rounding_error = 1e-9  # 0.29 * 100 is 28.999…
        tokens = limit if isinstance(limit, int) else int(limit * counter.count_long(text) + rounding_error)
        return max(1, round(tokens * (1 - self.filtration / 100)) if self.filtration else tokens)

    def _thins_what_fits(self, query: str | None) -> bool:
        return self.ranker.thins_what_fits or bool(self.only_relevant and query)

    def _all_kept(self, parse: Callable[[], Document], kept: KeptText, query: str | None) -> Choice:
        document = parse()
        whole = kept._replace(units=list(range(len(document))))
        ranking = (
            self.ranker.rank(document, query, np.empty(0, np.int64)) if query and len(document) else None
        )
        return Choice(whole, document, np.ones(len(document)), self.gap, ranking.bearing if ranking else None)


def _new_decider(
    settings: dict[str, Any], limit: float, tokenizer: Any, keep: Patterns
) -> Callable[..., Any]:
    """For another process, which opens the scorer and the tokenizer by their names."""
    sieve = Filter(**settings)
    return partial(sieve._decide, sieve.chooser(tokenizer, keep, []), limit)
