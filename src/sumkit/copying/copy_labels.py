"""`sumkit.copy_labels`."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pyarrow as pa

from sumkit.copying.labelled_pair import LabelledPair
from sumkit.copying.labels import Labeller
from sumkit.copying.options import CopyLabelOptions
from sumkit.copying.page import labels_page
from sumkit.datasets.sources import open_dataset
from sumkit.documents.decoding import replace_surrogates
from sumkit.jobs.journal import state_of
from sumkit.jobs.ragged import PackedExamples, Ragged, pack
from sumkit.jobs.runner import Work, cached_runner
from sumkit.measures.inputs import checked
from sumkit.options import takes
from sumkit.text.subwords import Subwords
from sumkit.text.tokens import subword_definition, token_counter

_BATCH_BYTES = 1 << 18  # Small, so that a few hundred pairs already use every core.
_subwords = lru_cache(maxsize=4)(Subwords)  # Loading one takes far longer than labelling a pair.


class CopyLabels(LabelledPair):
    """One pair's labels: `.sentences`, `.fragments`, `.matrix()` and `.to_html()`."""

    def to_html(self) -> str:
        return labels_page(self)


@dataclass(frozen=True)
class _LabelJob:
    tokenizer: Any
    tokenizer_state: Any
    settings: tuple[int, int, str, str | None]

    def build(self) -> Work:
        subwords = _subwords(subword_definition(token_counter(self.tokenizer)))
        labeller = Labeller(subwords, *self.settings, evidence=True)

        def work(rows: pa.RecordBatch, start: int) -> PackedExamples:
            return pack(labeller(*(column.to_pylist() for column in rows.columns)))

        return work


@takes(CopyLabelOptions)
def copy_labels(options: CopyLabelOptions) -> list[CopyLabels]:
    """For each pair, where in the document a model should look to copy each token of the summary.

    Give that model's `tokenizer`. Tokens past the two limits are not labelled.
    """
    documents, summaries = (
        [replace_surrogates(text)[0] for text in texts]
        for texts in checked(documents=options.documents, summaries=options.summaries)
    )
    settings = options.source_limit, options.target_limit, options.prefix or "", options.language
    job = _LabelJob(options.tokenizer, state_of(options.tokenizer), settings)
    pairs = open_dataset({"document": documents, "summary": summaries})
    with cached_runner(options.workers, options.ray, options.cache) as runner:
        arrays = Ragged(
            packed for _, _, packed in runner.map(job, pairs, "Labelling", max_bytes=_BATCH_BYTES)
        )
    return [
        CopyLabels(documents[row], summaries[row], options.form, arrays[row]) for row in range(len(documents))
    ]
