"""A new filter beside the built-in one, the baselines and the oracle, on held-out pairs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from sumkit.filtering.choosing import Chooser
from sumkit.filtering.coverage.model import built_in_model
from sumkit.filtering.reading import parse_document
from sumkit.filtering.retention import Oracle, retention
from sumkit.filtering.scorers import Lead, Random, Scorer
from sumkit.measures.significance import bootstrap_interval
from sumkit.parallel import map_in_order
from sumkit.text.tokens import TokenCounter

SCORERS = ("new", "built-in", "lead", "random", "oracle")
_USUAL_BUDGETS = (1024, 512, 256, 128, 64, 32)
_FEWEST_DOCUMENTS = 5


class Pair(NamedTuple):
    document: str
    summary: str


@dataclass(frozen=True)
class Source:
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
    sources: list[Source]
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


def try_filter(
    new: Scorer,
    pairs: Sequence[Pair],
    budgets: Sequence[int],
    counter: TokenCounter,
    language: str | None,
    seed: int,
    workers: int | None,
) -> list[Trial]:
    def keep(pair: Pair, budget: int) -> list[str]:
        document = parse_document(pair.document, language)
        scorers = (new, built_in_model(), Lead(), Random(seed), Oracle(pair.summary))
        return [Chooser(scorer, counter).choose(document, budget).packed.text for scorer in scorers]

    trials: list[Trial] = []
    for budget in sorted(set(budgets), reverse=True) or _USUAL_BUDGETS:
        long = [pair for pair in pairs if counter.count_within(pair.document, 2 * budget) is None]
        if len(long) < _FEWEST_DOCUMENTS or (
            not budgets and (len(trials) == 3 or len(long) < len(pairs) / 10)
        ):
            continue
        kept = zip(*map_in_order(partial(keep, budget=budget), long, workers), strict=True)
        scores = [retention(kept=texts, references=[pair.summary for pair in long]) for texts in kept]
        means = {name: float(values.mean()) for name, values in zip(SCORERS, scores, strict=True)}
        gain = map(float, bootstrap_interval(scores[0] - scores[1], seed=seed))
        trials.insert(0, Trial(budget, len(long), means, *gain))
    return trials
