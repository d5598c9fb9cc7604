"""The one exception family. Each message gives the value, the cause and the fix."""

from importlib import import_module
from types import ModuleType


class SumkitError(Exception):
    """Something the user can put right. The command prints it without a traceback."""


class InputError(SumkitError, ValueError):
    """A text, file, row or setting cannot be used."""


class ModelError(SumkitError):
    """A model, tokenizer or filter cannot be found, loaded or run."""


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
