"""`Summarizer`: a filter fits a document to a model's window, and the model writes the summary."""

import logging
import os
import re
from collections.abc import Iterable, Mapping

from sumkit import __version__
from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.inputs import with_queries
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import Patterns, ScorerOptions
from sumkit.filtering.selection import Selection
from sumkit.options import documented
from sumkit.summarizing.backends.backend import Draft, Passage
from sumkit.summarizing.backends.opening import open_backend
from sumkit.summarizing.endings import count_words, end_cleanly
from sumkit.summarizing.fitting import InputFitter
from sumkit.summarizing.options import EXTRACTIVE, SummarizerOptions
from sumkit.summarizing.summary import Summary

Queries = str | Iterable[str | None] | None

# Models also write the mark with three full stops.
_GAP = re.compile(r" ?\[(?:…|\.\.\.)\]")


@documented
class Summarizer(SummarizerOptions):
    """Summarizes documents of any length. docs/summarize.md explains the settings."""

    def __post_init__(self) -> None:
        super().__post_init__()
        # A wrong scorer is reported before any model is downloaded.
        scorer = open_scorer(self.scorer or "coverage", self.seed or 0)
        self._backend, options = open_backend(self)
        if options.scorer is not self.scorer:
            scorer = open_scorer(options.scorer, self.seed or 0)
        if self.model == EXTRACTIVE:
            scorer = scorer.for_extracts()
        is_automatic = not (options.scorer or options.selector or options.budget)
        choice = options.only(ScorerOptions, scorer=scorer)
        truncates_news = is_automatic and self._backend.usual_budget("") is None
        self._fitter = InputFitter(self._backend, choice, options.budget, self.threads, truncates_news)
        self._warned_of_query = False
        self.signature = _signature(self._backend.signature, options)

    @property
    def room(self) -> int:
        """The most tokens of a document that the model can read."""
        return self._backend.room(None)

    @property
    def filter(self) -> Filter:
        """The filter that chooses what the model reads."""
        return self._fitter.filter

    def summarize(self, text: str, query: str | None = None, keep: Patterns = None) -> Summary:
        """Summarize one text. `query` steers toward a topic; sentences that match `keep` are always read."""
        return self.summarize_many([text], [query], keep)[0]

    def summarize_many(
        self, texts: Iterable[str], query: Queries = None, keep: Patterns = None
    ) -> list[Summary]:
        """Summarize each text, in batches. `query` is one for all, or one for each."""
        texts, queries = with_queries(texts, query, "summarize")
        return self.write_many(self._fitter.select(texts, queries, keep), queries)

    def summarize_across(
        self, texts: Mapping[str, str], query: str | None = None, keep: Patterns = None
    ) -> Summary:
        """One summary of several named texts, which share the model's window."""
        _, queries = with_queries([""], [query], "summarize")
        selection = self._fitter.select_across(texts, queries[0], keep)
        if not any(text.strip() for text in texts.values()):
            return Summary("", selection, "empty", self.signature)
        return self._summarize([selection], [Passage(self._fitter.text(selection, list(texts)), *queries)])[0]

    def read_many(
        self, texts: Iterable[str], query: Queries = None, keep: Patterns = None
    ) -> list[Selection]:
        """The first half of `summarize_many`: what the model would read of each text."""
        return self._fitter.select(*with_queries(texts, query, "summarize"), keep)

    def write_many(self, selections: list[Selection], query: Queries = None) -> list[Summary]:
        """The second half: a summary of each selection."""
        inputs, queries = with_queries(map(self._fitter.text, selections), query, "summarize")
        return self._summarize(selections, list(map(Passage, inputs, queries)))

    def check_query(self, query: str | None) -> None:
        """Refuse a query that neither the filter nor the model could follow, or that leaves no room."""
        self.filter.check_queries([] if self._backend.reads_query else [query])
        self._backend.room(query)

    def _summarize(self, selections: list[Selection], passages: list[Passage]) -> list[Summary]:
        unwritten = list(map(self._unwritten, selections, passages))
        wanted = [passage for passage, summary in zip(passages, unwritten, strict=True) if summary is None]
        drafts = iter(self._backend.write(wanted))
        return [
            summary or self._finish(next(drafts), selection, passage.query)
            for summary, selection, passage in zip(unwritten, selections, passages, strict=True)
        ]

    def _unwritten(self, selection: Selection, passage: Passage) -> Summary | None:
        """The summary of a document that the model should not see, since it could only invent."""
        text, query = passage.text.strip(), passage.query
        if not text:
            if selection.document.strip() and not self.raw:
                raise InputError(f"Nothing fits in a budget of {selection.budget} tokens. Raise the budget.")
            return Summary("", selection, "empty", self.signature)
        whole = selection.text == selection.document
        if whole and query and not self._backend.reads_query and not self._warned_of_query:
            self._warned_of_query = True
            logging.getLogger("sumkit").warning(
                "The query had no effect: this model takes no instructions, and the whole document fit "
                "in it. Set a smaller budget, so that the query chooses what the model reads."
            )
        if self.raw or not whole or (query and self._backend.reads_query):
            return None
        if self._backend.is_too_short(text) and count_words(text) <= (self.max_words or len(text)):
            return Summary(text, selection, "short", self.signature)
        return None

    def _finish(self, draft: Draft, selection: Selection, query: str | None) -> Summary:
        text = draft.text.strip()
        if self._backend.reads_gaps and selection.text != selection.document:
            text = re.sub(r"\n{3,}", "\n\n", _GAP.sub("", text)).strip()
        ended = text
        if not self.raw:
            # An answer to a query may outgrow a short document.
            is_bounded = self._backend.stays_within_document and not (query and self._backend.reads_query)
            longest = len(selection.document.strip()) if is_bounded else None
            ended = end_cleanly(text, draft.finished, self.max_words, longest, self.filter.language)
        return Summary(
            ended, selection, "finished" if draft.finished and ended == text else "length", self.signature
        )


def _signature(backend: str, options: SummarizerOptions) -> str:
    is_named = isinstance(options.scorer, str | os.PathLike | None)
    settings = {
        "scorer": options.scorer or "auto" if is_named else type(options.scorer).__name__,
        "selector": options.selector,
        "filtration": options.filtration or None,
        "budget": options.budget or "auto",
        "language": options.language,
        "min_words": options.min_words,
        "max_words": options.max_words,
        "seed": None if options.temperature else options.seed or None,
        "raw": "yes" if options.raw else None,
        "sumkit": __version__,
    }
    stated = (f"{name}:{value}" for name, value in settings.items() if value is not None)
    return "|".join(["summarize", backend, *stated])
