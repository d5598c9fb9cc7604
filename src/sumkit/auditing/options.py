"""The options of `audit`, `clean` and `split`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sumkit.checking.options import SupportOptions
from sumkit.datasets.options import ColumnOptions, RowOptions
from sumkit.errors import InputError
from sumkit.jobs.options import RunnerOptions
from sumkit.options import PathLike, one_or_several, option, options
from sumkit.outputs import check_folder
from sumkit.text.options import TokenizerOptions

SIMILARITY = 0.7
_OUTPUT = ["-o", "--output"]


def _thresholds(given: list[str]) -> dict[str, float]:
    try:
        return {name.strip(): float(value) for name, _, value in (text.partition("=") for text in given)}
    except ValueError:
        raise InputError(
            f"{' '.join(given)!r} is not a threshold. Write MEASURE=NUMBER, as in coverage=0.5."
        ) from None


@options()
class SurveyOptions(RunnerOptions, ColumnOptions, RowOptions, SupportOptions, TokenizerOptions):
    similarity: float = option(
        default=SIMILARITY, at_least=0.5, at_most=1, help="The overlap of near duplicates; 1 for exact only."
    )
    window: int = option(default=1024, at_least=1, help="How many tokens the model reads.")
    measures: Any = option(default=(), python_only=True, help="Your functions or Measure objects, to add.")


@options()
class _SplitsOptions(SurveyOptions):
    data: Any = option(
        kw_only=False,
        is_argument=True,
        repeat=True,
        parse=one_or_several,
        metavar="DATA...",
        help="Dataset files, a folder of splits or a Hugging Face name.",
    )


@options()
class AuditOptions(_SplitsOptions):
    output: PathLike | None = option(
        default=None, flags=_OUTPUT, metavar="DIR", check=check_folder, help="Save a page, JSON and the rows."
    )
    group_by: str | None = option(default=None, metavar="COLUMN", help="Also report by this column's values.")
    sample: int = option(default=1000, at_least=1, help="Rows of each split to hold against the window.")
    seed: int = option(default=0, at_least=0, help="For that sample.")


@options()
class CleanOptions(_SplitsOptions):
    output: PathLike = option(
        kw_only=False,
        flags=_OUTPUT,
        metavar="OUT",
        help="The kept rows: a file, or a folder for several splits.",
    )
    rejected: PathLike | None = option(
        default=None, metavar="OUT", if_unset="OUT with .rejected", help="The other rows, with reasons."
    )
    drop: str | Iterable[str] = option(
        default="default",
        repeat=True,
        metavar="FAULTS",
        if_unset="all but unsupported_number and unsupported_name",
        help="Faults, all or none.",
    )
    minimum: Mapping[str, float] | None = option(
        default=None,
        flags=["--min"],
        help="Drop rows below this, as in coverage=0.5.",
        repeat=True,
        parse=_thresholds,
        metavar="MEASURE=X",
    )
    maximum: Mapping[str, float] | None = option(
        default=None,
        flags=["--max"],
        help="Drop rows above this.",
        repeat=True,
        parse=_thresholds,
        metavar="MEASURE=X",
    )
    against: Any = option(
        default=None,
        repeat=True,
        metavar="DATA",
        help="Drop the documents that this data, such as a test set, has.",
    )


@options()
class SplitOptions(SurveyOptions):
    data: Any = option(
        kw_only=False,
        is_argument=True,
        metavar="DATA",
        help="A dataset file, a folder or a Hugging Face name.",
    )
    output: PathLike = option(
        kw_only=False, flags=_OUTPUT, metavar="DIR", check=check_folder, help="The folder for the parts."
    )
    by: str | None = option(default=None, metavar="MEASURE", help="Sort by a measure, such as coverage.")
    parts: int | None = option(default=None, if_unset="3", help="With `by`: how many equal parts.")
    ratios: str | Sequence[float] | None = option(
        default=None, metavar="A,B,C", help="Split at random, as in 80,10,10."
    )
    group_by: str | None = option(
        default=None, metavar="COLUMN", help="With `ratios`: keep each of its values on one side."
    )
    names: str | Sequence[str] | None = option(
        default=None, metavar="A,B,C", if_unset="train,validation,test or part-N", help="The parts' names."
    )
    format: str | None = option(default=None, metavar="EXT", if_unset="the input's", help="Such as jsonl.")
    seed: int = option(default=0, at_least=0, help="With `ratios`: the random seed.")

    def __post_init__(self) -> None:
        super().__post_init__()
        at_random = self.ratios is not None
        if at_random == (self.by is not None) or (self.parts if at_random else self.group_by) is not None:
            raise InputError(
                "Split either with `by` and perhaps `parts`, or with `ratios` and perhaps `group_by`."
            )
