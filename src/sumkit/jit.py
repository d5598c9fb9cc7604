"""How every inner loop is compiled, and the array types that kernels take."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache on disk and release the GIL, so that threads run side by side."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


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
