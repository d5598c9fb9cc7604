"""The job that measures every system on a batch of rows, splitting each text only once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sumkit.datasets.columns import row_ids, text_lists, texts
from sumkit.evaluation.inputs import Layout
from sumkit.jit import Floats
from sumkit.measures.baselines import lead_extracts, oracle_extracts
from sumkit.measures.batch import Batch, Column
from sumkit.measures.continuity import Continuity
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.rouge import Rouge
from sumkit.measures.scores import Columns

LEAD, ORACLE = "lead-3", "oracle"
# The built-in systems' summaries, then the measures and facts of `Scored`.
Measured = tuple[list[list[str]], list[Columns], Columns]


@dataclass(frozen=True)
class Scored:
    """One batch. `summaries` and `measures` have an item for each system."""

    ids: list[str]
    documents: list[str] | None
    references: list[list[str]]
    summaries: list[list[str]]
    measures: list[Columns]
    facts: Columns
    """What the rows are like whatever the system: reference_words, document_words, reference_coverage."""


@dataclass(frozen=True)
class Scoring:
    layout: Layout
    rouge: Rouge
    extractivity: Extractivity
    continuity: Continuity
    copying: bool
    built_in: tuple[str, ...]

    @property
    def signatures(self) -> list[str]:
        measures = (self.rouge, self.extractivity, self.continuity) if self.copying else (self.rouge,)
        return [measure.signature for measure in measures]

    def build(self) -> Callable[[pa.RecordBatch, int], Measured]:
        return self._score

    def with_texts(self, rows: pa.RecordBatch, start: int, measured: Measured) -> Scored:
        """The job's result leaves out the texts that the rows hold, so that it is small to send and keep."""
        (documents, references, summaries), (extracts, measures, facts) = self._texts(rows), measured
        ids = row_ids(rows, self.layout.id, start)
        return Scored(ids, documents, references, summaries + extracts, measures, facts)

    def _texts(self, rows: pa.RecordBatch) -> tuple[list[str] | None, list[list[str]], list[list[str]]]:
        documents = texts(rows, self.layout.document) if self.layout.document else None
        return documents, self._references(rows), [texts(rows, column) for column in self.layout.systems]

    def _score(self, rows: pa.RecordBatch, start: int) -> Measured:
        documents, references, summaries = self._texts(rows)
        if documents and self.built_in:
            summaries += self._extracts(Batch(documents, references, first_row=start))
        copied_from = [documents] if documents and self.copying else []
        batch = Batch(references, *summaries, *copied_from, first_row=start)
        answers, *systems = batch.columns
        if copied_from:
            sources = systems.pop()
            reference_coverage = self.extractivity.score(batch, sources, answers).columns["coverage"]
        text_words = np.diff(batch.words(self.extractivity.words, stem=False).offsets).astype(np.float64)

        def words(column: Column) -> Floats:
            return text_words[column[:-1]]

        facts = {"reference_words": words(answers)}
        no_reference = facts["reference_words"] == 0
        measures = [
            _without(self.rouge.score(batch, system, answers).columns, no_reference)
            | {"words": words(system)}
            for system in systems
        ]
        if copied_from:
            no_document = words(sources) == 0
            facts["document_words"] = words(sources)
            facts |= _without({"reference_coverage": reference_coverage}, no_document | no_reference)
            for system, own in zip(systems, measures, strict=True):
                own |= _without(self.extractivity.score(batch, sources, system).columns, no_document)
                runs = self.continuity.score(batch, sources, system, answers).columns
                own |= _without({"continuity": runs.pop("continuity")}, no_document)
                own |= _without(runs, no_document | no_reference)
        return summaries[len(self.layout.systems) :], measures, facts

    def _references(self, rows: pa.RecordBatch) -> list[list[str]]:
        if not self.layout.lists_are_references:
            return [[text] for text in texts(rows, self.layout.references[0])]
        columns = zip(*(text_lists(rows, column) for column in self.layout.references), strict=True)
        return [
            [text for cell in row for text in cell if any(map(str.isalnum, text))] or [""] for row in columns
        ]

    def _extracts(self, batch: Batch) -> list[list[str]]:
        documents, references = batch.columns
        make = {
            LEAD: lambda: lead_extracts(batch, documents, language=self.rouge.language),
            ORACLE: lambda: oracle_extracts(batch, documents, references, language=self.rouge.language),
        }
        return [[extract.text for extract in make[name]()] for name in self.built_in]


def _without(columns: Columns, undefined: np.ndarray) -> Columns:
    """A fault of the data is not the system's, so it makes a measure missing rather than 0."""
    return {name: np.where(undefined, np.nan, values) for name, values in columns.items()}
