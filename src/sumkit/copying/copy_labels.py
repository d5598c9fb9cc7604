"""`sumkit.copy_labels`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pyarrow as pa

from sumkit.copying.labelled_pair import LabelledPair
from sumkit.copying.labels import MOST_TARGET_TOKENS, Labeller, check_form
from sumkit.datasets.sources import open_dataset
from sumkit.documents.decoding import replace_surrogates
from sumkit.jobs.journal import state_of
from sumkit.jobs.ragged import PackedExamples, Ragged, pack
from sumkit.jobs.runner import Work, cached_runner
from sumkit.measures.inputs import checked
from sumkit.options import PathLike
from sumkit.text.lexicon import lexicon
from sumkit.text.subwords import Subwords
from sumkit.text.tokens import subword_definition, token_counter

_BATCH_BYTES = 1 << 18
_subwords = lru_cache(maxsize=4)(Subwords)  # Loading one takes far longer than labelling a pair.


class CopyLabels(LabelledPair):
    """One pair's labels: `.sentences`, `.fragments`, `.matrix()` and `.to_html()`."""

    def to_html(self) -> str:
        from sumkit.copying.page import labels_page

        return labels_page(self)


@dataclass(frozen=True)
class _LabelJob:
    tokenizer: Any
    tokenizer_state: Any
    settings: dict[str, Any]

    def build(self) -> Work:
        subwords = _subwords(subword_definition(token_counter(self.tokenizer)))
        labeller = Labeller(subwords, evidence=True, **self.settings)

        def work(rows: pa.RecordBatch, start: int) -> PackedExamples:
            return pack(labeller(*(column.to_pylist() for column in rows.columns)))

        return work


def copy_labels(
    *,
    documents: Sequence[str],
    summaries: Sequence[str],
    tokenizer: Any = None,
    source_limit: int = 1024,
    target_limit: int = MOST_TARGET_TOKENS,
    form: str = "aligned",
    prefix: str = "",
    language: str | None = None,
    cache: PathLike | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> list[CopyLabels]:
    """For each pair, where in the document a model should look to copy each token of the summary.

    tokenizer: the model's, as a hub name, a folder or an object.
    source_limit, target_limit: the most tokens of each text, special ones included. The rest is not labelled.
    form: "paper" makes a token's whole fragment gold, and "aligned" only its own place in it.
    prefix: a task prefix that the model reads before the document, such as T5's "summarize: ".
    cache: a folder that keeps the labels, for the next call with the same texts and settings.
    """
    check_form(form)
    lexicon(language)
    documents, summaries = (
        [replace_surrogates(text)[0] for text in texts]
        for texts in checked(documents=documents, summaries=summaries)
    )
    settings = {
        "source_limit": source_limit,
        "target_limit": target_limit,
        "prefix": prefix or "",
        "language": language,
    }
    job = _LabelJob(tokenizer, state_of(tokenizer), settings)
    pairs = open_dataset({"document": documents, "summary": summaries})
    with cached_runner(workers, ray, cache) as runner:
        arrays = Ragged(
            packed for _, _, packed in runner.map(job, pairs, "Labelling", max_bytes=_BATCH_BYTES)
        )
    return [CopyLabels(documents[row], summaries[row], form, arrays[row]) for row in range(len(documents))]
