"""PureText's experiment, with the controls that it lacks: scorers × budgets × downstream models."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sumkit.evaluation.comparison import ALPHA
from sumkit.filtering.filter import Filter
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import Budget, parse_budget
from sumkit.jobs.journal import state_of
from sumkit.measures.catalogue import named
from sumkit.measures.scores import ScoreColumns
from sumkit.measures.significance import bootstrap_interval, holm, paired_test
from sumkit.models.options import Runtime
from sumkit.options import check_number
from sumkit.reports import charts
from sumkit.reports.tables import Cell, Rows, Table, number
from sumkit.studies.config import Section
from sumkit.studies.lab import SET_BY_STUDY, Lab, TrainingPlan
from sumkit.studies.report import Comparison, Study
from sumkit.summarizing.options import EXTRACTIVE
from sumkit.summarizing.summarizer import Summarizer
from sumkit.text.lexicon import lexicon

CONTROLS = ("lead", "head-tail", "random")
TRUNCATION, RANDOM_HALF = "truncation", "random-half"
_MEASURES = named("rouge1 rouge2 rougeL rougeLsum words")
_SUBSETS = {1: "all test documents", 2: "documents over the limit"}
_BERTSUM_SETTINGS = {"sentences", "device", "precision", "batch_size", "language", "threads"}


@dataclass(frozen=True)
class _ScorerPlan:
    source: str | TrainingPlan
    selector: str | None
    precision: str | None


@dataclass(frozen=True)
class _ModelPlan:
    source: str | TrainingPlan
    settings: dict[str, Any]
    budgets: list[Budget]
    test_rows: int | None
    validation_rows: int | None


class _Choice(NamedTuple):
    """How a cell chooses the model's input: the keywords of `Summarizer`, and their fingerprint."""

    settings: dict[str, Any]
    state: Any = None


class FilteringStudy:
    def __init__(self, config: Section) -> None:
        budgets = _budgets(config, ["100%", "80%", "20%"])
        self._scorers = {name: _scorer_plan(name, own) for name, own in config.tables("scorers").items()}
        self._models = {name: _model_plan(own, budgets) for name, own in config.tables("models").items()}

    def run(self, lab: Lab) -> Study:
        study = Study("Filtering study", facts={"recommended": {}, "over_best_control": {}})
        choices = {name: _Choice({"scorer": name}) for name in CONTROLS}
        choices |= {name: _open_scorer(name, plan, lab) for name, plan in self._scorers.items()}
        for name, plan in self._models.items():
            model = plan.source if isinstance(plan.source, str) else lab.train(name, plan.source)
            _Grid(name, model, plan, choices, lab, study).run()
        study.tables[:0] = [self._paper_table(number, study) for number in _SUBSETS]
        return study

    def _paper_table(self, table: int, study: Study) -> Table:
        found = {name: study.comparisons.get(f"{name}, {_SUBSETS[table]}") for name in self._models}
        names = dict.fromkeys(name for own in found.values() if own for name in own.systems)

        def cell(comparison: Comparison | None, name: str) -> Cell:
            if comparison is None or name not in comparison.systems:
                return Cell("–")
            means = (comparison.estimates[name][kind].mean for kind in ("rouge1", "rouge2", "rougeLsum"))
            return Cell(" / ".join(number(mean, share=True) for mean in means))

        rows: Rows = [[name, *(cell(own, name) for own in found.values())] for name in names]
        note = (
            "ROUGE-1 / ROUGE-2 / ROUGE-Lsum. The paper's PureText at x% filtration is a budget of 100 − x%."
        )
        return Table(f"The paper's Table {table}: {_SUBSETS[table]}", ["Input", *found], rows, note)


class _Grid:
    """Every cell of one downstream model."""

    def __init__(
        self, name: str, model: Any, plan: _ModelPlan, choices: dict[str, _Choice], lab: Lab, study: Study
    ) -> None:
        self._name, self._model, self._plan, self._choices = name, model, plan, choices
        self._lab, self._study = lab, study
        self._writer = Summarizer(model, scorer="lead", raw=True, **plan.settings)
        self._scorers = [own for own in choices if own not in CONTROLS]
        self._tokens = {budget: self._tokens_of(budget) for budget in plan.budgets}

    def run(self) -> None:
        study, test = self._study, self._lab.corpus.test.read(self._plan.test_rows)
        systems = {}
        for label, choice, tokens in self._cells():
            summaries, systems[label] = self._measure(label, choice, tokens, *test)
            study.summaries[f"{self._name}, {label}"] = summaries
        study.signatures[self._name] = self._writer.signature
        is_over = np.array([own.text != own.document for own in self._writer.read_many(test[0])])
        for subset, rows in zip(_SUBSETS.values(), (np.ones_like(is_over), is_over), strict=True):
            if rows.any():
                chosen = {
                    name: {key: own[rows] for key, own in columns.items()}
                    for name, columns in systems.items()
                }
                self._report(f"{self._name}, {subset}", Comparison(chosen))
        if len(self._tokens) > 1:
            self._recommend()

    def _tokens_of(self, budget: Budget) -> int:
        limit, room = parse_budget(budget), self._writer.room
        return min(limit if isinstance(limit, int) else max(round(limit * room), 1), room)

    def _label(self, scorer: str, budget: Budget) -> str:
        is_truncation = scorer == "lead" and self._tokens[budget] == self._writer.room
        return TRUNCATION if is_truncation else f"{scorer} {budget}"

    def _cells(self) -> Iterator[tuple[str, _Choice, int]]:
        yield TRUNCATION, self._choices["lead"], self._writer.room
        yield RANDOM_HALF, _Choice({"scorer": RANDOM_HALF}), self._writer.room
        for budget, tokens in self._tokens.items():
            for scorer, choice in self._choices.items():
                if (label := self._label(scorer, budget)) != TRUNCATION:
                    yield label, choice, tokens

    def _measure(
        self, label: str, choice: _Choice, tokens: int, documents: list[str], references: list[str]
    ) -> tuple[list[str], ScoreColumns]:
        reader = Summarizer(self._model, budget=tokens, raw=True, **self._plan.settings, **choice.settings)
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
                number(own["gain"], share=True, signed=True),
                f"over {own['control']}",
                starred=own["p_holm"] <= ALPHA,
            )
            for label, own in gains.items()
        }
        self._study.comparisons[title] = comparison
        self._study.tables.append(
            comparison.table(title, _MEASURES, {"ROUGE-1 over the best control": cells})
        )
        budgets = sorted(self._tokens, key=self._tokens.__getitem__)
        series = {
            scorer: [100 * comparison.estimates[self._label(scorer, own)]["rouge1"].mean for own in budgets]
            for scorer in self._choices
        }
        tokens = [self._tokens[own] for own in budgets]
        self._study.charts.append(
            charts.lines(
                title, tokens, series, x_label="budget in tokens", y_label="ROUGE-1", from_zero=False
            )
        )

    def _over_best_control(self, comparison: Comparison) -> dict[str, dict[str, Any]]:
        """Each scorer against whichever control did best at the same budget."""
        rouge = {name: own["rouge1"] for name, own in comparison.systems.items()}
        gains: dict[str, dict[str, Any]] = {}
        for budget in self._tokens:
            control = max(CONTROLS, key=lambda own: rouge[self._label(own, budget)].mean())
            for label in (self._label(scorer, budget) for scorer in self._scorers):
                ours, theirs = rouge[label], rouge[self._label(control, budget)]
                gain, *ends = (
                    None if np.isnan(own) else float(own) for own in bootstrap_interval(ours - theirs)
                )
                gains[label] = {
                    "control": control,
                    "gain": gain,
                    "interval": ends,
                    "p": float(paired_test(ours, theirs)),
                }
        corrected = holm([own["p"] for own in gains.values()]).tolist()
        return {label: own | {"p_holm": p} for (label, own), p in zip(gains.items(), corrected, strict=True)}

    def _recommend(self) -> None:
        validation, recommended = self._lab.corpus.validation.read(self._plan.validation_rows), {}
        for scorer in self._scorers:
            means = {}
            for budget, tokens in self._tokens.items():
                label = f"{self._label(scorer, budget)}, validation"
                means[tokens] = self._measure(label, self._choices[scorer], tokens, *validation)[1][
                    "rouge1"
                ].mean()
            best = max(means, key=means.__getitem__)
            recommended[scorer] = {"budget": best, "validation_rouge1": means}
            self._study.findings.append(
                f"For {self._name} behind {scorer}, use --budget {best}: it had the best ROUGE-1 "
                f"({100 * means[best]:.2f}) on {len(validation[0]):,} validation documents."
            )
        self._study.facts["recommended"][self._name] = recommended


def _budgets(section: Section, default: list[Budget]) -> list[Budget]:
    budgets = section.items("budgets", int, str, default=default)
    with section.blamed():
        return list({parse_budget(budget): budget for budget in budgets}.values())


def _source(section: Section, key: str, methods: tuple[str, ...]) -> str | TrainingPlan:
    """What stands under `key`, or else how to train it."""
    if (key in section) == ("train" in section):
        raise section.error(f"Give either {key} = NAME_OR_FOLDER, or a table train.")
    if key in section:
        return section.located(section.take(key, str))
    training = section.table("train")
    if (method := training.take("method", str)) not in methods:
        raise training.error(f"method is {method!r}. Choose {' or '.join(methods)}.")
    return TrainingPlan.checked(training, method, training.rest(*SET_BY_STUDY))


def _scorer_plan(name: str, section: Section) -> _ScorerPlan:
    if name in CONTROLS:
        raise section.error(f"{name} is a control, which every study has. Give this scorer another name.")
    source = _source(section, "scorer", ("puretext", "coverage"))
    plan = _ScorerPlan(source, *(section.take(key, str, default=None) for key in ("selector", "precision")))
    section.finish()
    if plan.precision not in (None, "float32", "bfloat16", "float16"):
        raise section.error(f"precision is {plan.precision!r}. Choose float32, bfloat16 or float16.")
    with section.blamed():
        Filter(source if isinstance(source, str) else "lead", selector=plan.selector)
    return plan


def _model_plan(section: Section, usual_budgets: list[Budget]) -> _ModelPlan:
    source, budgets = _source(section, "model", ("bertsum", "summarizer")), _budgets(section, usual_budgets)
    rows = section.count("test_rows"), section.count("validation_rows")
    settings = section.rest("scorer", "selector", "filtration", "budget", "raw")
    if source == EXTRACTIVE:
        raise section.error(
            "The model 'extractive' has no window to fill. Compare it with `sumkit evaluate`."
        )
    if isinstance(source, str) or source.method == "summarizer":
        with section.blamed():
            Summarizer(
                source if isinstance(source, str) else source.settings.get("model", "facebook/bart-base"),
                **settings,
            )
    elif unknown := sorted(settings.keys() - _BERTSUM_SETTINGS):
        raise section.error(
            f"{unknown[0]} is not a setting of BERTSUM. Choose from {', '.join(sorted(_BERTSUM_SETTINGS))}."
        )
    else:
        with section.blamed():
            check_number("sentences", settings.get("sentences"), at_least=1)
            Runtime(**{name: settings.get(name) for name in ("device", "precision", "batch_size", "threads")})
            lexicon(settings.get("language"))
    return _ModelPlan(source, settings, budgets, *rows)


def _open_scorer(name: str, plan: _ScorerPlan, lab: Lab) -> _Choice:
    """Opened once, so that a classifier scores each sentence once for all cells."""
    source = plan.source if isinstance(plan.source, str) else lab.train(name, plan.source)
    scorer = open_scorer(source, precision=plan.precision)
    return _Choice({"scorer": scorer, "selector": plan.selector}, [state_of(source), plan.precision])
