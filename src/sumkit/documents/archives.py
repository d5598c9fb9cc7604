"""The zip files that hold Word files, slides and books, and the limits on any document's markup."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sumkit.errors import InputError, require

MAX_MARKUP_SIZE = 50_000_000
"""The most bytes of HTML, or of markup in a zipped document."""

MAX_PIECES = 2_000_000
"""The most tags, control words or lines. Each takes far more memory than its few bytes."""

_ENCRYPTED_FLAG = 1


def check_markup_size(size: int, name: str) -> None:
    if size > MAX_MARKUP_SIZE:
        raise InputError(
            f"{name} is over the limit of {MAX_MARKUP_SIZE // 10**6} MB of markup. Save it as plain text."
        )


def check_pieces(count: int, kind: str, name: str) -> None:
    if count > MAX_PIECES:
        raise InputError(f"{name} is over the limit of {MAX_PIECES:,} {kind}. Split it into parts.")


def encrypted(name: str) -> InputError:
    return InputError(f"{name} is encrypted. Save a copy without its password or protection.")


def damaged(name: str, kind: str, cause: object) -> InputError:
    return InputError(f"{name} cannot be read as {kind} ({cause}). Save or copy it again.")


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    """A damaged file fails anywhere: in the zip, in its XML (SyntaxError), or at a part that is missing."""
    faults = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, SyntaxError)
    try:
        yield
    except InputError:
        raise
    except (*faults, LookupError, ValueError) as error:
        raise damaged(name, kind, error) from error


class Archive:
    """Unpacks parts into memory, up to the limit for all of them together."""

    def __init__(self, data: bytes, name: str) -> None:
        self._zip, self._name = zipfile.ZipFile(io.BytesIO(data)), name
        self._size = self._tags = 0
        self.names = self._zip.namelist()

    def read(self, names: list[str]) -> dict[str, bytes]:
        parts = [self._zip.getinfo(name) for name in names]
        self._size += sum(part.file_size for part in parts)
        check_markup_size(self._size, self._name)
        unpacked = {part.filename: self._unpack(part) for part in parts}
        self._tags += sum(content.count(b"<") for content in unpacked.values())
        check_pieces(self._tags, "tags", self._name)
        return unpacked

    def _unpack(self, part: zipfile.ZipInfo) -> bytes:
        if part.flag_bits & _ENCRYPTED_FLAG:
            raise encrypted(self._name)
        # A part may understate its size. Only these methods, and only a read of a given length, stop there.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(f"{part.filename} is packed by an unusual method")
        with self._zip.open(part) as file:
            return file.read(part.file_size)


def zipped(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def parse_xml(xml: bytes) -> Any:
    etree = require("lxml.etree", "documents")
    root = etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )
    etree.strip_elements(root, etree.Entity, with_tail=False)  # One could name a file or an address.
    return root


def xml_bytes(root: Any) -> bytes:
    return bytes(require("lxml.etree", "documents").tostring(root, encoding="utf-8"))
