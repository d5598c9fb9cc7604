"""A summary of the document's own best sentences."""

from collections.abc import Sequence

from sumkit.checking.sentences import copied_sentence
from sumkit.summarizing.backends.backend import Passage
from sumkit.summarizing.drafting import CheckedDraft
from sumkit.summarizing.extracting.evidence import Evidence
from sumkit.summarizing.extracting.filling import Filled, fill
from sumkit.summarizing.extracting.layout import lay_out
from sumkit.summarizing.pieces import CheckedText
from sumkit.summarizing.plans.plan import NoRoomError, Settings, Written
from sumkit.summarizing.request import Request


class ExtractPlan:
    def __init__(self, request: Request, settings: Settings) -> None:
        self._request, self._style, self._evidence = request, settings.style, settings.evidence(request)
        self._filled = fill(self._evidence, request.length)
        if not any(self._evidence.is_statement[self._filled.units]):
            raise NoRoomError("No sentence of the document is short enough. Raise `length`.")
        self.passages: list[Passage] = []
        self.selection = settings.selection(request, self._evidence, self._filled.units)

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        return Written(written_out(self._request, self._evidence, self._filled, self._style))


def written_out(request: Request, evidence: Evidence, filled: Filled, style: str) -> CheckedText:
    """A model's wording where there is one, and otherwise the unit itself."""
    reworded = {unit for wording in filled.wordings.values() for unit in wording.units}
    sentences = {first: wording.sentence for first, wording in filled.wordings.items() if wording.sentence}
    shown = {unit for unit in filled.units if evidence.is_statement[unit]}
    for unit in shown - reworded:
        follows_its_source = unit - 1 in shown and unit != evidence.main_point
        text = evidence.tidied(unit, follows_its_source=follows_its_source)
        sentences[unit] = copied_sentence(text, request.index.spans([unit]))
    return lay_out(evidence, sentences, style)
