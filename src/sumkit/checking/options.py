"""The options of `Checker`, `check`, `check_dataset` and `sumkit check`."""

from collections.abc import Mapping, Sequence
from typing import Any

from sumkit.datasets.options import DATASETS, ColumnOptions, RowOptions
from sumkit.documents.options import DocumentOptions
from sumkit.jobs.options import RunnerOptions
from sumkit.models.options import PRECISIONS
from sumkit.options import Options, PathLike, one_or_several, option, options
from sumkit.text.options import LanguageOptions

LEXICAL = "lexical"
DEFAULT_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
MULTILINGUAL_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


@options()
class CheckerOptions(LanguageOptions):
    model: PathLike = option(
        default=DEFAULT_MODEL,
        kw_only=False,
        help="An entailment (NLI) model's name or folder, or lexical, which only compares words.",
    )
    device: str | None = option(default=None, if_unset="a GPU if there is one", help="cpu or cuda.")
    precision: str | None = option(
        default=None,
        choices=PRECISIONS["torch"],
        if_unset="bfloat16 on a CPU that has it, else float32",
        help="The model's number format.",
    )
    threads: int | None = option(
        default=None, at_least=1, python_only=True, changes_result=False, help="The cores for the model."
    )

    @property
    def can_use_gpu(self) -> bool:
        return self.model != LEXICAL and self.device != "cpu"


@options()
class SupportOptions(LanguageOptions):
    """For the commands that can check their summaries too."""

    check: bool = option(
        default=False, help="Check each summary sentence against its document, with a model."
    )
    check_model: PathLike | None = option(
        default=None, if_unset=DEFAULT_MODEL, help="Check with this entailment model, or with lexical."
    )

    @property
    def checker(self) -> CheckerOptions | None:
        is_asked = self.check or self.check_model
        return CheckerOptions(self.check_model or DEFAULT_MODEL, language=self.language) if is_asked else None


@options()
class CheckOptions(CheckerOptions):
    documents: Sequence[str | Mapping[str, str]] = option(
        help="For each summary a text, or a dict from name to text."
    )
    summaries: Sequence[str] = option(help="The texts to check.")


@options()
class _DataOptions(Options):
    data: Any = option(
        kw_only=False,
        is_argument=True,
        repeat=True,
        parse=one_or_several,
        metavar="INPUT...",
        help="A dataset. The command also takes one or more documents and then their summary.",
    )
    output: PathLike | None = option(
        default=None,
        flags=["-o", "--output"],
        metavar="OUT",
        help="Save the dataset with each row's support and checked sentences.",
    )
    keep_rows: bool = option(default=True, python_only=True, help="Without `output`, return the rows.")
    column_prefix: str = option(
        default="", group=DATASETS, metavar="TEXT", help="Put this before the added columns' names."
    )


@options()
class CheckDatasetOptions(
    RunnerOptions, ColumnOptions, RowOptions, DocumentOptions, CheckerOptions, _DataOptions
):
    pass
