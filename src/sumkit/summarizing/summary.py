"""What a summarizer returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from sumkit.filtering.selection import Selection

StopReason = Literal["finished", "length", "short", "empty"]


@dataclass(frozen=True)
class Summary:
    """A summary, and the part of the document that the model read.

    stop_reason: "finished" when the model ended it; "length" when a limit cut it back to a whole sentence;
    "short" when the document was too short to summarize and stands as it is; "empty" when it had no text.
    """

    text: str
    selection: Selection = field(repr=False)
    stop_reason: StopReason
    signature: str = field(repr=False)

    @property
    def document(self) -> str:
        return self.selection.document

    def counts(self) -> Counter[str]:
        return self.selection.counts() + Counter([f"stop_reason:{self.stop_reason}"])

    def to_dict(self) -> dict[str, Any]:
        names = ("text", "stop_reason", "signature")
        return {name: getattr(self, name) for name in names} | {"selection": self.selection.to_dict()}

    def to_html(self, title: str = "Summary") -> str:
        return self.selection.to_html(title, self.text)

    def __str__(self) -> str:
        return self.text
