"""A new filter beside the built-in one, the baselines and the oracle, on held-out pairs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sumkit.filtering.choosing import Chooser
from sumkit.filtering.coverage.model import built_in_model
from sumkit.filtering.reading import parse_document
from sumkit.filtering.retention import Oracle, retention
from sumkit.filtering.scorers import Lead, Random, Scorer
from sumkit.measures.significance import bootstrap_interval
from sumkit.parallel import map_in_order
from sumkit.reports.tables import Cell, Rows, Table, number, to_terminal
from sumkit.text.tokens import TokenCounter
from sumkit.training.options import CoverageOptions
from sumkit.training.pairs import Pair

SCORERS = ("new", "built-in", "lead", "random", "oracle")
_USUAL_BUDGETS = (1024, 512, 256, 128, 64, 32)
_MAX_USUAL_TRIALS = 3
# A budget is tried on this many long documents or more and, unless asked for, on this share of them all.
_MIN_DOCUMENTS, _MIN_SHARE = 5, 0.1
VERDICTS = {
    "better": "The new filter is better than the built-in one on these documents.",
    "unclear": "The new filter is no better than the built-in one, as far as this many pairs can tell: "
    "its lead is within the noise. More pairs may settle it.",
    "no better": "The new filter is no better than what sumkit has without training. "
    "Use the best of built-in, lead and random above, or train on more pairs.",
    "untested": "The filter was not compared with others: that takes five held-out documents "
    "of over twice the budget.",
}


@dataclass(frozen=True)
class TrainingSet:
    name: str
    rows: int
    trained: int
    held_out: int


@dataclass(frozen=True)
class Trial:
    """Retention at one budget, on the held-out documents that are over twice as long."""

    budget: int
    documents: int
    retention: dict[str, float]
    gain: float  # of the new filter over the built-in one, and its 95% interval
    gain_low: float
    gain_high: float


@dataclass(frozen=True)
class FilterTraining:
    folder: Path
    sources: list[TrainingSet]
    trials: list[Trial]
    tokenizer: str | None
    seed: int

    @property
    def verdict(self) -> Literal["better", "unclear", "no better", "untested"]:
        """ "better" takes a gain on average and a clear one at some budget, against lead and random too."""
        if not self.trials:
            return "untested"
        means = {name: np.mean([trial.retention[name] for trial in self.trials]) for name in SCORERS}
        if means["new"] <= max(means["built-in"], means["lead"], means["random"]):
            return "no better"
        return "better" if any(trial.gain_low > 0 for trial in self.trials) else "unclear"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"folder": str(self.folder), "verdict": self.verdict}

    def table(self) -> Table:
        rows: Rows = [
            [
                f"{trial.budget:,}",
                Cell(f"{trial.documents:,}"),
                *(Cell(number(trial.retention[name], 1, share=True)) for name in SCORERS),
                Cell(_points(trial.gain), f"{_points(trial.gain_low)} to {_points(trial.gain_high)}"),
            ]
            for trial in self.trials
        ]
        note = (
            "Retention is the share (×100) of the summary's bigrams that the kept text holds, on held-out "
            f"documents of over twice the budget, in {self.tokenizer} tokens. "
            "The oracle has seen the summary."
        )
        return Table("Retention", ["budget", "documents", *SCORERS, "new − built-in"], rows, note)

    def to_text(self, *, color: bool = False) -> str:
        table = to_terminal(self.table(), color=color) + "\n" if self.trials else ""
        saved = f"It is saved in {self.folder}. Use it with --scorer {self.folder}"
        return f"{table}{VERDICTS[self.verdict]}\n{saved}"


def _points(share: float) -> str:
    return number(share, 1, share=True, signed=True)


def try_filter(
    new: Scorer, pairs: Sequence[Pair], counter: TokenCounter, options: CoverageOptions
) -> list[Trial]:
    budgets, seed = options.budgets, options.seed

    def keep(pair: Pair, budget: int) -> list[str]:
        document = parse_document(pair.document, options.language)
        scorers = (new, built_in_model(), Lead(), Random(seed), Oracle(pair.summary))
        return [Chooser(scorer, counter).choose(document, budget).packed.text for scorer in scorers]

    trials: list[Trial] = []
    for budget in sorted(set(budgets), reverse=True) or _USUAL_BUDGETS:
        long = [pair for pair in pairs if counter.count_within(pair.document, 2 * budget) is None]
        is_useful = len(trials) < _MAX_USUAL_TRIALS and len(long) / max(len(pairs), 1) >= _MIN_SHARE
        if len(long) < _MIN_DOCUMENTS or not (budgets or is_useful):
            continue
        kept = zip(*map_in_order(partial(keep, budget=budget), long, options.workers), strict=True)
        scores = [retention(kept=texts, references=[pair.summary for pair in long]) for texts in kept]
        means = {name: float(values.mean()) for name, values in zip(SCORERS, scores, strict=True)}
        gain = map(float, bootstrap_interval(scores[0] - scores[1], seed=seed))
        trials.insert(0, Trial(budget, len(long), means, *gain))
    return trials
