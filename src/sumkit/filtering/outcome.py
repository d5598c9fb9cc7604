"""What a job over documents runs, and what it reports. Filtering and summarizing are its two tasks."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from sumkit.filtering.options import Patterns

if TYPE_CHECKING:
    import pyarrow as pa

# Filtering is quick, so a batch is large enough to repay the trip to another process.
FILTER_BATCH_ROWS, FILTER_BATCH_BYTES = 1024, 1 << 18


class Result(Protocol):
    """A Selection or a Summary."""

    @property
    def text(self) -> str: ...

    @property
    def signature(self) -> str: ...

    @property
    def document(self) -> str: ...

    @property
    def unmatched_keep(self) -> tuple[str, ...]: ...

    def counts(self) -> Counter[str]:
        """What `Outcome` adds up."""

    def to_dict(self) -> dict[str, Any]: ...

    def to_html(self, title: str) -> str: ...


class Worker(NamedTuple):
    """A loaded task."""

    each: Callable[[Sequence[str], Sequence[str | None], Patterns], Sequence[Result]]
    across: Callable[[Mapping[str, str], str | None, Patterns], Result]
    signature: Callable[[], str]  # It may open a model, which one document may not need.
    files: list[Any]  # The settings that may name a folder, whose files then join the job's fingerprint.
    holds_the_gil: bool
    can_use_gpu: bool = False
    batch_rows: int = FILTER_BATCH_ROWS
    batch_bytes: int = FILTER_BATCH_BYTES
    waiting_threads: int | None = None  # The rows in hand at once, if they wait for a service.
    note: str | None = None  # Tells the user of a default that they may not expect.


class Task(Protocol):
    """Frozen, picklable settings."""

    command: str
    label: str
    column: str
    ending: str  # What follows a single result in a file or pipe.

    # The suffixes of the columns that a row gains beside its text, and of those that only JSON rows gain.
    columns: ClassVar[tuple[str, ...]]
    json_columns: ClassVar[tuple[str, ...]]

    def text(self, result: Any) -> str: ...

    def load(self, query: str | None) -> Worker:
        """Load what does the work, and refuse a query that it cannot follow."""


def load_worker(task: Task, query: str | None) -> Worker:
    """Load the task in the user's own process, which is where its note is shown."""
    worker = task.load(query)
    if worker.note:
        logging.getLogger("sumkit").info(worker.note)
    return worker


@dataclass
class Outcome:
    """What `filter_dataset` or `summarize_dataset` did.

    result: the Selection or Summary of one document, or of a shared budget.
    table: the rows, if they went to no output.
    skipped: each input that was not read, with its reason.
    unread: for each document that has them, the parts that gave no text, such as a scanned page.
    left_out: the documents that got no room in a shared budget.
    unmatched_keep: the `keep` patterns that match nothing in any document.
    """

    result: Any = None
    table: pa.Table | None = field(default=None, repr=False)
    skipped: list[str] = field(default_factory=list)
    signature: str | None = None
    text: str | None = field(default=None, repr=False)  # the single result as it is written out
    counts: Counter[str] = field(default_factory=Counter)
    unread: dict[str, list[str]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    unmatched_keep: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return self.counts["rows"]

    @property
    def empty_rows(self) -> int:
        return self.counts["empty_rows"]

    @property
    def whole_rows(self) -> int:
        return self.counts["whole_rows"]

    @property
    def kept_share(self) -> float:
        """The size of the filtered text, as a share of the input's characters."""
        return _kept_share(self.counts)

    @property
    def stop_reasons(self) -> Counter[str]:
        return self.counted("stop_reason")

    @property
    def failed(self) -> list[str]:
        """Each row on which a service or a function failed, with the reason. Its result is null."""
        return list(self.counted("failed"))

    @property
    def usage(self) -> Counter[str]:
        """The requests and tokens of a service or a function, by the names of `Summary.usage`."""
        return self.counted("usage")

    def counted(self, kind: str) -> Counter[str]:
        """The counts that are named "KIND:VALUE", by value."""
        names = (name.partition(":") for name in self.counts)
        return Counter({value: self.counts[f"{kind}:{value}"] for first, _, value in names if first == kind})

    def to_dict(self) -> dict[str, Any]:
        omissions = {
            name: getattr(self, name) for name in ("skipped", "unread", "left_out", "unmatched_keep")
        }
        if self.result is not None:
            return self.result.to_dict() | omissions
        names = ["rows", "empty_rows", "whole_rows", "kept_share", "signature"]
        kinds = {
            "stop_reasons": "stop_reason",
            "methods": "method",
            "notes": "note",
            "sentences": "sentences",
        }
        counted = {name: self.counted(kind) for name, kind in kinds.items()} if self.stop_reasons else {}
        calls = {"usage": self.usage, "failed": self.failed} if self.usage else {}
        return {name: getattr(self, name) for name in names} | omissions | counted | calls


def kept_percent(counts: Counter[str]) -> str:
    """The share kept, as the terminal and the page give it."""
    share = _kept_share(counts)
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def _kept_share(counts: Counter[str]) -> float:
    return min(1.0, counts["kept_characters"] / counts["characters"]) if counts["characters"] else 1.0
