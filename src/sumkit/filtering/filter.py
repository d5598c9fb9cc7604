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
from sumkit.parallel import map_batches
from sumkit.text.tokens import TokenCounter, token_counter

# Threads take batches of about this many characters. A text's fixed cost is that of some more.
_BATCH_CHARACTERS, _OVERHEAD_CHARACTERS = 100_000, 200

logger = logging.getLogger("sumkit")


class _Input(NamedTuple):
    text: str
    replaced_characters: int
    parse: Callable[[], Document]
    query: str | None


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

        def select(rows: slice) -> list[Selection]:
            mended = map(replace_surrogates, documents[rows])
            inputs = [
                _Input(text, replaced, partial(parse_document, text, self.language), query)
                for (text, replaced), query in zip(mended, queries[rows], strict=True)
            ]
            return self._select(chooser, limit, inputs)

        sizes = [len(text) + _OVERHEAD_CHARACTERS for text in documents]
        batches = map_batches(select, sizes, workers, _BATCH_CHARACTERS)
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
        return self._with_unmatched(self._select(chooser, limit, [whole]), chooser.keep)[0]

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

    def _select(self, chooser: Chooser, limit: float, inputs: list[_Input]) -> list[Selection]:
        counter, stated = chooser.counter, self.signature(chooser.counter)
        budgets = [self._tokens_allowed(limit, item.text, counter) for item in inputs]
        tokens_if_whole = [
            counter.count_within(item.text, 0 if self._thins_what_fits(item.query) else budget)
            for item, budget in zip(inputs, budgets, strict=True)
        ]
        too_long = {row: item.parse() for row, item in enumerate(inputs) if tokens_if_whole[row] is None}
        self.ranker.read_ahead(list(too_long.values()))

        def selection(row: int) -> Selection:
            (text, replaced, parse, query), budget, tokens = inputs[row], budgets[row], tokens_if_whole[row]
            if replaced:
                logger.warning("Replaced %d broken characters (half an emoji) with U+FFFD.", replaced)
            if tokens is not None or text.isspace():
                kept = KeptText([], "", 0) if tokens is None else KeptText([], text, tokens)
                details = partial(self._all_kept, parse, kept, query)
                return Selection(
                    kept.text, kept.tokens, budget, text, replaced, stated, counter, details, query
                )
            choice = chooser.choose(too_long[row], budget, query)
            _, kept_text, tokens = choice.packed
            return Selection(
                kept_text, tokens, budget, text, replaced, stated, counter, lambda: choice, query
            )

        return list(map(selection, range(len(inputs))))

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
