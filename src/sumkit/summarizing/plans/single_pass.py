"""One call of the model, on as much of the document as it should read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sumkit.checking.sentences import CheckedSentence, SourceSpan, copied_sentence
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.backend import Backend, Passage
from sumkit.summarizing.citations import quote
from sumkit.summarizing.drafting import CheckedDraft
from sumkit.summarizing.pieces import CheckedText, Piece
from sumkit.summarizing.plans.plan import Written
from sumkit.summarizing.request import Request


@dataclass(frozen=True)
class SinglePass:
    request: Request
    selection: Selection
    passages: list[Passage]
    backend: Backend
    style: str | None

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        (draft,) = drafts
        text, replaced, removed = draft.text, 0, draft.removed
        failed = sum(not sentence.supported for sentence in text.sentences)
        if self.backend.repair == "replace" and failed:
            text = self._with_sources_for_failures(text)
            replaced = len(text.pieces) - (len(draft.text.pieces) - failed)
            removed += failed - replaced
        if self.style and not self.backend.reads_gaps:
            text = _in_style(text, self.style)
        return Written(text, draft.finished, replaced, draft.retried, removed)

    def _with_sources_for_failures(self, text: CheckedText) -> CheckedText:
        """A sentence with no source, or with one that the summary already has, is left out."""
        said = {span for sentence in text.sentences if sentence.supported for span in sentence.sources}

        def repaired(sentence: CheckedSentence) -> list[CheckedSentence]:
            if sentence.supported:
                return [sentence]
            words = set(sentence.text.casefold().split())

            def overlap(span: SourceSpan) -> int:
                return len(words.intersection(quote(self.request.source, span).casefold().split()))

            best = max(sentence.sources, key=overlap, default=None)
            if best is None or best in said:
                return []
            said.add(best)
            return [copied_sentence(quote(self.request.source, best), (best,))]

        return text.edited(repaired)


@dataclass(frozen=True)
class Unwritten:
    """A document that is empty, or so short that it stands as it is."""

    selection: Selection
    text: CheckedText
    passages: list[Passage] = field(default_factory=list)

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        return Written(self.text, stop_reason="short" if self.text.text else "empty")


def _in_style(text: CheckedText, style: str) -> CheckedText:
    first, later = {"paragraphs": ("", " "), "bullets": ("- ", "\n- "), "lines": ("", "\n")}[style]
    return CheckedText(
        [Piece(later if place else first, piece.sentence) for place, piece in enumerate(text.pieces)]
    )
