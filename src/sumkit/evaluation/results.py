"""What an evaluation found: each row's measures, and the statistics that follow from them on first use."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.evaluation import comparison
from sumkit.evaluation.comparison import Difference, Estimate, Slice
from sumkit.evaluation.examples import Example
from sumkit.evaluation.scoring import ORACLE, Scoring
from sumkit.measures.scores import Columns, Scores


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    name: str
    """The dataset's."""
    ids: list[str]
    systems: dict[str, Scores]
    facts: Columns
    baseline: str
    examples: list[Example]
    signature: str
    seed: int
    skipped: list[str]
    scoring: Scoring
    inputs: list[Path]

    @property
    def mean(self) -> dict[str, dict[str, float | None]]:
        """For each system, the plain mean of each measure."""
        return {name: scores.mean for name, scores in self.systems.items()}

    @property
    def rivals(self) -> list[str]:
        """The systems but for the oracle, which reads the reference and so is a ceiling."""
        return [name for name in self.systems if name != ORACLE or name not in self.scoring.built_in]

    @cached_property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        """For each system, each measure's mean and 95% interval."""
        return comparison.estimate(self._columns, self.seed)

    @cached_property
    def differences(self) -> dict[str, dict[str, Difference]]:
        """For each system but the baseline, the paired test of each printed measure."""
        return comparison.compare(self._columns, self.baseline, self.seed)

    @cached_property
    def slices(self) -> dict[str, list[Slice]]:
        """Thirds by document_words and reference_coverage or, without documents, by reference_words."""
        facts = [fact for fact in self.facts if fact != "reference_words"] or ["reference_words"]
        return {fact: comparison.thirds(self._columns, self.facts[fact], self.seed) for fact in facts}

    @cached_property
    def rows(self) -> pa.Table:
        """One row for each system and example, with every measure."""
        ids, facts = pa.array(self.ids, pa.string()), Scores(self.facts, "").rows
        return pa.concat_tables(
            pa.table(
                [ids, pa.repeat(name, len(ids)), *scores.rows.columns, *facts.columns],
                ["id", "system", *scores.columns, *self.facts],
            )
            for name, scores in self.systems.items()
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows and the examples, ready for JSON."""
        systems = {
            name: {
                **_described(self.estimates[name]),
                "mean": scores.mean,
                "empty": scores.empty,
                "against_baseline": {
                    measure: _difference(found) for measure, found in self.differences.get(name, {}).items()
                },
            }
            for name, scores in self.systems.items()
        }
        return {
            "rows": len(self.ids),
            "baseline": self.baseline,
            "signature": self.signature,
            "systems": systems,
            "data": {"mean": Scores(self.facts, "").mean, "skipped": self.skipped},
            "slices": {fact: list(map(_slice, parts)) for fact, parts in self.slices.items()},
        }

    @property
    def _columns(self) -> dict[str, Columns]:
        return {name: scores.columns for name, scores in self.systems.items()}


def _number(value: float) -> float | None:
    return None if np.isnan(value) else value


def _described(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {
        "mean": {measure: _number(found.mean) for measure, found in estimates.items()},
        "interval": {
            measure: [_number(found.low), _number(found.high)] for measure, found in estimates.items()
        },
    }


def _difference(found: Difference) -> dict[str, Any]:
    mean, low, high, p, p_holm = map(_number, found)
    return {
        "difference": mean,
        "interval": [low, high],
        "p": p,
        "p_holm": p_holm,
        "significant": found.significant,
    }


def _slice(part: Slice) -> dict[str, Any]:
    systems = {name: _described(own) for name, own in part.estimates.items()}
    return {"low": part.low, "high": part.high, "rows": part.rows, "systems": systems}
