"""Bytes to text, for whole documents and for streamed files."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO, cast

from sumkit.documents.paths import is_gzip
from sumkit.errors import InputError

MAX_TEXT_SIZE = 100_000_000
"""The most bytes in a text document, and the most characters in a row of a dataset."""

_SAMPLE_BYTES = 1 << 20
_SURROGATE = re.compile("[\ud800-\udfff]")


def replace_surrogates(text: str) -> tuple[str, int]:
    """Swap halves of characters, which UTF-8 cannot hold, for U+FFFD. Also returns how many there were."""
    mended, count = (text, 0) if text.isascii() else _SURROGATE.subn("\ufffd", text)
    return mended if count else text, count  # An unchanged text keeps its pages and times.


def _encoding_of(data: bytes, name: object) -> str:
    import chardet

    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    encoding = "utf-8-sig" if found["encoding"] in (None, "ascii", "utf-8") else str(found["encoding"])
    if not encoding.lower().startswith("utf"):
        _note_guess(str(name), encoding)
    return encoding


@cache
def _note_guess(name: str, encoding: str) -> None:
    message = "%s is not valid UTF-8, so it is read as %s. If letters look wrong, save it as UTF-8."
    logging.getLogger("sumkit").warning(message, name, encoding)


def _binary(name: object) -> InputError:
    return InputError(f"{name} is a binary file: it holds bytes that are not text. Save it as UTF-8 text.")


def decode(data: bytes, name: object) -> str:
    try:
        text = data.decode(_encoding_of(data, name))
    except UnicodeError as error:
        raise _binary(name) from error
    if text.count("\0") > len(text) // 1000:  # Text from a PDF may have a stray one.
        raise _binary(name)
    return text


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, unpacking it if it is gzipped."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the name and the folder.")
    try:
        with gzip.open(path) if is_gzip(path) else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file ({error}). Copy or pack it again.") from error


@contextmanager
def open_lines(
    path: Path, max_length: int = MAX_TEXT_SIZE, *, aligned: bool = False
) -> Iterator[Iterator[str]]:
    """Stream a text file's lines, each with its own line ending.

    `aligned` lines are paired with another file's, so a stray carriage return must not end one.
    """
    with open_bytes(path) as file:
        encoding = _encoding_of(sample := file.read(_SAMPLE_BYTES), path)
        newline = "\n" if aligned and b"\n" in sample.rstrip() else ""
        file.seek(0)
        yield _lines(io.TextIOWrapper(file, encoding, newline=newline), path, max_length)


def _lines(file: IO[str], path: Path, max_length: int) -> Iterator[str]:
    number = 1
    try:
        while line := file.readline(max_length + 1):
            if len(line) > max_length:
                raise InputError(
                    f"{path}, line {number:,} is over the limit of {max_length:,} characters. "
                    "Put each row on a line of its own."
                )
            yield line
            number += 1
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} is not {error.encoding} text at or soon after line {number:,}: it is binary, or in "
            "another encoding from there on. Save the whole file as UTF-8."
        ) from error
