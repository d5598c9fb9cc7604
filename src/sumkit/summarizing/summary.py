"""What a summarizer returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence
from sumkit.filtering.outcome import kept_percent
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.usage import Usage
from sumkit.summarizing.citations import with_sources

StopReason = Literal["finished", "length", "short", "empty", "dry-run"]


@dataclass(frozen=True)
class Summary:
    """A summary, where each of its sentences comes from, and how it was made.

    sentences: each with its place in `text`, its sources and its verdict, as `check` gives them.
    selection: what the model read of the document.
    stop_reason: "finished" when the model ended it; "length" when a limit cut it back to a whole sentence;
        "short" when the document was too short to summarize and stands as it is; "empty" when it had no text;
        "dry-run" when nothing was sent.
    method: what wrote it: "extractive", "encoder-decoder", "chat", "service", "function", "bertsum",
        or "none" for an empty document.
    notes: what a reader should know, such as a length that was not reached.
    replaced, retried, removed: how many of the model's sentences gave way to their source, were asked for
        again, and were left out.
    usage: the requests and tokens that it took, with a service or a function.
    unmatched_keep: the `keep` patterns that match nothing in the whole input.
    """

    text: str
    selection: Selection = field(repr=False)
    stop_reason: StopReason
    method: str
    words: int
    sentences: list[CheckedSentence] = field(repr=False)
    source: Source = field(repr=False)
    signature: str = field(repr=False)
    notes: tuple[str, ...] = ()
    replaced: int = 0
    retried: int = 0
    removed: int = 0
    usage: Usage | None = None
    query: str | None = None
    unmatched_keep: tuple[str, ...] = ()

    @property
    def document(self) -> str:
        return self.selection.document

    @property
    def unsupported(self) -> int:
        """How many of its sentences the check does not find in the document."""
        return sum(not sentence.supported for sentence in self.sentences)

    def with_sources(self) -> str:
        """The text with a number after each sentence, and a note that gives the page, time or line."""
        return with_sources(self.text, self.sentences, self.source)

    def counts(self) -> Counter[str]:
        counts = self.selection.counts() + Counter(
            [f"stop_reason:{self.stop_reason}", f"method:{self.method}"]
        )
        counts.update(f"note:{note}" for note in self.notes)
        counts.update({f"sentences:{name}": count for name, count in self._repairs().items()})
        counts.update(self.usage.counts() if self.usage else {})
        return counts

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("text", "stop_reason", "method", "words")},
            "notes": list(self.notes),
            "unmatched_keep": list(self.unmatched_keep),
            **self._repairs(),
            "sentences": [sentence.to_dict() for sentence in self.sentences],
            "usage": self.usage and self.usage.to_dict(),
            "signature": self.signature,
            "selection": self.selection.to_dict(),
        }

    def to_html(self, title: str = "Summary") -> str:
        from sumkit.checking.page import checked_page

        repairs = {"replaced by a source sentence": self.replaced, "asked for again": self.retried}
        repairs["left out"] = self.removed
        facts = [
            (f"{self.words:,}", f"words ({self.method})"),
            (kept_percent(self.selection.counts()), "of the text used"),
            *((f"{count:,}", happened) for happened, count in repairs.items() if count),
        ]
        is_written = self.method not in ("extractive", "none")
        return checked_page(
            self.source,
            self.text,
            self.sentences,
            facts,
            title=title,
            signature=self.signature,
            query=self.query,
            notes=[*self.notes, *["It was cut at a length limit."] * (self.stop_reason == "length")],
            appendices=[("What the model read", self.selection.text)] * is_written,
        )

    def _repairs(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("unsupported", "replaced", "retried", "removed")}

    def __str__(self) -> str:
        return self.text
