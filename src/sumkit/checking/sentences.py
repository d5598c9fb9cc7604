"""What a check says about one sentence of a summary. This file imports nothing heavy."""

from dataclasses import dataclass
from typing import Any, Literal

# What decided a verdict: the sentence is a whole copy, its words were compared, or a model read it.
Method = Literal["copy", "lexical", "entailment"]


@dataclass(frozen=True)
class SourceSpan:
    """A stretch of a document. `name` tells which one, if there are several. `time` is in seconds."""

    start: int
    end: int
    name: str | None = None
    page: int | None = None
    time: float | None = None
    speaker: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class CheckedSentence:
    """A sentence of a summary, which `start` and `end` slice from it.

    sources: where it comes from, in the document's order.
    support: from 0 to 1. `supported` is the verdict, which is evidence and no proof.
    missing: its names, numbers, dates and addresses that the document lacks.
    misattributed: it gives one speaker's words to another.
    """

    text: str
    start: int
    end: int
    sources: tuple[SourceSpan, ...]
    support: float
    supported: bool
    missing: tuple[str, ...]
    method: Method = "lexical"
    misattributed: bool = False

    @property
    def reason(self) -> str | None:
        """Why the sentence is unsupported, in a few words. None if it is supported."""
        if self.supported:
            return None
        if self.misattributed:
            return "another speaker said this"
        if self.missing:
            return "not in the document: " + ", ".join(self.missing)
        if not self.sources:
            return "nothing like it in the document"
        if self.method == "entailment":
            return "does not follow from its sources"
        return "few of its words are in the document"

    def to_dict(self) -> dict[str, Any]:
        sources = [source.to_dict() for source in self.sources]
        return vars(self) | {"sources": sources, "missing": list(self.missing), "reason": self.reason}


def copied_sentence(text: str, sources: tuple[SourceSpan, ...]) -> CheckedSentence:
    """A sentence that is taken from the document, and so needs no check."""
    return CheckedSentence(text, 0, len(text), sources, 1.0, True, (), "copy")
