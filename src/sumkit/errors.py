"""The one exception family. Each message gives the value, the cause and the fix."""

from collections.abc import Mapping
from importlib import import_module
from types import MappingProxyType, ModuleType
from typing import Any

UNREADABLE = "unreadable"
"""An attribute of a log record, true if it tells of an input that could not be read."""


class SumkitError(Exception):
    """Something the user can put right. The command prints it without a traceback."""


class InputError(SumkitError, ValueError):
    """A text, file, row or setting cannot be used."""


class ModelError(SumkitError):
    """A model, tokenizer or filter cannot be found, loaded or run."""


class DocumentError(ModelError):
    """A service or a function failed on one document, and may well do the others."""

    counts: Mapping[str, int] = MappingProxyType({})  # What a job adds up of it all the same.


class IncompleteError(ModelError):
    """Some documents failed. `summaries` has None for those, and `errors` says why, by position."""

    def __init__(self, summaries: list[Any], errors: dict[int, DocumentError]) -> None:
        super().__init__(summaries, errors)
        self.summaries, self.errors = summaries, errors

    def __str__(self) -> str:
        row, error = next(iter(self.errors.items()))
        return (
            f"{len(self.errors):,} of {len(self.summaries):,} texts failed, and this error's .summaries has "
            f"the others. The first was text {row + 1:,}: {error}"
        )


class MissingExtraError(SumkitError, ImportError):
    """A feature needs an optional dependency."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which comes with sumkit's '{extra}' extra. "
            f'In your copy of sumkit, run: pip install ".[{extra}]"'
        ) from error
