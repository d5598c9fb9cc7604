"""Where the text comes from and where the results go."""

import os
from dataclasses import dataclass
from typing import IO, Any

from sumkit.options import PathLike


@dataclass(frozen=True)
class Source:
    data: Any
    query: str | None
    query_column: str | None
    document_column: str | None
    id_column: str | None
    reading: dict[str, Any]  # The options of `open_dataset`.


@dataclass(frozen=True)
class Destination:
    output: PathLike | IO[bytes] | None
    column: str
    as_json: bool
    html: PathLike | None

    @property
    def path(self) -> PathLike | None:
        return self.output if isinstance(self.output, str | os.PathLike) else None

    @property
    def stream(self) -> IO[bytes] | None:
        return None if isinstance(self.output, str | os.PathLike) else self.output
