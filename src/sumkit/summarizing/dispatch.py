"""Summarizing with a service or a function: each document on its own, and many of them at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from sumkit.checking.index import Source
from sumkit.errors import DocumentError, IncompleteError, InputError
from sumkit.filtering.options import Patterns
from sumkit.parallel import map_in_order
from sumkit.summarizing.backends.called import CalledBackend
from sumkit.summarizing.backends.calls import Calls
from sumkit.summarizing.backends.faults import WindowError
from sumkit.summarizing.composer import Composer
from sumkit.summarizing.summary import Summary

_NARROWED = "The model's window was too small, so it was sent less at a time. State it with `window`."


class _UnfitDocumentError(DocumentError, InputError):
    """A fault of the input, which need not stop the other documents either."""


@dataclass(frozen=True)
class Dispatcher:
    """`summarize` does documents with the composer that it is given."""

    summarize: Callable[[list[Source], list[str | None], Patterns, Composer], list[Summary]]
    composer: Composer
    backend: CalledBackend
    calls: Calls

    @property
    def threads(self) -> int:
        """As many documents are ready as are in flight, so a request leaves as soon as an answer comes."""
        concurrency = self.calls.limits.concurrency
        return 1 if concurrency == 1 or self.calls.is_dry_run else 2 * concurrency

    def one(self, source: Source, query: str | None, keep: Patterns) -> Summary:
        backend = self.backend.for_document(self.calls)
        try:
            with self.calls.turn:
                self.calls.check_running()
                summary = self._within_window(source, query, keep, backend)
                summary = replace(summary, usage=backend.usage(summary.document))
        except DocumentError as error:
            error.counts = backend.usage("").counts()
            self.calls.count_failure(error)
            raise
        if self.calls.is_dry_run and not summary.text and summary.stop_reason != "empty":
            return replace(summary, stop_reason="dry-run", method="none", notes=())
        return summary

    def many(self, documents: Iterable[tuple[Source, str | None]], keep: Patterns) -> list[Summary]:
        """If some fail, the rest are still done, and the error holds them."""

        def attempt(document: tuple[Source, str | None]) -> Summary | DocumentError:
            try:
                return self.one(*document, keep)
            except DocumentError as error:
                return error

        documents = list(documents)
        if len(documents) == 1:
            return [self.one(*documents[0], keep)]
        results = list(map_in_order(attempt, documents, self.threads, waits=True))
        summaries = [result if isinstance(result, Summary) else None for result in results]
        if errors := {row: result for row, result in enumerate(results) if isinstance(result, DocumentError)}:
            raise IncompleteError(summaries, errors) from next(iter(errors.values())).__cause__
        return list(filter(None, summaries))

    def _within_window(
        self, source: Source, query: str | None, keep: Patterns, backend: CalledBackend
    ) -> Summary:
        composer, too_long = self.composer.with_backend(backend), None
        while True:
            try:
                (summary,) = self.summarize([source], [query], keep, composer)
            except WindowError as error:  # The backend has narrowed its window.
                too_long = error
                if backend.window > 1:
                    continue
            except InputError as error:
                if too_long is None:
                    raise _UnfitDocumentError(str(error)) from None
            else:
                return replace(summary, notes=(*summary.notes, _NARROWED)) if too_long else summary
            raise DocumentError(f"{too_long} No smaller request would hold a sentence of the document.")
