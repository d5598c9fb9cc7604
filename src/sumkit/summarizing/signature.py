"""The one line that names every setting behind a summary."""

import os

from sumkit import __version__
from sumkit.checking.checker import Checker
from sumkit.checking.options import LEXICAL
from sumkit.filtering.reranking import reranker_name
from sumkit.summarizing.backends.backend import Backend
from sumkit.summarizing.options import SummarizerOptions


def signature_of(backend: Backend, options: SummarizerOptions, checker: Checker, follows_length: bool) -> str:
    is_named = isinstance(options.scorer, str | os.PathLike | None)
    settings = {
        "scorer": options.scorer or "auto" if is_named else type(options.scorer).__name__,
        "reranker": None if options.reranker is None else reranker_name(options.reranker),
        "selector": options.selector,
        "filtration": options.filtration or None,
        "budget": options.budget or "auto",
        **{name: getattr(options, name) for name in ("language", "min_words", "max_words", "style")},
        "length": options.length or ("auto" if follows_length else None),
        "seed": None if options.temperature else options.seed or None,
        "raw": "yes" if options.raw else None,
        "check": None if checker.model == LEXICAL else checker.model,
        "sumkit": __version__,
    }
    stated = (f"{name}:{value}" for name, value in settings.items() if value is not None)
    return "|".join(["summarize", backend.signature, *stated])
