"""The job that measures each row. A batch's texts are split once for all measures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sumkit.auditing.content import locate_content
from sumkit.auditing.duplicates import fingerprints
from sumkit.auditing.measures import BASELINE_KINDS, BASELINES, COPYING
from sumkit.auditing.numbers import unsupported_numbers
from sumkit.datasets.columns import Columns
from sumkit.measures.baselines import lead_extracts, oracle_extracts
from sumkit.measures.batch import Batch
from sumkit.measures.continuity import Continuity
from sumkit.measures.extractivity import COLUMNS, Extractivity
from sumkit.measures.rouge import Rouge

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class ProfileJob:
    """Gives lengths and fingerprints, and of the measures and per-row faults those that are `wanted`."""

    columns: Columns
    wanted: frozenset[str]
    language: str | None = None

    def build(self) -> Callable[[pa.RecordBatch, int], Arrays]:
        return self._profile

    def _profile(self, rows: pa.RecordBatch, start: int) -> Arrays:
        documents = self.columns.documents(rows)
        summaries = self.columns.summaries(rows) if self.columns.summary else [""] * len(documents)
        batch = Batch(documents, summaries, first_row=start)
        values: Arrays = {}
        values["document_hash"], values["sketch"] = fingerprints(batch, batch.columns[0])
        values["summary_hash"] = fingerprints(batch, batch.columns[1])[0]
        lengths = np.diff(batch.words(stem=False).offsets).astype(np.int32)
        values["document_words"], values["summary_words"] = lengths.reshape(2, -1)

        incomplete = (values["document_words"] == 0) | (values["summary_words"] == 0)
        for name, column in self._measures(batch).items():
            column[incomplete] = np.nan
            values[name] = column
        if "swapped" in self.wanted:
            values["swapped"] = _swapped(documents, summaries, values)
        if "unsupported_number" in self.wanted:
            values["unsupported_number"] = np.array(
                list(map(bool, map(unsupported_numbers, documents, summaries)))
            )
            values["unsupported_number"] &= ~incomplete
        return values

    def _measures(self, batch: Batch) -> Arrays:
        documents, summaries = batch.columns
        values: Arrays = {}
        if not self.wanted.isdisjoint(COPYING):
            copying = Extractivity().token_fragments(batch, documents, summaries)[0]
            values |= {name: copying[COLUMNS.index(name)] for name in COPYING}
        if "continuity" in self.wanted:
            values |= Continuity(language=self.language).score(batch, documents, summaries).columns
        if "position" in self.wanted:
            tenths, values["position"], _ = locate_content(batch, documents, summaries)
            values["tenths"] = tenths.astype(np.float16)
        if not self.wanted.isdisjoint(BASELINES):
            lead = lead_extracts(batch, documents, language=self.language)
            oracle = oracle_extracts(batch, documents, summaries, language=self.language)
            texts = ([extract.text for extract in own] for own in (lead, oracle))
            extracts = Batch(batch.strings[summaries[0] :], *texts, first_row=batch.first_row)
            rouge = Rouge(tuple(BASELINE_KINDS), language=self.language)
            for system, column in zip(("lead", "oracle"), extracts.columns[1:], strict=True):
                scores = rouge.score(extracts, column, extracts.columns[0]).columns
                values |= {f"{system}_{kind}": scores[kind] for kind in BASELINE_KINDS}
        return values


def _swapped(documents: list[str], summaries: list[str], lengths: Arrays) -> NDArray[np.bool_]:
    """Rows that would be a plausible pair the other way round: far shorter, and with words in common."""
    swapped = (lengths["summary_words"] >= 2 * lengths["document_words"]) & (lengths["document_words"] >= 5)
    if rows := np.flatnonzero(swapped).tolist():
        turned = Batch([summaries[row] for row in rows], [documents[row] for row in rows])
        coverage = Extractivity().token_fragments(turned, *turned.columns)[0][COLUMNS.index("coverage")]
        swapped[rows] = coverage >= 0.5
    return swapped
