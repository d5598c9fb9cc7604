"""`Filter`: the sentences of a document that are worth a token budget."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sumkit.errors import InputError, ModelError
from sumkit.filtering.choosing import Chooser
from sumkit.filtering.coverage.model import CoverageModel, built_in_model
from sumkit.filtering.document import Document
from sumkit.filtering.reading import parse_document, parse_documents
from sumkit.filtering.scorers import HeadTail, Lead, Random, Scorer
from sumkit.filtering.selection import Selection, Sentence
from sumkit.filtering.tokens import TokenCounter, token_counter
from sumkit.parallel import map_batches
from sumkit.text.lexicon import lexicon
from sumkit.text.texts import replace_surrogates

Budget = int | float | str
Patterns = str | re.Pattern[str] | Iterable[str | re.Pattern[str]] | None

MOST_CHARACTERS = 50_000_000


class Filter:
    """Keeps the sentences that matter most, verbatim and in order, within a budget of tokens.

    scorer: "coverage", "lead", "head-tail", "random", or the folder of a trained filter.
    gap: the mark that stands where text was left out, or None for no mark.
    language: a code such as "de", which sharpens sentence splitting.
    seed: for the random scorer.
    """

    def __init__(
        self,
        scorer: str | os.PathLike[str] | Scorer = "coverage",
        *,
        gap: str | None = "[…]",
        language: str | None = None,
        seed: int = 0,
    ) -> None:
        lexicon(language)
        self.scorer = _scorer(scorer, seed)
        self.gap, self.language = gap, language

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
        limit = _parse_budget(budget)
        texts = [_checked(text, f"Text {index + 1}") for index, text in enumerate(texts)]
        queries = [query] * len(texts) if query is None or isinstance(query, str) else list(query)
        if len(queries) != len(texts):
            raise InputError(
                f"There are {len(texts)} texts but {len(queries)} queries. Give one, or one for each."
            )
        chooser = self._chooser(tokenizer, keep, queries)

        def select(rows: slice) -> list[Selection]:
            selections = []
            for original, question in zip(texts[rows], queries[rows], strict=True):
                text, replaced = replace_surrogates(original)
                read = partial(parse_document, text, self.language)
                selections.append(_select(chooser, text, read, limit, question, replaced))
            return selections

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
        limit = _parse_budget(budget)
        mended = {
            replace_surrogates(str(name))[0]: replace_surrogates(_checked(text, f"Text {name!r}"))
            for name, text in texts.items()
        }
        _checked("".join(texts.values()), "The sum of the texts")
        document = parse_documents({name: text for name, (text, _) in mended.items()}, self.language)
        replaced = sum(count for _, count in mended.values())
        return _select(
            self._chooser(tokenizer, keep, [query]), document.text, lambda: document, limit, query, replaced
        )

    def _chooser(self, tokenizer: Any, keep: Patterns, queries: Sequence[object]) -> Chooser:
        for query in queries:
            if query is not None:
                _checked(query, "The query")
        if any(queries) and isinstance(self.scorer, Lead | HeadTail | Random):
            raise InputError("The lead, head-tail and random scorers cannot follow a query. Use 'coverage'.")
        return Chooser(self.scorer, token_counter(tokenizer), self.gap, _patterns(keep))


def _select(
    chooser: Chooser, text: str, read: Callable[[], Document], limit: float, query: str | None, replaced: int
) -> Selection:
    counter = chooser.counter
    if replaced:
        logging.getLogger("sumkit").warning(
            "Replaced %d broken characters (half an emoji) with U+FFFD.", replaced
        )
    budget = _tokens_allowed(limit, text, counter)
    tokens = counter.count_within(text, budget) if text else 0
    if tokens is not None:
        return Selection(text, tokens, budget, text, replaced, counter, partial(_all_kept, read))
    if text.isspace():
        return Selection("", 0, budget, text, replaced, counter, list)
    choice = chooser.choose(read(), budget, query)
    return Selection(
        choice.packed.text, choice.packed.tokens, budget, text, replaced, counter, choice.sentences
    )


def _all_kept(read: Callable[[], Document]) -> list[Sentence]:
    document = read()
    return [Sentence(start, end, 1.0, True) for start, end in document.units.local(document.texts, 0)]


def _scorer(scorer: str | os.PathLike[str] | Scorer, seed: int) -> Scorer:
    if not isinstance(scorer, str | os.PathLike):
        if not hasattr(scorer, "rank"):
            raise InputError(f"A {type(scorer).__name__} is not a scorer. Give a scorer's name or folder.")
        return scorer
    named: dict[object, Callable[[], Scorer]] = {
        "coverage": built_in_model,
        "lead": Lead,
        "head-tail": HeadTail,
        "random": partial(Random, seed),
    }
    if scorer in named:
        return named[scorer]()
    if not Path(scorer).expanduser().is_dir():
        raise ModelError(
            f"'{scorer}' is not a scorer. Choose from {', '.join(map(str, named))}, "
            "or give a folder made by `sumkit train filter`."
        )
    return CoverageModel.load(Path(scorer).expanduser())


def _checked(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} is {type(text).__name__}, not a string.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Split it into parts."
        )
    return text


def _parse_budget(budget: Budget) -> float:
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


def _tokens_allowed(limit: float, text: str, counter: TokenCounter) -> int:
    return limit if isinstance(limit, int) else max(1, int(limit * counter.count_long(text) + 1e-9))


def _patterns(keep: Patterns) -> list[re.Pattern[str]]:
    patterns = [keep] if isinstance(keep, str | re.Pattern) else list(keep or ())
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise InputError(
            f"keep={error.pattern!r} is not a regular expression: {error}. "
            "Put a backslash before characters such as ( and [ to match them as they are."
        ) from error
