"""Filter, summarize, audit and evaluate long text for summarization models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sumkit.errors import SumkitError as SumkitError

__version__ = "0.1.0"

# Names load on first use, so that `import sumkit` and `sumkit --help` stay instant.
_HOMES = {
    "SumkitError": "sumkit.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sumkit' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
