"""Having a backend write, and checking what it wrote. One that can take a correction is asked once more."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sumkit.checking.checker import Checker
from sumkit.checking.index import DocumentIndex
from sumkit.checking.sentences import CheckedSentence
from sumkit.summarizing.backends.backend import Backend, Draft, Passage
from sumkit.summarizing.endings import end_cleanly
from sumkit.summarizing.options import SummarizerOptions
from sumkit.summarizing.pieces import CheckedText

# Models also write the mark with three full stops.
_GAP = re.compile(r" ?\[(?:…|\.\.\.)\]")


@dataclass(frozen=True)
class CheckedDraft:
    text: CheckedText
    finished: bool  # false if a limit cut it
    retried: int = 0  # the sentences for which the backend was asked again
    removed: int = 0


@dataclass(frozen=True)
class Drafter:
    backend: Backend
    checker: Checker
    options: SummarizerOptions

    def write(self, indexes: Sequence[DocumentIndex], passages: Sequence[Passage]) -> list[CheckedDraft]:
        """A draft of each passage, checked against the whole document that it is from."""
        drafts = self._attempt(indexes, passages)
        if self.backend.repair != "retry":
            return drafts
        again = {
            row: corrected
            for row, (passage, draft) in enumerate(zip(passages, drafts, strict=True))
            if (corrected := passage._replace(faults=_faults(draft))).faults and self.backend.fits(corrected)
        }
        second_drafts = self._attempt([indexes[row] for row in again], list(again.values()))
        for (row, passage), second in zip(again.items(), second_drafts, strict=True):
            drafts[row] = replace(second if second.text.pieces else drafts[row], retried=len(passage.faults))
        return list(map(_without_inventions, drafts))

    def _attempt(self, indexes: Sequence[DocumentIndex], passages: Sequence[Passage]) -> list[CheckedDraft]:
        if not passages:
            return []
        drafts = list(map(self._ended, self.backend.write(passages), passages, indexes, strict=True))
        checked = self.checker.check_indexed(indexes, [draft.text for draft in drafts])
        return [
            CheckedDraft(CheckedText.of(draft.text, sentences), draft.finished)
            for draft, sentences in zip(drafts, checked, strict=True)
        ]

    def _ended(self, draft: Draft, passage: Passage, index: DocumentIndex) -> Draft:
        """Without gap marks, on a whole sentence, and within the limits."""
        backend, text = self.backend, draft.text.strip()
        if backend.reads_gaps and passage.text != index.document.text:
            text = re.sub(r"\n{3,}", "\n\n", _GAP.sub("", text)).strip()
        if self.options.raw:
            return draft._replace(text=text)
        # An answer to a query may outgrow a short document.
        is_bounded = backend.stays_within_document and not (passage.query and backend.reads_query)
        longest = len(index.document.text.strip()) if is_bounded else None
        ended = end_cleanly(text, draft.finished, self.options.max_words, longest, self.options.language)
        return draft._replace(text=ended, finished=draft.finished and ended == text)


def _is_invention(sentence: CheckedSentence) -> bool:
    """A free paraphrase shares few words with its source, so that alone is only marked."""
    return not sentence.supported and bool(
        sentence.missing or sentence.misattributed or sentence.method == "entailment"
    )


def _faults(draft: CheckedDraft) -> tuple[str, ...]:
    inventions = filter(_is_invention, draft.text.sentences)
    return tuple(f'"{" ".join(sentence.text.split())}" ({sentence.reason})' for sentence in inventions)


def _without_inventions(draft: CheckedDraft) -> CheckedDraft:
    if not (count := len(_faults(draft))):
        return draft
    text = draft.text.edited(lambda sentence: [] if _is_invention(sentence) else [sentence])
    return replace(draft, text=text, removed=count)
