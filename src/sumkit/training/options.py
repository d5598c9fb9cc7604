"""The options of `train_filter`, `train_bertsum` and `train_summarizer`. Defaults are the papers' recipes."""

import os
from collections.abc import Sequence
from typing import Any

from sumkit.copying.options import MAX_TARGET_TOKENS, FormOptions
from sumkit.datasets.options import DocumentColumnOptions, RowOptions, SummaryColumnOptions
from sumkit.errors import InputError
from sumkit.filtering.options import parse_budget
from sumkit.jobs.options import RunnerOptions
from sumkit.options import (
    PathLike,
    check_number,
    declarations,
    one_or_several,
    option,
    options,
    redeclared,
)
from sumkit.text.options import LanguageOptions, TokenizerOptions
from sumkit.training.recipe import Recipe, SeedOptions

_BERT = "google-bert/bert-base-uncased"


@options()
class PairColumnOptions(SummaryColumnOptions, DocumentColumnOptions):
    """The keywords of `find_columns` that training has."""


@options()
class TrainingOptions(RunnerOptions, PairColumnOptions, RowOptions, LanguageOptions, SeedOptions):
    """What every trainer takes."""

    data: Any = option(
        kw_only=False,
        is_argument=True,
        metavar="DATA",
        help="Pairs of documents and summaries, or a folder of splits.",
    )
    output: PathLike = option(
        kw_only=False, flags=["-o", "--output"], metavar="DIR", help="The folder to save it in."
    )
    notes: str = option(default="", metavar="TEXT", help="Text for the card, such as credits for the data.")

    def __post_init__(self) -> None:
        # Settings are saved as JSON, and a sweep passes NumPy numbers, or None for the default.
        for declared in declarations(type(self)):
            value = getattr(self, declared.name)
            if value is None and not declared.is_required:
                object.__setattr__(self, declared.name, declared.default)
            elif declared.plain_type is not str and hasattr(value, "item"):
                object.__setattr__(self, declared.name, value.item())
        super().__post_init__()


def _check_budgets(budgets: Sequence[int]) -> None:
    for budget in budgets:
        check_number("budgets", budget, at_least=1)


@options()
class CoverageOptions(TokenizerOptions, TrainingOptions):
    holdout: float = option(
        default=0.2,
        at_least=0,
        at_most=0.5,
        metavar="SHARE",
        help="Pairs, at most 300, to compare a coverage filter with others on.",
    )
    budgets: Sequence[int] = option(
        default=(),
        check=_check_budgets,
        parse=lambda budgets: list(map(parse_budget, budgets)),
        flags=["--budget"],
        metavar="N",
        repeat=True,
        if_unset="up to three that suit the documents",
        help="The budgets to compare at, in tokens.",
    )


@options()
class ModelSettings(LanguageOptions):
    """What decides a neural model's examples and loss. Its manifest keeps these."""

    model: PathLike = option(default=_BERT, help="The pretrained model: a hub name or a folder.")
    source_limit: int | None = option(
        default=None, at_least=8, if_unset="the model's window", help="The most tokens of one input."
    )


@options("PureText filter")
class PureTextSettings(ModelSettings):
    model: PathLike = redeclared(ModelSettings, "model", group="PureText filter")
    source_limit: int | None = redeclared(
        ModelSettings, "source_limit", if_unset="256", group="PureText filter"
    )
    important_share: float = option(
        default=0.5, at_least=0.01, at_most=0.99, metavar="SHARE", help="Sentences labelled important."
    )
    label_measure: str = option(
        default="f1", choices=("f1", "precision", "recall"), help="The part of ROUGE-1 that ranks them."
    )


@options()
class BertSumSettings(ModelSettings):
    source_limit: int | None = redeclared(ModelSettings, "source_limit", if_unset="512")
    sentences: int | None = option(
        default=None, at_least=1, if_unset="tuned on validation", help="Sentences to a summary."
    )


@options()
class SummarizerSettings(ModelSettings):
    model: PathLike = redeclared(ModelSettings, "model", default="facebook/bart-base")
    copy: str = option(
        default="none",
        choices=("none", "attention", "labels", "sagcopy", "coconet"),
        metavar="MODE",
        help="Add a copy head: plain, guided by copy labels, SAGCopy or CoCoNet.",
    )
    form: str = redeclared(FormOptions, "form")
    copy_weight: float = option(default=0.4, at_least=0, help="The weight of the labels' or SAGCopy's loss.")
    tune: str = option(
        default="all",
        choices=("all", "head", "lora"),
        metavar="PART",
        help="Train every weight, only the copy head on a frozen model, or LoRA adapters.",
    )
    lora_rank: int = option(default=16, at_least=1, help="The adapters' rank.")
    target_limit: int | None = option(
        default=None,
        at_least=4,
        at_most=MAX_TARGET_TOKENS,
        if_unset="all that the model can write",
        help="The most tokens of a summary.",
    )
    prefix: str | None = option(default=None, metavar="TEXT", if_unset="the model's", help="A task prefix.")


@options("Datasets")
class NeuralOptions(Recipe, ModelSettings, TrainingOptions):
    validation: Any = option(
        default=None, metavar="DATA", if_unset="that split, or 5% of the data", help="Validation pairs."
    )
    cache: PathLike | None = option(
        default=None,
        metavar="DIR",
        help="Keep the prepared examples, and a frozen model's states, for later runs.",
    )


@options("Long documents")
class FilteredInputOptions(NeuralOptions):
    scorer: PathLike | None = option(
        default=None,
        if_unset="coverage",
        help="The filter for long documents, now and whenever the model is used.",
    )
    budget: int | float | str | None = option(
        default=None,
        check=parse_budget,
        metavar="N",
        if_unset="the whole window",
        help="That filter's budget.",
    )
    truncate: bool = option(default=False, help="Read only a long document's start, as the papers do.")

    @property
    def chosen_scorer(self) -> PathLike | None:
        return None if self.truncate else self.scorer or "coverage"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.truncate and (self.scorer is not None or self.budget is not None):
            raise InputError("`truncate` uses no filter, so it takes no `scorer` or `budget`. Leave one out.")
        if not isinstance(self.scorer, str | os.PathLike | None):
            raise InputError("`scorer` is saved with the model, so give its name or folder, not an object.")


@options()
class PureTextOptions(PureTextSettings, NeuralOptions):
    epochs: float = redeclared(Recipe, "epochs", default=5)
    learning_rate: float | None = redeclared(
        Recipe, "learning_rate", default=None, if_unset="1e-6, and up to 5e-5 for a short run"
    )
    weight_decay: float = redeclared(Recipe, "weight_decay", default=0.005)
    batch_size: int = redeclared(Recipe, "batch_size", default=32)
    most_warmup_steps: int = redeclared(Recipe, "most_warmup_steps", default=0)
    eval_steps: int = redeclared(Recipe, "eval_steps", default=250, if_unset=None)


@options()
class BertSumOptions(BertSumSettings, FilteredInputOptions):
    epochs: float = redeclared(Recipe, "epochs", default=5)
    learning_rate: float = redeclared(Recipe, "learning_rate", default=2e-5)
    weight_decay: float = redeclared(Recipe, "weight_decay", default=0.0)
    most_warmup_steps: int = redeclared(Recipe, "most_warmup_steps", default=10_000)
    eval_steps: int = redeclared(Recipe, "eval_steps", default=1000, if_unset=None)


@options()
class FineTuningOptions(SummarizerSettings, FilteredInputOptions):
    """The recipe's defaults are this method's."""

    def check_trains_something(self) -> None:
        if self.tune == "head" and self.copy == "none":
            raise InputError(
                "`tune='head'` trains only a copy head. Choose one with `copy`, or use `tune='lora'`."
            )


METHODS: dict[str, type[TrainingOptions]] = {
    "coverage": CoverageOptions,
    "puretext": PureTextOptions,
    "bertsum": BertSumOptions,
    "summarizer": FineTuningOptions,
}


@options()
class FilterTrainingOptions(PureTextOptions, CoverageOptions):
    data: Any = redeclared(
        TrainingOptions,
        "data",
        repeat=True,
        parse=one_or_several,
        metavar="DATA...",
        help="Pairs of documents and summaries. For a coverage filter, several datasets count equally.",
    )
    method: str = option(default="coverage", choices=("coverage", "puretext"), help="The kind of filter.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if foreign := sorted(self.changed().keys() - self.values(METHODS[self.method]).keys() - {"method"}):
            raise InputError(
                f"`{foreign[0]}` is not a setting of a {self.method} filter. Leave it out, or see `method`."
            )
