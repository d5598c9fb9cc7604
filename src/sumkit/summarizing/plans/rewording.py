"""An encoder-decoder condenses each group of the evidence. Where it errs, the source sentence stands."""

from collections.abc import Sequence

from sumkit.summarizing.backends.backend import Passage
from sumkit.summarizing.drafting import CheckedDraft
from sumkit.summarizing.extracting.filling import Wording, fill
from sumkit.summarizing.extracting.grouping import split_evenly
from sumkit.summarizing.plans.extract import written_out
from sumkit.summarizing.plans.plan import Settings, Written, shrinking
from sumkit.summarizing.plans.soundness import is_sound
from sumkit.summarizing.request import Request

# An encoder-decoder writes about this many words well, and reads this many words for each.
_WORDS_A_CALL, _READ_FOR_EACH_WORD = 55, 1.5


class RewordingPlan:
    def __init__(self, request: Request, settings: Settings) -> None:
        evidence, aim = settings.evidence(request), request.length.aim
        self._request, self._style, self._evidence = request, settings.style, evidence
        count = max(round(aim / _WORDS_A_CALL), 1)
        for units in shrinking(request, evidence, settings, round(aim * _READ_FOR_EACH_WORD)):
            prose = [unit for unit in units if evidence.is_prose(unit)]
            self._groups = split_evenly(evidence, prose, count)
            total = sum(evidence.words[unit] for unit in prose) or 1
            self.passages = [
                Passage(
                    " ".join(evidence.sentences[unit] for unit in group),
                    words=round(min(aim / total, 1) * sum(evidence.words[unit] for unit in group)),
                )
                for group in self._groups
            ]
            if all(map(settings.backend.fits, self.passages)):
                break
        self.selection = settings.selection(request, evidence, units)

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        evidence, wordings, replaced, removed = self._evidence, [], 0, 0
        for group, draft in zip(self._groups, drafts, strict=True):
            unit_at = dict(zip(self._request.index.spans(group), group, strict=True))
            for sentence in draft.text.sentences:
                units = tuple(unit_at[span] for span in sentence.sources if span in unit_at)
                if not units:
                    removed += 1
                elif sentence.method == "copy":
                    wordings += [Wording((unit,)) for unit in units]
                elif len(units) == len(sentence.sources) and is_sound(sentence, units, evidence):
                    wordings.append(Wording(units, sentence))
                else:
                    wordings += [Wording((unit,)) for unit in units]
                    replaced += 1
        filled = fill(evidence, self._request.length, wordings)
        text = written_out(self._request, evidence, filled, self._style)
        return Written(text, replaced=replaced, removed=removed)
