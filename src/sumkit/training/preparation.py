"""The job that turns pairs into a method's examples."""

import logging
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from sumkit.datasets.columns import Columns
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.filtering.options import ScorerOptions
from sumkit.jobs.ragged import PackedExamples, Ragged, pack
from sumkit.jobs.runner import Runner, Work
from sumkit.summarizing.fitting import InputFitter
from sumkit.training.method import Method
from sumkit.training.pairs import Pair, document_hash, usable_pairs

logger = logging.getLogger("sumkit")

_BATCH_BYTES = 1 << 19  # Small, so that a few hundred pairs already use every core.


@dataclass(frozen=True)
class Preparation:
    """Each document is filtered first, if there is a scorer."""

    method: Method
    scorer: Any
    budget: Any
    made_with: list[Any]  # Only for the fingerprint: what changes when a model or filter does.
    columns: Columns
    held_out: frozenset[int] = frozenset()

    def fitter(self) -> InputFitter | None:
        if self.scorer is None:
            return None
        window = self.method.window()
        choice = ScorerOptions(self.scorer, language=self.method.language)
        return InputFitter(window, choice, self.budget or window.room(None), workers=1)

    def build(self) -> Work:
        fitter = self.fitter()

        def work(rows: pa.RecordBatch, start: int) -> tuple[PackedExamples, int, int]:
            usable = usable_pairs(self.columns, rows)
            pairs = [pair for pair in usable if document_hash(pair.document) not in self.held_out]
            documents, summaries = as_read(fitter, pairs)
            return pack(self.method.examples(documents, summaries) if pairs else []), len(pairs), len(usable)

        return work

    def run(self, dataset: Dataset, runner: Runner) -> tuple[Ragged, int]:
        """The examples, and the number of pairs that they come from."""
        done = [result for _, _, result in runner.map(self, dataset, "Preparing", max_bytes=_BATCH_BYTES)]
        used, usable = (sum(result[index] for result in done) for index in (1, 2))
        if empty := (dataset.num_rows or 0) - usable:
            logger.warning(
                "%s: %s rows with an empty document or summary are left out.", dataset.name, f"{empty:,}"
            )
        if usable > used:
            logger.info(
                "%s rows are held out of training: their documents validate it.", f"{usable - used:,}"
            )
        examples = Ragged(result[0] for result in done)
        if not len(examples):
            raise InputError(f"{dataset.name} has no pairs to train on that are not also validation pairs.")
        return examples, used


def as_read(fitter: InputFitter | None, pairs: list[Pair]) -> tuple[list[str], list[str]]:
    """The documents as the model will get them, and the summaries."""
    documents = [pair.document for pair in pairs]
    if fitter:
        documents = list(map(fitter.text, fitter.select(documents, [None] * len(pairs), None)))
    return documents, [pair.summary for pair in pairs]
