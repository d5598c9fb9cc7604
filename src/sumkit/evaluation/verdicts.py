"""Which system is best, and whether its lead could be chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sumkit.evaluation.comparison import ALPHA, Scoreboard, p_text, resamples_for
from sumkit.measures.measure import Metric
from sumkit.measures.significance import holm, paired_test


class Verdict(NamedTuple):
    best: str
    runner_up: str
    difference: float
    p: float
    p_holm: float
    significant: bool
    not_beaten: list[str]
    """Every system that `best` does not clearly beat. A noisy third may be one where the runner-up is not."""


def find_verdicts(results: Scoreboard) -> dict[str, Verdict]:
    """For each measure that ranks systems, its best against each other. Holm's family is those measures."""
    rankings = {}
    for metric in results.metrics:
        means = {name: results.estimates[name][metric.column].mean for name in results.rivals}
        ranked = sorted((name for name in means if not np.isnan(means[name])), key=lambda name: -means[name])
        if metric.higher_is_better and len(ranked) > 1:
            rankings[metric.column] = ranked
    p, leads = np.full((len(rankings), len(results.rivals)), np.nan), []  # measures × places behind the best
    resamples = resamples_for(results.systems, results.metrics)
    for row, (column, ranked) in enumerate(rankings.items()):
        best, *others = (results.systems[name].columns[column] for name in ranked)
        gaps = best[:, None] - np.column_stack(others)
        p[row, : len(others)] = paired_test(gaps, np.zeros_like(gaps), seed=results.seed, resamples=resamples)
        leads.append(results.estimates[ranked[0]][column].mean - results.estimates[ranked[1]][column].mean)
    corrected = np.column_stack([holm(place) for place in p.T])
    verdicts = {}
    for (column, (first, *rest)), lead, raw, holms in zip(rankings.items(), leads, p, corrected, strict=True):
        for place, name in enumerate(rest):  # A pair that the tables test too must not read otherwise here.
            if results.baseline in (first, name):
                tested = results.differences[first if name == results.baseline else name][column]
                raw[place], holms[place] = tested.p, tested.p_holm
        close = [name for name, value in zip(rest, holms, strict=False) if not value <= ALPHA]
        verdicts[column] = Verdict(
            first, rest[0], lead, float(raw[0]), float(holms[0]), rest[0] not in close, close
        )
    return verdicts


def in_words(verdicts: dict[str, Verdict], metrics: Sequence[Metric]) -> list[str]:
    """A sentence for each set of measures that agree."""
    grouped: dict[str, list[str]] = {}
    for metric in metrics:
        if verdict := verdicts.get(metric.column):
            best, runner_up = _literal(verdict.best), _literal(verdict.runner_up)
            p = p_text(verdict.p, verdict.p_holm) or "untested"
            figures = f" ({metric.format(verdict.difference, signed=True)}, {p})"
            if metric.format(verdict.difference) == metric.format(0):
                sentence, figures = f"{best} and {runner_up} tie for best on {{}}.", ""
            elif not verdict.significant:
                sentence = (
                    f"{best} is best on {{}}, but its lead over the runner-up, {runner_up}, could be chance."
                )
            else:
                sentence = f"{best} is best on {{}}, and really beats the runner-up, {runner_up}."
                if verdict.not_beaten:
                    sentence += f" Its lead over {_literal(_joined(verdict.not_beaten))} could be chance."
            grouped.setdefault(sentence, []).append(metric.label + figures)
    return [sentence.format(_joined(parts)) for sentence, parts in grouped.items()]


def _literal(name: str) -> str:
    return name.replace("{", "{{").replace("}", "}}")


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
