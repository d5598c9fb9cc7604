"""PureText's experiment, with the controls that it lacks: scorers × budgets × downstream models."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import parse_budget
from sumkit.jobs.journal import state_of
from sumkit.reports.tables import Cell, Rows, Table, number
from sumkit.studies.config import (
    Count,
    Located,
    Section,
    Settings,
    Several,
    blamed,
    check_keys,
    check_keywords,
)
from sumkit.studies.corpus import DataSection
from sumkit.studies.grid import CONTROLS, SUBSETS, Choice, Grid
from sumkit.studies.lab import Lab, TrainingPlan
from sumkit.studies.report import Comparison, Study
from sumkit.summarizing.options import EXTRACTIVE, SummarizerOptions
from sumkit.summarizing.summarizer import Summarizer
from sumkit.training.options import SummarizerSettings

_BERTSUM_SETTINGS = ("sentences", "device", "precision", "batch_size", "language", "threads")
# Two spellings of one budget count once.
_Budgets = Annotated[
    Several[int | str], AfterValidator(lambda given: list({parse_budget(x): x for x in given}.values()))
]


class _Trainable(Section):
    train: Settings | None = None

    def plan(self) -> TrainingPlan:
        settings = dict(self.train or {})
        return TrainingPlan(settings.pop("method", ""), settings)

    def check_source(self, table: str, key: str, methods: tuple[str, ...]) -> None:
        if (getattr(self, key) is None) == (self.train is None):
            raise InputError(f"[{table}]: Give either {key} = NAME_OR_FOLDER, or a table train.")
        if self.train is not None:
            with blamed(f"[{table}.train]"):
                if self.plan().method not in methods:
                    raise InputError(f"method is {self.plan().method!r}. Choose {' or '.join(methods)}.")
                self.plan().check()


class _ScorerSection(_Trainable):
    scorer: Located | None = None
    selector: str | None = None
    precision: Literal["float32", "bfloat16", "float16"] | None = None

    def check(self, name: str) -> None:
        self.check_source(f"scorers.{name}", "scorer", ("puretext", "coverage"))
        with blamed(f"[scorers.{name}]"):
            if name in CONTROLS:
                raise InputError(
                    f"{name} is a control, which every study has. Give this scorer another name."
                )
            Filter("lead" if self.scorer is None else self.scorer, selector=self.selector)

    def open(self, name: str, lab: Lab) -> Choice:
        """Opened once, so that a classifier scores each sentence once for all cells."""
        source = self.scorer or lab.train(name, self.plan())
        scorer = open_scorer(source, precision=self.precision)
        return Choice({"scorer": scorer, "selector": self.selector}, [state_of(source), self.precision])


class _ModelSection(_Trainable, extra="allow"):
    """Its other keys are options of `Summarizer`."""

    model: Located | None = None
    budgets: _Budgets = []
    test_rows: Count | None = None
    validation_rows: Count | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_extra or {}

    def check(self, name: str) -> None:
        self.check_source(f"models.{name}", "model", ("bertsum", "summarizer"))
        with blamed(f"[models.{name}]"):
            check_keywords(
                self.settings, SummarizerOptions, ("scorer", "selector", "filtration", "budget", "raw")
            )
            if self.model == EXTRACTIVE:
                raise InputError(
                    "The model 'extractive' has no window to fill. Compare it with sumkit evaluate."
                )
            if self.plan().method == "bertsum":
                check_keys(self.settings, _BERTSUM_SETTINGS)
                SummarizerOptions(**self.settings)
            else:  # What suits the base model suits the one that is trained from it.
                Summarizer(
                    self.model or self.plan().settings.get("model", SummarizerSettings.model), **self.settings
                )


class FilteringStudy(Section):
    data: DataSection
    budgets: _Budgets = ["100%", "80%", "20%"]
    scorers: dict[str, _ScorerSection] = Field(min_length=1)
    models: dict[str, _ModelSection] = Field(min_length=1)

    def check(self) -> None:
        for name, scorer in self.scorers.items():
            scorer.check(name)
        for name, model in self.models.items():
            model.check(name)

    def run(self, lab: Lab) -> Study:
        study = Study("Filtering study", facts={"recommended": {}, "over_best_control": {}})
        choices = {name: Choice({"scorer": name}) for name in CONTROLS}
        choices |= {name: section.open(name, lab) for name, section in self.scorers.items()}
        for name, section in self.models.items():
            model = section.model or lab.train(name, section.plan())
            grid = Grid(name, model, section.settings, section.budgets or self.budgets, choices, lab, study)
            grid.test(section.test_rows)
            grid.recommend(section.validation_rows)
        study.tables[:0] = [self._paper_table(number, study) for number in SUBSETS]
        return study

    def _paper_table(self, table: int, study: Study) -> Table:
        found = {name: study.comparisons.get(f"{name}, {SUBSETS[table]}") for name in self.models}
        names = dict.fromkeys(name for subset in found.values() if subset for name in subset.systems)

        def cell(comparison: Comparison | None, name: str) -> Cell:
            if comparison is None or name not in comparison.systems:
                return Cell("–")
            means = (comparison.estimates[name][kind].mean for kind in ("rouge1", "rouge2", "rougeLsum"))
            return Cell(" / ".join(number(mean, share=True) for mean in means))

        rows: Rows = [[name, *(cell(subset, name) for subset in found.values())] for name in names]
        note = (
            "ROUGE-1 / ROUGE-2 / ROUGE-Lsum. The paper's PureText at x% filtration is a budget of 100 − x%."
        )
        return Table(f"The paper's Table {table}: {SUBSETS[table]}", ["Input", *found], rows, note)
