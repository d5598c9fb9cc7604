"""The job that measures every system on a batch of rows, splitting each text only once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sumkit.datasets.columns import row_ids
from sumkit.evaluation.given_scores import read_scores
from sumkit.evaluation.inputs import Layout
from sumkit.measures.baselines import lead_extracts, oracle_extracts
from sumkit.measures.batch import Batch
from sumkit.measures.continuity import Continuity
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.length import Length
from sumkit.measures.measure import MeasureJob, SystemScorer
from sumkit.measures.scores import ScoreColumns

LEAD, ORACLE = "lead-3", "oracle"
# The built-in systems' summaries, then the measures and facts of `Scored`.
Measured = tuple[list[list[str]], list[ScoreColumns], ScoreColumns]


class CopyMeasures(NamedTuple):
    extractivity: Extractivity
    continuity: Continuity


class Scored(NamedTuple):
    """One batch. `summaries` and `measures` have an item for each system."""

    ids: list[str]
    documents: list[str] | None
    references: list[list[str]]
    summaries: list[list[str]]
    measures: list[ScoreColumns]
    facts: ScoreColumns


@dataclass(frozen=True)
class ScoringJob(MeasureJob):
    layout: Layout
    length: Length
    copying: CopyMeasures | None
    built_in: tuple[str, ...]
    language: str | None

    def build(self) -> Callable[[pa.RecordBatch, int], Measured]:
        return partial(self._score, self.build_scorer())

    def with_texts(self, rows: pa.RecordBatch, start: int, measured: Measured) -> Scored:
        """The job's result leaves out the texts that the rows hold, so that it is small to send and keep."""
        (documents, references, summaries), (extracts, measures, facts) = self.layout.texts(rows), measured
        ids = row_ids(rows, self.layout.id, start)
        return Scored(ids, documents, references, summaries + extracts, measures, facts)

    def _score(self, score: SystemScorer, rows: pa.RecordBatch, start: int) -> Measured:
        documents, references, summaries = self.layout.texts(rows)
        extracts = (
            self._extracts(Batch(documents, references, first_row=start))
            if documents and self.built_in
            else []
        )
        texts: dict[str, Any] = {"references": references} if self.layout.references else {}
        if any("documents" in measure.inputs for measure in self.measures):
            texts["documents"] = documents
        batch = Batch(*texts.values(), *summaries, *extracts, first_row=start)
        shared = dict(zip(texts, batch.columns, strict=False))
        if self.copying:
            batch.tokens(self.copying.extractivity.words)  # Words are then taken from the tokens.
        lengths = {name: self.length.count(batch, column) for name, column in shared.items()}
        facts = {f"{name[:-1]}_words": words for name, words in lengths.items()}
        # A fault of the data is not the system's, so it makes a measure missing rather than 0.
        empty = {name: words == 0 for name, words in lengths.items()}
        if self.copying and self.layout.references:
            copied = self.copying.extractivity.score(batch, shared["documents"], shared["references"])
            facts["reference_coverage"] = np.where(sum(empty.values()), np.nan, copied.columns["coverage"])
        systems: list[dict[str, Any]] = [
            shared | {"summaries": column} for column in batch.columns[len(texts) :]
        ]
        for name, columns in self.layout.scores.items():
            for system, column in zip_longest(systems, columns):
                system[f"scores:{name}"] = read_scores(rows, column, start)
        return extracts, score(batch, systems, empty), facts

    def _extracts(self, batch: Batch) -> list[list[str]]:
        documents, references = batch.columns
        make = {
            LEAD: lambda: lead_extracts(batch, documents, language=self.language),
            ORACLE: lambda: oracle_extracts(batch, documents, references, language=self.language),
        }
        return [[extract.text for extract in make[name]()] for name in self.built_in]
