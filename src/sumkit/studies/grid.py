"""The cells of one model in a filtering study, and what they show."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sumkit.evaluation.comparison import ALPHA
from sumkit.filtering.options import Budget, parse_budget
from sumkit.measures.catalogue import named
from sumkit.measures.scores import ScoreColumns
from sumkit.measures.significance import bootstrap_interval, holm, paired_test
from sumkit.reports import charts
from sumkit.reports.tables import Cell, number
from sumkit.studies.lab import Lab
from sumkit.studies.report import Comparison, Study
from sumkit.summarizing.summarizer import Summarizer

CONTROLS = ("lead", "head-tail", "random")
TRUNCATION, RANDOM_HALF = "truncation", "random-half"
_MEASURES = named("rouge1 rouge2 rougeL rougeLsum words")
SUBSETS = {1: "all test documents", 2: "documents over the limit"}


class Choice(NamedTuple):
    """How a cell chooses the model's input: the keywords of `Summarizer`, and their fingerprint."""

    settings: dict[str, Any]
    state: Any = None


class Grid:
    def __init__(
        self,
        name: str,
        model: Any,
        settings: dict[str, Any],
        budgets: list[Any],
        choices: dict[str, Choice],
        lab: Lab,
        study: Study,
    ) -> None:
        self._name, self._choices, self._lab, self._study = name, choices, lab, study
        self._summarizer = partial(Summarizer, model, raw=True, **settings)
        self._writer = self._summarizer(scorer="lead")
        self._scorers = [scorer for scorer in choices if scorer not in CONTROLS]
        self._tokens = {budget: self._tokens_of(budget) for budget in budgets}

    def test(self, test_rows: int | None) -> None:
        study, test = self._study, self._lab.corpus.test.read(test_rows)
        systems = {}
        for label, choice, tokens in self._cells():
            summaries, systems[label] = self._measure(label, choice, tokens, *test)
            study.summaries[f"{self._name}, {label}"] = summaries
        study.signatures[self._name] = self._writer.signature
        is_over = np.array([kept.text != kept.document for kept in self._writer.read_many(test[0])])
        for subset, rows in zip(SUBSETS.values(), (np.ones_like(is_over), is_over), strict=True):
            if rows.any():
                chosen = {
                    name: {key: values[rows] for key, values in columns.items()}
                    for name, columns in systems.items()
                }
                self._report(f"{self._name}, {subset}", Comparison(chosen))

    def _tokens_of(self, budget: Budget) -> int:
        limit, room = parse_budget(budget), self._writer.room
        return min(limit if isinstance(limit, int) else max(round(limit * room), 1), room)

    def _label(self, scorer: str, budget: Budget) -> str:
        is_truncation = scorer == "lead" and self._tokens[budget] == self._writer.room
        return TRUNCATION if is_truncation else f"{scorer} {budget}"

    def _cells(self) -> Iterator[tuple[str, Choice, int]]:
        yield TRUNCATION, self._choices["lead"], self._writer.room
        yield RANDOM_HALF, Choice({"scorer": RANDOM_HALF}), self._writer.room
        for budget, tokens in self._tokens.items():
            for scorer, choice in self._choices.items():
                if (label := self._label(scorer, budget)) != TRUNCATION:
                    yield label, choice, tokens

    def _measure(
        self, label: str, choice: Choice, tokens: int, documents: list[str], references: list[str]
    ) -> tuple[list[str], ScoreColumns]:
        reader = self._summarizer(budget=tokens, **choice.settings)
        summaries = self._lab.summarize(
            f"{self._name}, {label}", documents, reader, self._writer, choice.state
        )
        columns, self._study.signatures["measures"] = self._lab.score(
            documents, references, summaries, copying=False
        )
        return summaries, columns

    def _report(self, title: str, comparison: Comparison) -> None:
        gains = self._study.facts["over_best_control"][title] = self._over_best_control(comparison)
        cells = {
            label: Cell(
                number(gain["gain"], share=True, signed=True),
                f"over {gain['control']}",
                starred=gain["p_holm"] <= ALPHA,
            )
            for label, gain in gains.items()
        }
        self._study.comparisons[title] = comparison
        self._study.tables.append(
            comparison.table(title, _MEASURES, {"ROUGE-1 over the best control": cells})
        )
        budgets = sorted(self._tokens, key=self._tokens.__getitem__)
        series = {
            scorer: [
                100 * comparison.estimates[self._label(scorer, budget)]["rouge1"].mean for budget in budgets
            ]
            for scorer in self._choices
        }
        tokens = [self._tokens[budget] for budget in budgets]
        self._study.charts.append(
            charts.lines(
                title, tokens, series, x_label="budget in tokens", y_label="ROUGE-1", from_zero=False
            )
        )

    def _over_best_control(self, comparison: Comparison) -> dict[str, dict[str, Any]]:
        """Each scorer against whichever control did best at the same budget."""
        rouge = {name: columns["rouge1"] for name, columns in comparison.systems.items()}
        gains: dict[str, dict[str, Any]] = {}
        for budget in self._tokens:
            control = max(CONTROLS, key=lambda name: rouge[self._label(name, budget)].mean())
            for label in (self._label(scorer, budget) for scorer in self._scorers):
                ours, theirs = rouge[label], rouge[self._label(control, budget)]
                gain, *ends = (
                    None if np.isnan(value) else float(value)
                    for value in bootstrap_interval(ours - theirs, expanded=False)
                )
                gains[label] = {
                    "control": control,
                    "gain": gain,
                    "interval": ends,
                    "p": float(paired_test(ours, theirs)),
                }
        corrected = holm([gain["p"] for gain in gains.values()]).tolist()
        return {
            label: gain | {"p_holm": p} for (label, gain), p in zip(gains.items(), corrected, strict=True)
        }

    def recommend(self, validation_rows: int | None) -> None:
        if len(self._tokens) == 1:
            return
        validation, recommended = self._lab.corpus.validation.read(validation_rows), {}
        for scorer in self._scorers:
            means = {}
            for budget, tokens in self._tokens.items():
                label = f"{self._label(scorer, budget)}, validation"
                _, columns = self._measure(label, self._choices[scorer], tokens, *validation)
                means[tokens] = columns["rouge1"].mean()
            best = max(means, key=means.__getitem__)
            recommended[scorer] = {"budget": best, "validation_rouge1": means}
            self._study.findings.append(
                f"For {self._name} behind {scorer}, use --budget {best}: it had the best ROUGE-1 "
                f"({100 * means[best]:.2f}) on {len(validation[0]):,} validation documents."
            )
        self._study.facts["recommended"][self._name] = recommended
