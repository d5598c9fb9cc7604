"""What a run of `filter_dataset` or `summarize_dataset` did."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sumkit.filtering.selection import Selection

if TYPE_CHECKING:
    import pyarrow as pa

_STOPS = {"length": "was cut at a length limit", "short": "is the short text itself"}


@dataclass
class Outcome:
    """`result` is set for one document or a shared budget, and `table` for rows that went to no output."""

    result: Any = None
    table: "pa.Table | None" = field(default=None, repr=False)
    skipped: list[str] = field(default_factory=list)
    signature: str | None = None
    rows: int = 0
    empty_rows: int = 0
    whole_rows: int = 0
    characters: int = 0
    kept_characters: int = 0
    stop_reasons: Counter[str] = field(default_factory=Counter)

    def add(self, counts: dict[str, Any]) -> None:
        """Add what `tally` counted."""
        for name, count in counts.items():
            setattr(self, name, getattr(self, name) + (Counter(count) if isinstance(count, dict) else count))

    @property
    def kept_share(self) -> float:
        """The size of the filtered text, as a share of the input's characters."""
        return min(1.0, self.kept_characters / self.characters) if self.characters else 1.0

    def to_dict(self) -> dict[str, Any]:
        if isinstance(self.result, Selection):
            return self.result.to_dict()
        if self.result is not None:
            summary = {"text": self.result.text, "stop_reason": self.result.stop_reason}
            return summary | {"signature": self.signature, "selection": self.result.selection.to_dict()}
        names = ["rows", "empty_rows", "whole_rows", "kept_share", "skipped"]
        if self.stop_reasons:
            names += ["stop_reasons", "signature"]
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        one = self.result is not None
        notes = [
            f"The summary {happened}." if one else f"The summary {happened} for {count:,} of them."
            for reason, happened in _STOPS.items()
            if (count := self.stop_reasons[reason])
        ]
        return " ".join([self._how_much_was_kept(), *notes])

    def _how_much_was_kept(self) -> str:
        share = "under 1%" if 0 < self.kept_share < 0.01 else f"{int(self.kept_share * 100)}%"
        if self.result is None:
            counts = {"whole": self.whole_rows, "empty": self.empty_rows, "skipped": len(self.skipped)}
            details = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
            rows = f"{self.rows:,} document{'s' * (self.rows != 1)}"
            return f"Kept {share} of the text of {rows}" + (f" ({details})." if details else ".")
        selection = selection_of(self.result)
        spent = f"{selection.tokens:,} of {selection.budget:,} tokens"
        if selection.text == selection.document:
            return f"Kept the whole text, which fits: {spent}."
        kept = sum(sentence.kept for sentence in selection.sentences)
        return f"Kept {kept:,} of {len(selection.sentences):,} sentences, {share} of the text, in {spent}."


def tally(results: Sequence[Any]) -> dict[str, Any]:
    """Counts of Selections or Summaries. Characters stand in for tokens, which are slow to count."""
    selections = list(map(selection_of, results))
    filled = [own for own in selections if own.document and not own.document.isspace()]
    return {
        "rows": len(results),
        "empty_rows": len(results) - len(filled),
        "whole_rows": sum(own.text == own.document for own in filled),
        "characters": sum(len(own.document) for own in selections),
        "kept_characters": sum(len(own.text) for own in selections),
        "stop_reasons": Counter(own.stop_reason for own in results if not isinstance(own, Selection)),
    }


def selection_of(result: Any) -> Selection:
    return result if isinstance(result, Selection) else result.selection
