"""Documents that were read before. Reading a PDF takes far longer than filtering it."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sumkit.documents.decoding import MAX_TEXT_SIZE
from sumkit.documents.many import Read, read_many
from sumkit.documents.text import DocumentText
from sumkit.filtering.inputs import MOST_CHARACTERS

_Version = tuple[int, bytes]


class DocumentCache:
    """Holds the most recently used texts, up to as many characters as one call can take."""

    def __init__(self, whole_page: bool) -> None:
        self._whole_page = whole_page
        self._held: OrderedDict[Path, tuple[_Version | None, DocumentText]] = OrderedDict()
        self._characters = 0

    def read(self, paths: Sequence[Path]) -> Iterator[Read]:
        """Each file's text, or why it has none. A file that has changed is read again."""
        versions = {path: _version(path) for path in paths}
        held = {path: self._held.get(path, (None, None)) for path in paths}
        current = {path: text for path, (seen, text) in held.items() if seen and seen == versions[path]}
        fresh = read_many([path for path in paths if path not in current], self._whole_page, workers=None)
        for path in paths:
            text = current.get(path) or next(fresh)
            if isinstance(text, DocumentText):
                self._hold(path, versions[path], text)
            yield text

    def _hold(self, path: Path, version: _Version | None, text: DocumentText) -> None:
        _, earlier = self._held.pop(path, (None, ""))
        self._held[path] = version, text
        self._characters += len(text) - len(earlier)
        while self._characters > MOST_CHARACTERS:
            _, (_, oldest) = self._held.popitem(last=False)
            self._characters -= len(oldest)


def _version(path: Path) -> _Version | None:
    """The content counts, since file times are too coarse to show a quick edit. None if reading will fail."""
    try:
        if (status := path.stat()).st_size > MAX_TEXT_SIZE:
            return None
        with path.open("rb") as file:
            return status.st_mtime_ns, hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return None
