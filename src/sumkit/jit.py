"""How every inner loop is compiled, and the array types that kernels take."""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

_fingerprints: dict[str, int] = {}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL, so that threads run side by side."""
    # Numba notices only changes to a kernel's own file, but it compiles in the kernels and constants of
    # other files. Its cache goes by name, so a name that changes with them keeps an upgrade from going stale.
    if function.__module__ not in _fingerprints:
        _fingerprints[function.__module__] = _fingerprint(function.__globals__)
    function.__qualname__ += f"_{_fingerprints[function.__module__]:08x}"
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def _fingerprint(namespace: dict[str, Any]) -> int:
    """A checksum of a module's source and of what its kernels can take from other modules."""
    parts: list[object] = [Path(namespace["__file__"]).read_bytes()]
    for value in namespace.values():
        if is_jitted(value):
            parts.append(value.py_func.__qualname__)
        elif isinstance(value, ModuleType) and value.__name__.startswith("sumkit."):
            parts.append(_fingerprint(vars(value)))
        elif isinstance(value, int | float):
            parts.append(value)
        elif isinstance(value, type) and issubclass(value, tuple):
            parts.append(getattr(value, "_fields", ()))
    return zlib.crc32(repr(parts).encode())


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Numba sends the event only when its cache misses."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("sumkit."):
            self.announced = True
            logging.getLogger("sumkit").info("Compiling for this machine. Later runs skip this step.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
