"""What PDFium knows of a page's characters, as arrays."""

import ctypes
import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sumkit.errors import require

_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf|ec)(?:ss)?bx|cmb\d|[-.]bd?$")
_MONOSPACED = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|monl|(?:cm|sf|ec|tx)(?:sl|i)?tt|typewriter")
_SYMBOL = re.compile(rb"(?:\w{6}\+)?(?:Open)?Symbol(?:MT)?$")
_FARTHEST = 1e7  # points
_NAME_BYTES = 128  # The format's limit for a name, and a zero.


@cache
def pdfium_function(name: str, result: Any, *extra: Any) -> Callable[..., Any]:
    """A PDFium function of a handle and `extra`, which takes plain addresses and keeps the GIL.

    It runs for less than a microsecond, and to win the GIL back from a busy thread takes milliseconds.
    """
    address = ctypes.cast(getattr(require("pypdfium2", "documents").raw, name), ctypes.c_void_p).value
    return ctypes.PYFUNCTYPE(result, ctypes.c_void_p, *extra)(address or 0)


def _function(name: str, result: Any, *extra: Any) -> Callable[..., Any]:
    """One of a text page and a character's index."""
    return pdfium_function(name, result, ctypes.c_int, *extra)


def addresses(array: NDArray[Any]) -> range:
    start = array.ctypes.data
    return range(start, start + array.nbytes, array.strides[0] or 1)


def bounded(values: NDArray[Any]) -> NDArray[Any]:
    """A damaged file can hold any number, or none."""
    return np.fmin(np.fmax(values, -_FARTHEST), _FARTHEST)


@lru_cache(maxsize=1024)
def _style(font_name: bytes) -> tuple[bool, bool, bool]:
    return bool(_BOLD.search(font_name)), bool(_MONOSPACED.search(font_name)), bool(_SYMBOL.match(font_name))


class Characters:
    """Valid while `text_page` is open. Positions are the file's own, with y upwards."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        self._address = ctypes.cast(text_page.raw, ctypes.c_void_p).value

    def codes(self) -> NDArray[np.uint32]:
        count = self._page.count_chars()
        units = np.frombuffer(self._page.get_text_range().encode("utf-16-le"), np.uint16)
        if len(units) == count:
            return units.astype(np.uint32)
        # The page's text leaves some characters out, so its indices are not theirs.
        code_at = _function("FPDFText_GetUnicode", ctypes.c_uint)
        return np.fromiter(map(code_at, repeat(self._address), range(count)), np.uint32, count)

    def boxes(self, indices: Sequence[int]) -> NDArray[np.float32]:
        """Left, top, right and bottom, as high as the font and as wide as the character's advance."""
        return self._floats("FPDFText_GetLooseCharBox", indices, 4)

    def matrices(self, indices: Sequence[int]) -> NDArray[np.float32]:
        return self._floats("FPDFText_GetMatrix", indices, 6)

    def origins(self, indices: Sequence[int]) -> NDArray[np.float64]:
        x, y = origins = np.zeros((2, len(indices)))
        self._fill("FPDFText_GetCharOrigin", indices, x, y)
        return bounded(origins)

    def font_sizes(self, indices: Sequence[int]) -> NDArray[np.float64]:
        """Before the matrix scales them."""
        size_at = _function("FPDFText_GetFontSize", ctypes.c_double)
        return bounded(np.fromiter(map(size_at, repeat(self._address), indices), float, len(indices)))

    def styles(self, indices: Sequence[int]) -> NDArray[np.bool_]:
        """Whether each font is bold, whether it is monospaced, and whether it is Symbol."""
        names = np.zeros(len(indices), f"S{_NAME_BYTES}")
        name_at = _function("FPDFText_GetFontInfo", None, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_void_p)
        deque(
            map(name_at, repeat(self._address), indices, addresses(names), repeat(_NAME_BYTES), repeat(0)), 0
        )
        return np.array(list(map(_style, names.tolist())))

    def are_guessed(self, indices: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether PDFium put each character there itself, as it does a space for a gap."""
        is_generated = _function("FPDFText_IsGenerated", ctypes.c_int)
        return np.fromiter(map(is_generated, repeat(self._address), indices.tolist()), int, len(indices)) == 1

    def _floats(self, name: str, indices: Sequence[int], width: int) -> NDArray[np.float32]:
        values = np.zeros((len(indices), width), np.float32)
        self._fill(name, indices, values)
        return bounded(values.T)

    def _fill(self, name: str, indices: Sequence[int], *outputs: NDArray[Any]) -> None:
        function = _function(name, None, *[ctypes.c_void_p] * len(outputs))
        deque(map(function, repeat(self._address), indices, *map(addresses, outputs)), 0)
