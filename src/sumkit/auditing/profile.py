"""The job that measures each row. A batch's texts are split once for all measures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sumkit.auditing.duplicates import fingerprints
from sumkit.datasets.columns import Columns
from sumkit.measures.batch import Batch
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.measure import MeasureJob, SystemScorer

Arrays = dict[str, NDArray[Any]]
_SHORTEST_SUMMARY = 5  # words


@dataclass(frozen=True)
class ProfileJob(MeasureJob):
    """Gives lengths, fingerprints, the `wanted` columns of its measures, and the `wanted` faults of a row."""

    columns: Columns
    wanted: frozenset[str]

    def build(self) -> Callable[[pa.RecordBatch, int], Arrays]:
        return partial(self._profile, self.build_scorer())

    def _profile(self, score: SystemScorer, rows: pa.RecordBatch, start: int) -> Arrays:
        documents = self.columns.documents(rows)
        summaries = self.columns.summaries(rows) if self.columns.summary else [""] * len(documents)
        batch = Batch(documents, summaries, first_row=start)
        values: Arrays = {}
        values["document_hash"], values["sketch"] = fingerprints(batch, batch.columns[0])
        values["summary_hash"] = fingerprints(batch, batch.columns[1])[0]
        lengths = np.diff(batch.words(stem=False).offsets).astype(np.int32)
        values["document_words"], values["summary_words"] = lengths.reshape(2, -1)

        incomplete = (values["document_words"] == 0) | (values["summary_words"] == 0)
        inputs = dict(zip(("documents", "summaries"), batch.columns, strict=True))
        measured = score(batch, [inputs], dict.fromkeys(inputs, incomplete))[0]
        values |= {name: column for name, column in measured.items() if name in self.wanted}
        if "swapped" in self.wanted:
            values["swapped"] = _swapped(documents, summaries, values)
        return values


def _swapped(documents: list[str], summaries: list[str], lengths: Arrays) -> NDArray[np.bool_]:
    """Rows that would be a plausible pair the other way round: half as long or less, and half copied."""
    words = lengths["document_words"]
    swapped = (lengths["summary_words"] >= 2 * words) & (words >= _SHORTEST_SUMMARY)
    if rows := np.flatnonzero(swapped).tolist():
        turned = Batch([summaries[row] for row in rows], [documents[row] for row in rows])
        swapped[rows] = Extractivity().score(turned, *turned.columns).columns["coverage"] >= 0.5
    return swapped
