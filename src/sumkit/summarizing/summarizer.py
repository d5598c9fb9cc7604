"""`Summarizer`: a summary of a whole document, at the length asked, with the source of each sentence."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import cast

from sumkit.checking.checker import Checker
from sumkit.checking.index import Source
from sumkit.checking.options import DEFAULT_MODEL as DEFAULT_CHECK_MODEL
from sumkit.checking.options import LEXICAL
from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.inputs import with_queries
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import Patterns, parse_patterns
from sumkit.filtering.selection import Selection
from sumkit.filtering.unmatched import KeepReporter
from sumkit.options import documented
from sumkit.parallel import map_batches
from sumkit.summarizing.backends.called import CalledBackend
from sumkit.summarizing.backends.extract import ExtractBackend
from sumkit.summarizing.backends.opening import check_service_options, open_backend
from sumkit.summarizing.composer import Composer
from sumkit.summarizing.default_model import has_models, reason_to_extract
from sumkit.summarizing.dispatch import Dispatcher
from sumkit.summarizing.options import SummarizerOptions
from sumkit.summarizing.request import Request, request_for
from sumkit.summarizing.summary import Summary

Queries = str | Iterable[str | None] | None

# Parsed documents take many times their size, so this many characters are in hand at once.
_BATCH_CHARACTERS = 4_000_000
_NOTHING_STOOD = "This is an extract, since nothing that the model wrote is supported by the document."


@documented
class Summarizer(SummarizerOptions, KeepReporter):
    """Summarizes documents of any length. docs/summarize.md explains the settings."""

    def __post_init__(self) -> None:
        super().__post_init__()
        open_scorer(self.scorer or "coverage")  # A wrong one is reported before any model is downloaded.
        check_service_options(self)
        self.dispatcher: Dispatcher | None = None  # A job sets one, which all its documents share.
        check_model = self.check_model or (DEFAULT_CHECK_MODEL if self.check else LEXICAL)
        self._checker = Checker(check_model, language=self.language, device=self.device, threads=self.threads)
        # The default model is opened by the first document that needs it, and a named one at once.
        self._may_extract = self.model is None and self.endpoint is None and not self.raw
        if not self._may_extract:
            self.check_query(None)

    @property
    def signature(self) -> str:
        """The model, engine and settings, as one line."""
        return self._usual.signature

    @property
    def room(self) -> int:
        """The most tokens of a document that the model can read."""
        return self._usual.backend.room(None)

    @property
    def filter(self) -> Filter:
        """The filter that chooses what the model reads."""
        return self._usual.fitter.filter

    def summarize(self, text: str, query: str | None = None, keep: Patterns = None) -> Summary:
        """Summarize one text. `query` steers toward a topic; sentences that match `keep` are always read."""
        return self.summarize_many([text], [query], keep)[0]

    def summarize_many(
        self, texts: Iterable[str], query: Queries = None, keep: Patterns = None
    ) -> list[Summary]:
        """Summarize each text, in batches. `query` is one for all, or one for each."""
        documents, queries = with_queries(texts, query, "summarize")
        patterns = parse_patterns(keep)

        def summarize(rows: slice) -> list[Summary]:
            return self._summarize(documents[rows], queries[rows], patterns)

        # A service or a function takes them in one stream, with no pause between batches.
        sizes = [] if self.calls_its_model else list(map(len, documents))
        batches = map_batches(summarize, sizes, 1, _BATCH_CHARACTERS) if sizes else [summarize(slice(None))]
        return self._with_unmatched([summary for batch in batches for summary in batch], patterns)

    def summarize_across(
        self, texts: Mapping[str, str], query: str | None = None, keep: Patterns = None
    ) -> Summary:
        """One summary of several named texts. Each source says which text it is in."""
        if not isinstance(texts, Mapping):
            raise InputError("summarize_across takes a dict from each document's name to its text.")
        queries, patterns = with_queries([""], [query], "summarize")[1], parse_patterns(keep)
        return self._with_unmatched(self._summarize([texts], queries, patterns), patterns)[0]

    def read_many(
        self, texts: Iterable[str], query: Queries = None, keep: Patterns = None
    ) -> list[Selection]:
        """The first half of a single pass: what the model would read of each text."""
        return self._usual.fitter.select(*with_queries(texts, query, "summarize"), keep)

    def write_many(self, selections: list[Selection], query: Queries = None) -> list[Summary]:
        """The second half: a summary of each selection."""
        texts, queries = with_queries([selection.document for selection in selections], query, "summarize")
        requests = [request_for(*pair, None, self) for pair in zip(texts, queries, strict=True)]
        return self._usual.write(requests, selections)

    def check_query(self, query: str | None) -> None:
        """Refuse a query that neither the filter nor the model could follow, or that leaves no room."""
        composer = self._extractor if self._may_extract else self._writer
        composer.fitter.filter.check_queries([] if composer.backend.reads_query else [query])
        composer.backend.room(query)

    @contextmanager
    def open_dispatcher(self) -> Iterator[Dispatcher]:
        """One run of a service or a function. Its answers stay on disk unless the block ends well."""
        backend = cast(CalledBackend, self._writer.backend)
        with backend.open_calls() as calls:
            yield Dispatcher(self._compose, self._writer, backend, calls)

    def _summarize(
        self, sources: Iterable[Source], queries: list[str | None], keep: Patterns
    ) -> list[Summary]:
        if not self.calls_its_model:
            return self._compose(sources, queries, keep, None)
        with nullcontext(self.dispatcher) if self.dispatcher else self.open_dispatcher() as dispatcher:
            return dispatcher.many(zip(sources, queries, strict=True), keep)

    def _compose(
        self, sources: Iterable[Source], queries: list[str | None], keep: Patterns, writer: Composer | None
    ) -> list[Summary]:
        requests = [request_for(*pair, keep, self) for pair in zip(sources, queries, strict=True)]
        reasons = [reason_to_extract(request, self) if self._may_extract else None for request in requests]
        summaries: dict[int, Summary] = {}
        if rows := [row for row, reason in enumerate(reasons) if reason is None]:
            written = (writer or self._writer).compose([requests[row] for row in rows], keep)
            summaries = dict(zip(rows, written, strict=True))
        for row, summary in summaries.items():
            if summary.removed and not summary.sentences:
                reasons[row] = _NOTHING_STOOD
        for row, reason in enumerate(reasons):
            if reason is not None:
                summaries[row] = self._extract(requests[row], keep, reason, summaries.get(row))
        return [summaries[row] for row in range(len(requests))]

    def _extract(self, request: Request, keep: Patterns, reason: str, failed: Summary | None) -> Summary:
        request.notes[:] = [reason] * bool(reason)
        if not self._extractor.fitter.filter.ranker.follows_query and failed:
            request.query = None
        (summary,) = self._extractor.compose([request], keep)
        if failed is None:
            return summary
        kept = ("selection", "signature", "retried", "removed")
        return replace(summary, **{name: getattr(failed, name) for name in kept})

    @property
    def _usual(self) -> Composer:
        return self._extractor if self._may_extract and not has_models() else self._writer

    @cached_property
    def _writer(self) -> Composer:
        return Composer(*open_backend(self), self._checker)

    @cached_property
    def _extractor(self) -> Composer:
        # A budget says what a model reads, which is not how long an extract in its place should be.
        options = self.only(SummarizerOptions, budget=None, min_new_tokens=None, max_new_tokens=None)
        return Composer(ExtractBackend(options), options, self._checker)
