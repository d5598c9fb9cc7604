"""What a filter returns."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from sumkit.text.tokens import TokenCounter


@dataclass(frozen=True, slots=True)
class Sentence:
    """`document[start:end]`. A speaker's label, a heading, a table row or a piece of code is one too."""

    start: int
    end: int
    score: float  # 0-1, comparable within one document
    kept: bool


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
    _list_sentences: Callable[[], list[Sentence]] = field(repr=False, compare=False)

    @cached_property
    def tokenizer(self) -> str:
        return self._counter.name

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Every sentence of the document, kept or not."""
        return self._list_sentences()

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
            characters=len(self.document),
            kept_characters=len(self.text),
        )

    def to_html(self, title: str = "Kept sentences", summary: str | None = None) -> str:
        from sumkit.filtering.page import selection_page

        return selection_page(self, summary, title)

    def __getstate__(self) -> dict[str, Any]:
        """What is worked out on first use is worked out now, since a tokenizer may not pickle."""
        lazy = {name: getattr(self, name) for name in ("tokenizer", "sentences", "document_tokens")}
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
        )
        return {name: getattr(self, name) for name in names} | {
            "sentences": list(map(asdict, self.sentences))
        }

    def __str__(self) -> str:
        return self.text
