"""The one place where a name or a folder becomes a scorer."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sumkit.errors import InputError, ModelError
from sumkit.filtering.coverage.model import CoverageModel, built_in_model
from sumkit.filtering.scorers import HeadTail, Lead, Random, RandomHalf, Scorer
from sumkit.stored import read_manifest

ScorerName = str | os.PathLike[str] | Scorer


def open_scorer(scorer: ScorerName, seed: int = 0, precision: str | None = None) -> Scorer:
    """`precision` is that of a neural scorer."""
    if not isinstance(scorer, str | os.PathLike):
        if not hasattr(scorer, "rank"):
            raise InputError(f"A {type(scorer).__name__} is not a scorer. Give a scorer's name or folder.")
        return scorer
    named: dict[object, Callable[[], Scorer]] = {
        "coverage": built_in_model,
        "lead": Lead,
        "head-tail": HeadTail,
        "random": partial(Random, seed),
        "random-half": partial(RandomHalf, seed),
    }
    if scorer in named:
        return named[scorer]()
    folder = Path(scorer).expanduser()
    method, _ = read_manifest(folder)
    if method == "coverage":
        return CoverageModel.load(folder)
    if method == "puretext":
        from sumkit.models.puretext import PureText

        return PureText(folder, precision=precision)
    if method:
        raise ModelError(f"{scorer} holds a {method} model, not a filter. Give it as --model.")
    raise ModelError(
        f"'{scorer}' is not a scorer. Choose from {', '.join(map(str, named))}, "
        "or give a folder made by `sumkit train filter`."
    )
