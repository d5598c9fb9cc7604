"""A model that takes instructions gets the evidence in one call, or in as few as its window allows."""

from collections.abc import Sequence

from sumkit.checking.sentences import CheckedSentence
from sumkit.summarizing.backends.backend import Passage
from sumkit.summarizing.drafting import CheckedDraft
from sumkit.summarizing.extracting.grouping import split_evenly
from sumkit.summarizing.pieces import CheckedText
from sumkit.summarizing.plans.plan import NoRoomError, Settings, Written, shrinking
from sumkit.summarizing.request import Request

# No call is for fewer words than this.
_FEWEST_WORDS = 60
# It reads this many words for each that is wanted, and any document of up to the second number whole.
_READ_FOR_EACH_WORD, _LEAST_EVIDENCE = 5, 1000
# A sentence that shares its sources and this much of its words with an earlier one says nothing new.
_REPEAT = 0.8


class InstructedPlan:
    def __init__(self, request: Request, settings: Settings) -> None:
        self._request, self._settings = request, settings
        aim = request.length.aim
        if not settings.backend.fits(Passage("", request.query, min(aim, _FEWEST_WORDS))):
            raise NoRoomError("The model's window cannot hold the instructions.")
        evidence = settings.evidence(request)
        wanted = max(aim * _READ_FOR_EACH_WORD, _LEAST_EVIDENCE)
        for units in shrinking(request, evidence, settings, request.words if settings.budget else wanted):
            self.selection = settings.selection(request, evidence, units)
            statements = [unit for unit in units if evidence.is_statement[unit]]
            for count in range(1, max(aim // _FEWEST_WORDS, 1) + 1):
                groups = split_evenly(evidence, statements, count)
                texts = [
                    settings.filter.joined(evidence.document, sorted(evidence.with_needs(group)))
                    for group in groups
                ]
                texts = texts if len(groups) > 1 else [self.selection.text]
                self.passages = [Passage(text, request.query, round(aim / len(texts))) for text in texts]
                if all(map(settings.backend.fits, self.passages)):
                    return

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        separator = "\n\n" if self._settings.style == "paragraphs" else "\n"
        text = drafts[0].text if len(drafts) == 1 else CheckedText.joined([d.text for d in drafts], separator)
        return Written(
            text if self._settings.backend.repair == "mark" else _without_repeats(text),
            finished=all(draft.finished for draft in drafts),
            retried=sum(draft.retried for draft in drafts),
            removed=sum(draft.removed for draft in drafts),
        )


def _without_repeats(text: CheckedText) -> CheckedText:
    said: list[tuple[CheckedSentence, set[str]]] = []

    def if_new(sentence: CheckedSentence) -> list[CheckedSentence]:
        words = set(sentence.text.casefold().split())
        for earlier, shared in said:
            if earlier.sources == sentence.sources and len(words & shared) > _REPEAT * len(words | shared):
                return []
        said.append((sentence, words))
        return [sentence]

    return text.edited(if_new)
