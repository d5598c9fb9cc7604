"""`summarize_dataset`: all that `sumkit summarize` does, from Python."""

from dataclasses import dataclass, field
from typing import ClassVar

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
    if options.model == EXTRACTIVE:
        return run_task(SummarizeTask(options.only(SummarizerOptions), options.sources, threads=1), options)
    # A model spreads each batch over the cores itself, so its batches go one at a time.
    threads = options.threads or (None if options.ray else options.workers)
    task = SummarizeTask(options.only(SummarizerOptions), options.sources, threads)
    return run_task(task, options.only(JobOptions, workers=options.workers if options.ray else 1))


@dataclass(frozen=True)
class SummarizeTask:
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

    def load(self, query: str | None) -> Worker:
        settings = self.settings
        summarizer = Summarizer(**settings.only(SummarizerOptions, threads=self.threads).values())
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
        rows = max(_MODEL_BATCH_ROWS, 2 * (settings.batch_size or 0))
        return worker if only_filters else worker._replace(batch_rows=rows, batch_bytes=_MODEL_BATCH_BYTES)
