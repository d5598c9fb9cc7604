"""`Filter`: the sentences of a document that are worth a token budget."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.filtering.choosing import Chooser
from sumkit.filtering.document import Document
from sumkit.filtering.named_scorers import ScorerName, open_scorer
from sumkit.filtering.reading import parse_document, parse_documents
from sumkit.filtering.scorers import HeadTail, Lead, Random, RandomHalf, SentenceClassifier
from sumkit.filtering.selection import Selection, Sentence
from sumkit.parallel import map_batches
from sumkit.text.lexicon import lexicon
from sumkit.text.tokens import TokenCounter, token_counter

Budget = int | float | str
Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None

MOST_CHARACTERS = 50_000_000

logger = logging.getLogger("sumkit")


class _Input(NamedTuple):
    text: str
    replaced_characters: int
    read: Callable[[], Document]
    query: str | None


class Filter:
    """Keeps the sentences that matter most, verbatim and in order, within a budget of tokens.

    scorer: "coverage", "lead", "head-tail", "random", "random-half", or the folder of a trained filter.
    selector: "greedy" takes sentences by rank, and "knapsack" the set with the highest total score. The
        default is the knapsack for a PureText filter, and otherwise greedy.
    filtration: stay this many percent under the budget, as in PureText's experiments.
    gap: the mark that stands where text was left out, or None for no mark.
    language: a code such as "de", which sharpens sentence splitting.
    seed: for the random scorers.
    """

    def __init__(
        self,
        scorer: ScorerName = "coverage",
        *,
        selector: str | None = None,
        filtration: float = 0,
        gap: str | None = "[…]",
        language: str | None = None,
        seed: int = 0,
    ) -> None:
        lexicon(language)
        if selector not in (None, "greedy", "knapsack"):
            raise InputError(f"The selector {selector!r} is not known. Choose 'greedy' or 'knapsack'.")
        if not 0 <= filtration < 100 or 0 < filtration < 1:
            raise InputError(f"filtration is {filtration}. Give a percentage from 1 to 99, such as 20, or 0.")
        self.scorer = open_scorer(scorer, seed)
        self.selector = selector or ("knapsack" if self.is_neural else "greedy")
        self.gap, self.language, self.filtration = gap, language, filtration

    @property
    def is_neural(self) -> bool:
        return isinstance(self.scorer, SentenceClassifier)

    @property
    def follows_query(self) -> bool:
        return not isinstance(self.scorer, Lead | HeadTail | Random | RandomHalf | SentenceClassifier)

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
        tokenizer: a hub name, a folder, a tokenizer, a tiktoken encoding, a counting function or "words".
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
        if isinstance(texts, str | Mapping):
            raise InputError(
                "select_many takes a list of texts. Use select for one, or select_across for a dict."
            )
        limit = parse_budget(budget)
        texts = list(texts)
        for number, text in enumerate(texts, 1):
            _checked(text, f"Text {number}" if len(texts) > 1 else "The text")
        queries = [query] * len(texts) if query is None or isinstance(query, str) else list(query)
        if len(queries) != len(texts):
            raise InputError(
                f"There are {len(texts)} texts but {len(queries)} queries. Give one, or one for each."
            )
        chooser = self._chooser(tokenizer, keep, queries)

        def select(rows: slice) -> list[Selection]:
            mended = list(map(replace_surrogates, texts[rows]))
            reads = [partial(parse_document, text, self.language) for text, _ in mended]
            inputs = zip(mended, reads, queries[rows], strict=True)
            return self._select(chooser, limit, [_Input(*own, read, query) for own, read, query in inputs])

        batches = map_batches(select, [len(text) + 200 for text in texts], workers, batch_size=100_000)
        return [selection for batch in batches for selection in batch]

    def select_across(
        self,
        texts: Mapping[str, str],
        *,
        budget: Budget,
        tokenizer: Any = None,
        query: str | None = None,
        keep: Patterns = None,
    ) -> Selection:
        """Filter several named texts to one shared budget. What is kept of each stands under "[name]"."""
        if not isinstance(texts, Mapping):
            raise InputError("select_across takes a dict from each document's name to its text.")
        limit = parse_budget(budget)
        mended = {
            replace_surrogates(str(name))[0]: replace_surrogates(_checked(text, f"Text {name!r}"))
            for name, text in texts.items()
        }
        _checked("".join(texts.values()), "The sum of the texts")
        document = parse_documents({name: text for name, (text, _) in mended.items()}, self.language)
        replaced = sum(count for _, count in mended.values())
        whole = _Input(document.text, replaced, lambda: document, query)
        return self._select(self._chooser(tokenizer, keep, [query]), limit, [whole])[0]

    def _chooser(self, tokenizer: Any, keep: Patterns, queries: Sequence[object]) -> Chooser:
        for query in queries:
            if query is not None:
                _checked(query, "The query")
        if any(queries) and not self.follows_query:
            raise InputError("Only a coverage filter can follow a query. Leave out the scorer, or the query.")
        knapsack = self.selector == "knapsack"
        return Chooser(self.scorer, token_counter(tokenizer), self.gap, _patterns(keep), knapsack)

    def _select(self, chooser: Chooser, limit: float, inputs: list[_Input]) -> list[Selection]:
        counter = chooser.counter
        budgets = [self._tokens_allowed(limit, own.text, counter) for own in inputs]
        # The tokens of each text that fits. The paper's random baseline thins such texts too.
        whole = [
            counter.count_within(own.text, 0 if isinstance(self.scorer, RandomHalf) else budget)
            for own, budget in zip(inputs, budgets, strict=True)
        ]
        too_long = {row: own.read() for row, own in enumerate(inputs) if whole[row] is None}
        if isinstance(self.scorer, SentenceClassifier):
            self.scorer.read_ahead(list(too_long.values()))

        def selection(row: int) -> Selection:
            (text, replaced, read, query), budget, tokens = inputs[row], budgets[row], whole[row]
            if replaced:
                logger.warning("Replaced %d broken characters (half an emoji) with U+FFFD.", replaced)
            if tokens is not None:
                return Selection(text, tokens, budget, text, replaced, counter, partial(_all_kept, read))
            if text.isspace():
                return Selection("", 0, budget, text, replaced, counter, list)
            choice = chooser.choose(too_long[row], budget, query)
            _, kept, tokens = choice.packed
            return Selection(kept, tokens, budget, text, replaced, counter, choice.sentences)

        return list(map(selection, range(len(inputs))))

    def _tokens_allowed(self, limit: float, text: str, counter: TokenCounter) -> int:
        tokens = limit if isinstance(limit, int) else int(limit * counter.count_long(text) + 1e-9)
        return max(1, round(tokens * (1 - self.filtration / 100)) if self.filtration else tokens)


def _all_kept(read: Callable[[], Document]) -> list[Sentence]:
    document = read()
    return [Sentence(start, end, 1.0, True) for start, end in document.units.local(document.texts, 0)]


def _checked(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} is {type(text).__name__}, not a string.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Split it into parts."
        )
    return text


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
        f"The budget cannot be {written}. Give a whole number of tokens above 0, or a share such as '30%'."
    )


def _patterns(keep: Patterns) -> list[re.Pattern[str]]:
    patterns = [keep] if isinstance(keep, str | re.Pattern) else list(keep or ())
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise InputError(
            f"keep={error.pattern!r} is not a regular expression: {error}. "
            "Put a backslash before characters such as ( and [ to match them as they are."
        ) from error
