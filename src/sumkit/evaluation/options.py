"""The options of `evaluate`."""

from collections.abc import Sequence
from typing import Any

from sumkit.checking.options import SupportOptions
from sumkit.datasets.options import DATASETS, ColumnOptions, RowOptions
from sumkit.errors import InputError
from sumkit.jobs.options import RunnerOptions
from sumkit.options import PathLike, option, options
from sumkit.outputs import check_folder

ROUGE, BERTSCORE, YOURS = "ROUGE", "BERTScore", "Your measures"


@options()
class EvaluateOptions(RunnerOptions, ColumnOptions, RowOptions, SupportOptions):
    data: Any = option(
        kw_only=False,
        is_argument=True,
        metavar="DATA",
        help="A dataset, or a text file with one reference a line.",
    )
    predictions: Any = option(
        default=(),
        kw_only=False,
        repeat=True,
        flags=["-p", "--predictions"],
        metavar="[NAME=]SOURCE",
        help="Each system: a column, a file, or FILE:COLUMN.",
    )
    references: Any = option(
        default=(), repeat=True, metavar="SOURCE", help="Columns or files of references. A row's best counts."
    )
    baseline: str | None = option(
        default=None, if_unset="the first", help="The system to test others against."
    )
    lead: bool = option(default=False, help="Add lead-3: each document's first three sentences.")
    oracle: bool = option(default=False, help="Add the sentences that best match the reference.")
    copying: bool = option(default=True, help="Measure copying and missing facts, if the data has documents.")
    columns: str | Sequence[str] = option(
        default=(), repeat=True, metavar="A,B,C", help="Print one table of these, as in rouge1,rouge2,words."
    )
    output: PathLike | None = option(
        default=None,
        flags=["-o", "--output"],
        metavar="DIR",
        check=check_folder,
        help="Save the page, the tables and each row's scores.",
    )
    seed: int = option(default=0, at_least=0, help="For intervals, tests and the page's sample.")
    measures: Any = option(
        default=(),
        repeat=True,
        flags=["--measure"],
        metavar="[NAME=]COLUMN",
        group=YOURS,
        help="Add a column of scores; {system} in its name stands for each system. In Python also functions.",
    )
    ratings: str | Sequence[str] = option(
        default=(),
        repeat=True,
        metavar="[NAME=]COLUMN",
        group=YOURS,
        help="The same, and report how well each measure agrees with it.",
    )
    correlation: str = option(
        default="kendall", choices=("kendall", "spearman", "pearson"), group=YOURS, help="For that agreement."
    )
    system_column: str | None = option(
        default=None, group=DATASETS, help="The column that names the system, if each row holds one summary."
    )
    stem: bool = option(default=True, group=ROUGE, help="Stem words.")
    words: Any = option(
        default="unicode",
        choices=("unicode", "whitespace", "rouge-score"),
        group=ROUGE,
        help="What a word is.",
    )
    sentences: Any = option(default="auto", choices=("auto", "lines"), group=ROUGE, help="For ROUGE-Lsum.")
    bertscore: bool | str = option(default=False, python_only=True, help="Add BERTScore: True, or its model.")
    layer: int | None = option(default=None, group=BERTSCORE, help="For a model with no known layer.")
    idf: bool = option(default=False, group=BERTSCORE, help="Weigh tokens by their rarity.")
    rescale: bool = option(default=True, group=BERTSCORE, help="Rescale by the model's baseline.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.bertscore and (self.idf or not self.rescale or self.layer is not None):
            raise InputError("`layer`, `idf` and `rescale=False` are BERTScore's. Add `bertscore=True`.")
