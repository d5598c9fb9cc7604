"""The one place where a name or a folder becomes a scorer."""

import os
from collections.abc import Callable
from pathlib import Path

from sumkit.errors import InputError, ModelError
from sumkit.filtering.coverage.model import CoverageModel, built_in_model
from sumkit.filtering.scorers import HeadTail, Lead, Random, RandomHalf, Scorer
from sumkit.stored import read_manifest

ScorerName = str | os.PathLike[str] | Scorer

_NAMED: dict[object, Callable[[int], Scorer]] = {
    "coverage": lambda seed: built_in_model(),
    "lead": lambda seed: Lead(),
    "head-tail": lambda seed: HeadTail(),
    "random": Random,
    "random-half": RandomHalf,
}


def scorer_folder(scorer: str | os.PathLike[str] | None) -> Path | None:
    """A scorer's name is never taken for a folder. Such a folder is given as ./coverage."""
    return None if scorer is None or scorer in _NAMED else Path(scorer).expanduser()


def open_scorer(scorer: ScorerName, seed: int = 0, precision: str | None = None) -> Scorer:
    """`precision` is that of a neural scorer."""
    if not isinstance(scorer, str | os.PathLike):
        if not isinstance(scorer, Scorer):
            raise InputError(
                f"A {type(scorer).__name__} is not a scorer. Give a name, a folder or a sumkit.Scorer."
            )
        return scorer
    if (folder := scorer_folder(scorer)) is None:
        return _NAMED[scorer](seed)
    method, _ = read_manifest(folder)
    if method == "coverage":
        return CoverageModel.load(folder)
    if method == "puretext":
        from sumkit.filtering.puretext import PureText

        return PureText(folder, precision=precision)
    if method:
        raise ModelError(f"{scorer} holds a {method} model, not a filter. Give it as `model`.")
    raise ModelError(
        f"'{scorer}' is not a scorer. Choose from {', '.join(map(str, _NAMED))}, "
        "or give a folder made by `sumkit train filter`."
    )
