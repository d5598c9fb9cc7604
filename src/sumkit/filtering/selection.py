"""What a filter returns."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Protocol

from sumkit.text.tokens import TokenCounter

_NOTHING_FITS = (
    "Nothing was kept: no sentence, table row or piece of code fits with the headings, labels and lines "
    "that it rests on. Raise `budget`."
)
_NOTHING_RELEVANT = "Nothing in the text seems to bear on the query."


@dataclass(frozen=True, slots=True)
class Sentence:
    """`document[start:end]`. A speaker's label, a heading, a table row or a piece of code is one too."""

    start: int
    end: int
    score: float  # 0-1, comparable within one document
    kept: bool
    is_label: bool = False  # a heading, a speaker's label or the like, which is kept for the sake of others


@dataclass(frozen=True, slots=True)
class Passage:
    """What is kept of one of the texts that share a budget."""

    name: Any  # its key in the dict, or its index in the list
    text: str  # empty if nothing is kept
    sentences: list[Sentence]  # every one, kept or not, with offsets into the text that was given
    document: str = field(repr=False)  # that text


class Details(Protocol):
    relevant: bool | None

    def sentences(self) -> list[Sentence]: ...

    def passages(self) -> list[Passage]: ...


@dataclass(frozen=True)
class Selection:
    """The kept text, and the evidence: which of the document's sentences it holds."""

    text: str
    tokens: int
    budget: int
    document: str = field(repr=False)
    replaced_characters: int  # halves of broken emoji, now U+FFFD in `document` and `text`
    signature: str = field(repr=False, compare=False)
    _counter: TokenCounter = field(repr=False, compare=False)
    _find_details: Callable[[], Details] = field(repr=False, compare=False)
    query: str | None = field(default=None, repr=False, compare=False)
    unmatched_keep: tuple[str, ...] = ()  # the `keep` patterns that match nothing in the whole input

    @cached_property
    def tokenizer(self) -> str:
        return self._counter.name

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Every sentence of the document, kept or not."""
        return self._details.sentences()

    @property
    def sentence_counts(self) -> tuple[int, int]:
        """How many sentences are kept, and how many there are. Labels and headings do not count."""
        kept = [sentence.kept for sentence in self.sentences if not sentence.is_label]
        return sum(kept), len(kept)

    @cached_property
    def passages(self) -> list[Passage]:
        """From `select_across`, one for each of its texts, in order."""
        return self._details.passages()

    @cached_property
    def relevant(self) -> bool | None:
        """Whether anything in the text seems to bear on the query. None without a query."""
        return self._details.relevant if self.query else None

    @property
    def nothing_fits(self) -> bool:
        """The document has text, but no part of it fits the budget with the lines that it rests on."""
        return not self.text and bool(self.document.strip()) and self.relevant is not False

    @property
    def notes(self) -> list[str]:
        """What the user should know of this result."""
        return [_NOTHING_FITS] * self.nothing_fits + [_NOTHING_RELEVANT] * (self.relevant is False)

    @cached_property
    def _details(self) -> Details:
        return self._find_details()

    @cached_property
    def document_tokens(self) -> int:
        """The whole document's size. Counting it takes longer than filtering did."""
        return self.tokens if self.text == self.document else self._counter.count_long(self.document)

    def counts(self) -> Counter[str]:
        """What a job adds up. Characters stand in for tokens, which are slow to count."""
        is_empty = not self.document or self.document.isspace()
        return Counter(
            rows=1,
            empty_rows=int(is_empty),
            whole_rows=int(not is_empty and self.text == self.document),
            rows_without_room=int(self.nothing_fits),
            unrelated_rows=int(self.relevant is False),
            characters=len(self.document),
            kept_characters=len(self.text),
        )

    def to_html(self, title: str = "Kept sentences") -> str:
        from sumkit.filtering.outcome import kept_percent
        from sumkit.filtering.page import Kept, selection_page

        passages = self.passages or [Passage(None, self.text, self.sentences, self.document)]
        kept = [
            Kept(one.name, s.start, s.end, s.score, s.is_label)
            for one in passages
            for s in one.sentences
            if s.kept
        ]
        facts = [
            ("{:,} of {:,}".format(*self.sentence_counts), "sentences kept"),
            (kept_percent(self.counts()), "of the text"),
            (f"{self.tokens:,} of {self.budget:,}", "tokens"),
        ]
        details = {name: getattr(self, name) for name in ("query", "notes", "signature")}
        documents = {one.name: one.document for one in passages}
        return selection_page(self.text, documents, kept, title=title, facts=facts, **details)

    def __getstate__(self) -> dict[str, Any]:
        """What is worked out on first use is worked out now, since a tokenizer may not pickle."""
        names = ("tokenizer", "sentences", "passages", "relevant", "document_tokens")
        lazy = {name: getattr(self, name) for name in names}
        return {name: value for name, value in vars(self).items() if not name.startswith("_")} | lazy

    def to_dict(self) -> dict[str, Any]:
        names = (
            "text",
            "tokens",
            "budget",
            "tokenizer",
            "document_tokens",
            "replaced_characters",
            "signature",
            "relevant",
            "notes",
        )
        unmatched = {"unmatched_keep": list(self.unmatched_keep)}
        return {name: getattr(self, name) for name in names} | unmatched | self._offsets()

    def _offsets(self) -> dict[str, Any]:
        """A reader of JSON has the inputs and not `document`, so a passage's offsets point into it."""
        if not self.passages:
            return {"sentences": list(map(asdict, self.sentences))}
        passages: list[dict[str, Any]] = [
            {"name": one.name, "text": one.text, "sentences": list(map(asdict, one.sentences))}
            for one in self.passages
        ]
        named = [{"name": one["name"]} | sentence for one in passages for sentence in one["sentences"]]
        return {"sentences": named, "passages": passages}

    def __str__(self) -> str:
        return self.text
