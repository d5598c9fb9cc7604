"""No model at all: the filter's choice is the summary, one sentence a line."""

import sys
from collections.abc import Sequence
from typing import Any

from sumkit.filtering.formats import read_outline
from sumkit.filtering.outline import CONTEXT, WHOLE
from sumkit.measures.baselines import lead_extracts
from sumkit.measures.batch import Batch
from sumkit.summarizing.backends.backend import Backend, Draft, Passage
from sumkit.summarizing.endings import count_words
from sumkit.text.tokens import TokenCounter, token_counter

# An extract's words grow with the cube root of its document's: up to 100 for 1,000, and 200 for 8,000.
_EXTRACT_SCALE = 10


class ExtractBackend(Backend):
    signature = "model:extractive"
    stays_within_document = True

    def __init__(self, tokenizer: Any, max_words: int | None, language: str | None) -> None:
        words = TokenCounter("words", count_words)
        self.counter = words if tokenizer is None else token_counter(tokenizer)
        self._max_words, self._language = max_words, language

    def usual_budget(self, text: str) -> int:
        return self._max_words or max(round(_EXTRACT_SCALE * self.counter.count_long(text) ** (1 / 3)), 1)

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        prose = [text for text, _ in passages if not _needs_its_lines(text)]
        batch = Batch(prose)
        extracts = lead_extracts(batch, batch.columns[0], sys.maxsize, self._language)
        by_line = {text: extract.text for text, extract in zip(prose, extracts, strict=True)}
        return [Draft(by_line.get(text, text)) for text, _ in passages]


def _needs_its_lines(text: str) -> bool:
    """Quoted mail, transcripts, code and tables would be misread at one sentence a line."""
    outline = read_outline(text)
    return (
        bool(outline.margins)
        or outline.timed
        or any(role in (WHOLE, CONTEXT) for _, _, role in outline.blocks)
    )
