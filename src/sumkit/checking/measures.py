"""The checker as two measures, for `evaluate`, `audit`, `clean` and `split`."""

from dataclasses import dataclass

import numpy as np

from sumkit.checking.checker import Checker
from sumkit.checking.options import CheckerOptions, SupportOptions
from sumkit.checking.scores import support_columns
from sumkit.checking.screening import missing_in_batch
from sumkit.measures.batch import Batch, Column
from sumkit.measures.measure import BatchScorer, Measure, Metric
from sumkit.measures.scores import ScoreColumns

FAITHFULNESS = "Faithfulness"


@dataclass(frozen=True)
class MissingFacts(Measure):
    language: str | None = None

    metrics = tuple(
        Metric(
            column, label, f"How many {what} a summary has that its document lacks.", False, 2, FAITHFULNESS
        )
        for column, label, what in (
            ("missing_names", "Missing names", "names, months, days and addresses"),
            ("missing_numbers", "Missing numbers", "numbers"),
        )
    )

    def build(self) -> BatchScorer:
        def score(batch: Batch, systems: list[list[Column]]) -> list[ScoreColumns]:
            documents, summaries = systems[0][0], [columns[1] for columns in systems]
            counts = np.zeros((len(systems), 2, len(documents) - 1))
            for row, system, missing in missing_in_batch(batch, documents, summaries, self.language):
                for item in missing:
                    counts[system, int(item.is_number), row] += 1
            return [{"missing_names": names, "missing_numbers": numbers} for names, numbers in counts]

        return score


@dataclass(frozen=True)
class Support(Measure):
    settings: CheckerOptions
    made_with: str  # The checker's signature, which changes when its model does.

    metrics = (
        Metric(
            "support",
            "Support",
            "How well the document supports the summary.",
            table=FAITHFULNESS,
            higher_is_better=True,
        ),
        Metric(
            "unsupported",
            "Unsupported",
            "The share of a summary's sentences that are unsupported.",
            table=FAITHFULNESS,
        ),
    )

    @classmethod
    def asked_for(cls, options: SupportOptions) -> tuple[Support, ...]:
        """The measure, if the options turn it on."""
        settings = options.checker
        return (cls(settings, Checker(**settings.values()).signature),) if settings else ()

    @property
    def signature(self) -> str:
        return self.made_with

    @property
    def can_use_gpu(self) -> bool:  # type: ignore[override]
        return self.settings.can_use_gpu

    def build(self) -> BatchScorer:
        checker = Checker(**self.settings.values())

        def score(batch: Batch, systems: list[list[Column]]) -> list[ScoreColumns]:
            documents, summaries = (
                [batch.strings[text] for columns in systems for text in columns[side][:-1]] for side in (0, 1)
            )
            found, rows = checker.check_many(documents, summaries), len(documents) // len(systems)
            return [support_columns(found[start : start + rows]) for start in range(0, len(found), rows)]

        return score
