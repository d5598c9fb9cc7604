"""`summarize_dataset`: all that `sumkit summarize` does, from Python."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from sumkit.errors import InputError
from sumkit.filtering.job import run_task
from sumkit.filtering.options import JobOptions
from sumkit.filtering.outcome import Outcome, Worker
from sumkit.models.engine_choice import allows_gpu
from sumkit.models.options import Runtime
from sumkit.options import takes
from sumkit.summarizing.options import EXTRACTIVE, SummarizeDatasetOptions, SummarizerOptions
from sumkit.summarizing.summarizer import Summarizer
from sumkit.summarizing.summary import Summary

# For a model, a batch is enough to sort by length, and few enough rows for progress to move.
_MODEL_BATCH_ROWS, _MODEL_BATCH_BYTES = 32, 1 << 22


@takes(SummarizeDatasetOptions)
def summarize_dataset(options: SummarizeDatasetOptions) -> Outcome:
    """Summarize each document of `data`, or with `shared_budget` write one summary of them all.

    Without an `output`, rows come back in `.table`, and a single Summary in `.result`. For text that is
    already in a string, use `Summarizer`.
    """
    with summarizing(options) as outcome:
        return outcome


@contextmanager
def summarizing(options: SummarizeDatasetOptions) -> Iterator[Outcome]:
    """Do the job. The answers that were paid for stay on disk until the block has ended well."""
    if options.ray is not None and (options.endpoint is not None or options.dry_run):
        raise InputError("`ray` adds cores, which a service does not need. Raise `concurrency` instead.")
    if options.ray is not None or not options.calls_its_model:
        yield _run_here(options)
        return
    concurrency = options.concurrency or (options.workers if options.endpoint is None else None)
    settings = options.only(SummarizerOptions, concurrency=concurrency)
    with ExitStack() as stack:
        if options.dry_run:  # It replaces no output with empty summaries.
            nowhere = None if options.output is None else stack.enter_context(Path(os.devnull).open("wb"))
            options = options.only(SummarizeDatasetOptions, output=nowhere, html=None)
        task = CallingTask(settings, options.sources, options.threads, stack)
        outcome = run_task(task, options)
        if outcome.skipped and (dispatcher := task.summarizer.dispatcher):
            dispatcher.calls.is_complete = False
        yield outcome


def _run_here(options: SummarizeDatasetOptions) -> Outcome:
    if options.model == EXTRACTIVE:
        return run_task(SummarizeTask(options.only(SummarizerOptions), options.sources, threads=1), options)
    # A model spreads each batch over the cores itself, so its batches go one at a time.
    threads = options.threads or (None if options.ray else options.workers)
    task = SummarizeTask(options.only(SummarizerOptions), options.sources, threads)
    return run_task(task, options.only(JobOptions, workers=options.workers if options.ray else 1))


@dataclass(frozen=True)
class SummarizeTask:
    command = "summarize"
    label = "Summarizing"
    column = "prediction"
    ending = "\n"
    columns: ClassVar[tuple[str, ...]] = ("method",)
    json_columns: ClassVar[tuple[str, ...]] = ("notes", "replaced", "retried", "removed", "sentences")

    settings: SummarizerOptions
    with_sources: bool
    threads: int | None = field(compare=False)

    def text(self, summary: Summary) -> str:
        return summary.with_sources() if self.with_sources else summary.text

    def _open(self) -> Summarizer:
        return Summarizer(**self.settings.only(SummarizerOptions, threads=self.threads).values())

    def load(self, query: str | None) -> Worker:
        settings, summarizer = self.settings, self._open()
        summarizer.warns_of_keep = False
        summarizer.check_query(query)
        only_filters = settings.model == EXTRACTIVE
        worker = Worker(
            summarizer.summarize_many,
            summarizer.summarize_across,
            lambda: summarizer.signature,
            files=[settings.model, settings.scorer, settings.reranker, settings.tokenizer],
            holds_the_gil=only_filters and summarizer.filter.holds_the_gil,
            can_use_gpu=not only_filters and allows_gpu(settings.only(Runtime)),
        )
        if settings.calls_its_model:  # A row at a time, so that each fails alone and none waits for a batch.
            threads = summarizer.dispatcher.threads if summarizer.dispatcher else None
            return worker._replace(batch_rows=1, waiting_threads=threads)
        rows = max(_MODEL_BATCH_ROWS, 2 * (settings.batch_size or 0))
        return worker if only_filters else worker._replace(batch_rows=rows, batch_bytes=_MODEL_BATCH_BYTES)


@dataclass(frozen=True)
class CallingTask(SummarizeTask):
    """With a service or a function, all rows share one run of calls, which lasts until `stack` is closed.

    That is not plain data, so the runner keeps no finished rows. The calls keep each answer instead.
    """

    json_columns: ClassVar[tuple[str, ...]] = (*SummarizeTask.json_columns, "usage")

    stack: ExitStack

    def _open(self) -> Summarizer:
        return self.summarizer

    @cached_property
    def summarizer(self) -> Summarizer:
        summarizer = super()._open()
        summarizer.dispatcher = self.stack.enter_context(summarizer.open_dispatcher())
        return summarizer
