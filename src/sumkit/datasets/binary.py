"""Opening a file that a library parses."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.documents.decoding import open_bytes
from sumkit.errors import InputError


@contextmanager
def open_binary(path: Path, kind: str, *errors: type[Exception]) -> Iterator[Any]:
    with open_bytes(path) as file:
        try:
            yield file
        except (pa.ArrowException, OSError, *errors) as error:
            raise InputError(f"{path} cannot be read as {kind} ({error}). Save or copy it again.") from error
