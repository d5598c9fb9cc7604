"""Bytes to text, for whole documents and for streamed files. What cannot be decoded is refused by line."""

import codecs
import gzip
import io
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import IO, cast

from sumkit.documents.paths import is_gzip
from sumkit.errors import InputError

MAX_TEXT_SIZE = 100_000_000
"""The most bytes in a text document, and the most characters in a row of a dataset."""

_SAMPLE_BYTES = 1 << 20
_SURROGATE = re.compile("[\ud800-\udfff]")
_BYTES_OF_A_BROKEN_CHARACTER = 3
_QUOTED_CHARACTERS = 20

# A decoder's error does not say which line it is in. So bad bytes become a mark that no text can hold.
_DAMAGE, _MARK_DAMAGE = "\udcff", "sumkit.mark"
codecs.register_error(_MARK_DAMAGE, lambda error: (_DAMAGE, cast(UnicodeDecodeError, error).end))


def replace_surrogates(text: str) -> tuple[str, int]:
    """Swap halves of characters, which UTF-8 cannot hold, for U+FFFD. Also returns how many there were."""
    mended, count = (text, 0) if text.isascii() else _SURROGATE.subn("\ufffd", text)
    return mended if count else text, count  # An unchanged text keeps its pages and times.


def decode(data: bytes, name: object) -> str:
    text = data.decode(_encoding_of(data, [data], name), _MARK_DAMAGE)
    if text.count("\0") > len(text) // 1000:  # Text from a PDF may have a stray one.
        raise _binary(name, text.count("\n", 0, text.index("\0")) + 1)
    if (damage := text.find(_DAMAGE)) >= 0:
        raise _damaged(name, text.count("\n", 0, damage) + 1, text, is_cut=damage == len(text) - 1)
    return text


def _encoding_of(sample: bytes, chunks: Iterable[bytes], name: object) -> str:
    """chardet's answer for the sample. `chunks` are the whole file, and are read only to doubt a guess."""
    import chardet

    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(sample) + 1)
    encoding = found["encoding"] or "utf-8"
    if encoding.lower().startswith(("utf-16", "utf-32")):
        return encoding
    if encoding.lower().startswith(("ascii", "utf-8")) or _is_damaged_utf8(chunks):
        return "utf-8-sig"
    _note_guess(str(name), encoding)
    return encoding


def _is_damaged_utf8(chunks: Iterable[bytes]) -> bool:
    """Then another encoding would garble every sound character. Real text in one has few by chance."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    sound = sound_bytes = all_bytes = 0
    for chunk in chunks:
        text = decoder.decode(chunk)
        plain = len(text.encode("ascii", "ignore"))
        sound += len(text) - plain
        sound_bytes += len(text.encode()) - plain
        all_bytes += len(chunk) - plain
    if len(cut := decoder.getstate()[0]) > 1:  # One last byte could be a whole letter of another encoding.
        sound_bytes += len(cut)
    broken = all_bytes - sound_bytes
    return sound_bytes > 0 and broken <= max(sound, min(sound_bytes, _BYTES_OF_A_BROKEN_CHARACTER))


@cache
def _note_guess(name: str, encoding: str) -> None:
    message = "%s is not UTF-8, so it is read as %s. If letters look wrong, save it as UTF-8."
    logging.getLogger("sumkit").warning(message, name, encoding)


def _binary(name: object, line: int) -> InputError:
    return InputError(
        f"{name} is a binary file: line {line:,} holds bytes that are not text. Save it as UTF-8 text."
    )


def _damaged(name: object, line: int, text: str, *, is_cut: bool) -> InputError:
    if "\0" in text:
        return _binary(name, line)
    place = text.index(_DAMAGE)
    before = text[max(place - _QUOTED_CHARACTERS, 0) : place].rpartition("\n")[2]
    where = f"{name}, line {line:,}", f"after {before!r}" if before else "at its start"
    if is_cut:
        return InputError(
            "{} is cut short inside a character, {}. Copy the file again, or remove that end.".format(*where)
        )
    return InputError(
        "{} has a byte that is damaged, binary or in another encoding, {}. ".format(*where)
        + "Mend it there. Save the whole file as UTF-8 if it mixes encodings."
    )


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
        sample, status = file.read(_SAMPLE_BYTES), path.stat()
        encoding = _encoding_of_file(path, sample, (status.st_size, status.st_mtime_ns))
        newline = "\n" if aligned and b"\n" in sample.rstrip() else ""
        file.seek(0)
        yield _lines(io.TextIOWrapper(file, encoding, _MARK_DAMAGE, newline), path, max_length)


@lru_cache(maxsize=4)  # A dataset is opened several times. `version` changes when the file does.
def _encoding_of_file(path: Path, sample: bytes, version: tuple[int, int]) -> str:
    with open_bytes(path) as file:
        return _encoding_of(sample, iter(partial(file.read, _SAMPLE_BYTES), b""), path)


def _lines(file: IO[str], path: Path, max_length: int) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, max_length + 1), ""), 1):
        if len(line) > max_length:
            raise InputError(
                f"{path}, line {number:,} is over the limit of {max_length:,} characters. "
                "Put each row on a line of its own."
            )
        if _DAMAGE in line:
            raise _damaged(path, number, line, is_cut=line.index(_DAMAGE) == len(line) - 1)
        yield line
