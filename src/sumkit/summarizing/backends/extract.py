"""No model at all: the filter's choice is the summary, one sentence a line."""

import sys
from collections.abc import Sequence

from sumkit.filtering.formats import read_outline
from sumkit.filtering.outline import CONTEXT, WHOLE
from sumkit.measures.baselines import lead_extracts
from sumkit.measures.batch import Batch
from sumkit.summarizing.backends.backend import Backend, Draft, Passage
from sumkit.summarizing.endings import count_words
from sumkit.summarizing.lengths import length_for
from sumkit.summarizing.options import EXTRACTIVE, SummarizerOptions
from sumkit.text.tokens import TokenCounter, token_counter


class ExtractBackend(Backend):
    """It writes only in a single pass. A plan lays its own extract out."""

    signature = "model:extractive"
    method = EXTRACTIVE
    takes_length = stays_within_document = True

    def __init__(self, options: SummarizerOptions) -> None:
        words = TokenCounter("words", count_words)
        self.counter = words if options.tokenizer is None else token_counter(options.tokenizer)
        self._options, self._language = options, options.language

    def usual_budget(self, text: str) -> int:
        return length_for(count_words(text), self._options).aim

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        prose = [passage.text for passage in passages if not _needs_its_lines(passage.text)]
        batch = Batch(prose)
        extracts = lead_extracts(batch, batch.columns[0], sys.maxsize, self._language)
        by_line = {text: extract.text for text, extract in zip(prose, extracts, strict=True)}
        return [Draft(by_line.get(passage.text, passage.text)) for passage in passages]


def _needs_its_lines(text: str) -> bool:
    """Quoted mail, transcripts, code and tables would be misread at one sentence a line."""
    outline = read_outline(text)
    return (
        bool(outline.margins)
        or outline.timed
        or any(role in (WHOLE, CONTEXT) for _, _, role in outline.blocks)
    )
