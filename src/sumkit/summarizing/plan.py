"""What a summary is made from, and how its parts come together. These are the plans that follow a length."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from sumkit.checking.sentences import CheckedSentence, copied_sentence
from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.options import Budget, Patterns, parse_budget
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.backend import Backend, Passage
from sumkit.summarizing.drafting import CheckedDraft
from sumkit.summarizing.evidence import Evidence
from sumkit.summarizing.filling import Wording, fill
from sumkit.summarizing.grouping import split_evenly
from sumkit.summarizing.layout import lay_out
from sumkit.summarizing.lengths import about
from sumkit.summarizing.pieces import CheckedText
from sumkit.summarizing.request import Request
from sumkit.summarizing.rewording import is_sound

# An encoder-decoder writes about this many words well, and reads this many words for each.
_WORDS_A_CALL, _READ_FOR_EACH_WORD = 55, 1.5
# The same for a chat model, which also reads any document of up to the last of these whole.
FEWEST_CHAT_WORDS, _CHAT_READ_FOR_EACH_WORD, _LEAST_CHAT_EVIDENCE = 60, 5, 1000
# Evidence that does not fit is shrunk by this factor.
_SHRINK = 0.8
# A sentence that shares its sources and this much of its words with an earlier one says nothing new.
_REPEAT = 0.8


class Written(NamedTuple):
    """A summary's text, and how many of the model's sentences were replaced, asked for again or left out."""

    text: CheckedText
    finished: bool = True
    replaced: int = 0
    retried: int = 0
    removed: int = 0
    stop_reason: Literal["short", "empty"] | None = None  # if nothing had to be written


class Plan(Protocol):
    @property
    def selection(self) -> Selection: ...

    @property
    def passages(self) -> list[Passage]:
        """What the backend is to write about."""

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        """Join the drafts of the passages."""


class Settings(NamedTuple):
    backend: Backend
    filter: Filter
    keep: Patterns
    budget: Budget | None
    style: str
    verbatim: bool = False

    def evidence(self, request: Request) -> Evidence:
        # A scorer that cannot follow a query leaves it to a model that reads it.
        leaves_query = self.backend.reads_query and not self.filter.ranker.follows_query
        query = None if leaves_query else request.query
        chooser = self.filter.chooser(self.backend.counter, self.keep, [query])
        return Evidence(
            request.index.document, chooser, query, verbatim=self.verbatim, for_model=self.backend.reads_gaps
        )

    def selection(self, request: Request, evidence: Evidence, units: list[int]) -> Selection:
        document, counter = evidence.document, self.backend.counter
        return self.filter.selection_of(
            document, units, evidence.scores, counter, request.replaced_characters
        )


class ExtractPlan:
    """The document's own best sentences."""

    def __init__(self, request: Request, settings: Settings) -> None:
        self._request, self._style = request, settings.style
        self._evidence = settings.evidence(request)
        self.passages: list[Passage] = []
        self.selection = settings.selection(request, self._evidence, self._plan(settings))

    def _plan(self, settings: Settings) -> list[int]:
        self._filled = fill(self._evidence, self._request.length)
        return self._filled.units

    def finish(self, drafts: Sequence[CheckedDraft]) -> Written:
        evidence, (units, wordings) = self._evidence, self._filled
        reworded = {unit for wording in wordings.values() for unit in wording.units}
        sentences = {first: wording.sentence for first, wording in wordings.items() if wording.sentence}
        shown = {unit for unit in units if evidence.is_statement[unit]}
        for unit in shown - reworded:
            text = evidence.tidied(unit, follows_its_source=unit - 1 in shown and unit != evidence.main_point)
            sentences[unit] = copied_sentence(text, self._request.index.spans([unit]))
        return Written(lay_out(evidence, sentences, self._style))


class RewordingPlan(ExtractPlan):
    """An encoder-decoder condenses each group of the evidence. Where it errs, the source sentence stands."""

    def _plan(self, settings: Settings) -> list[int]:
        request, evidence, aim = self._request, self._evidence, self._request.length.aim
        count = max(round(aim / _WORDS_A_CALL), 1)
        for units in _shrinking(request, evidence, settings, round(aim * _READ_FOR_EACH_WORD)):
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
        return units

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
        self._filled = fill(evidence, self._request.length, wordings)
        return super().finish(drafts)._replace(replaced=replaced, removed=removed)


class InstructedPlan:
    """A model that takes instructions gets the evidence in one call, or in as few as its window allows."""

    def __init__(self, request: Request, settings: Settings) -> None:
        self._request, self._settings = request, settings
        evidence, aim = settings.evidence(request), request.length.aim
        wanted = max(aim * _CHAT_READ_FOR_EACH_WORD, _LEAST_CHAT_EVIDENCE)
        for units in _shrinking(request, evidence, settings, request.words if settings.budget else wanted):
            self.selection = settings.selection(request, evidence, units)
            statements = [unit for unit in units if evidence.is_statement[unit]]
            for count in range(1, max(aim // FEWEST_CHAT_WORDS, 1) + 1):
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


def _shrinking(request: Request, evidence: Evidence, settings: Settings, words: int) -> Iterator[list[int]]:
    """The best units that have this many words and are within the budget, then ever fewer."""
    document, counter = evidence.document, settings.backend.counter
    limit = parse_budget(settings.budget) if settings.budget else None
    if isinstance(limit, float):
        limit = int(limit * counter.count_long(document.text))
    length = about(min(words, request.words, int(limit or words)))
    while length.aim:
        units = list(range(len(document))) if length.aim >= request.words else fill(evidence, length).units
        tokens = counter.count_long(settings.filter.joined(document, units)) if limit else 0
        if units and tokens <= (limit or 0):
            yield units
        length = about(
            min(int(length.aim * (limit / tokens if limit and tokens > limit else _SHRINK)), length.aim - 1)
        )
    raise InputError(
        "No sentence of the document fits beside the instructions and the summary. "
        "Give a larger `budget` or `window`, a shorter `length`, or pin less with `keep`."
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
