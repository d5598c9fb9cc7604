"""From documents to summaries with one backend: plan each, have all the passages written, and finish each."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from sumkit.checking.checker import Checker
from sumkit.errors import InputError
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import Patterns, ScorerOptions
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.backend import Backend, Passage
from sumkit.summarizing.drafting import Drafter
from sumkit.summarizing.endings import count_words
from sumkit.summarizing.fitting import InputFitter
from sumkit.summarizing.options import EXTRACTIVE, SummarizerOptions
from sumkit.summarizing.pieces import CheckedText
from sumkit.summarizing.plans.extract import ExtractPlan
from sumkit.summarizing.plans.instructed import InstructedPlan
from sumkit.summarizing.plans.plan import NoRoomError, Plan, Settings, Written
from sumkit.summarizing.plans.rewording import RewordingPlan
from sumkit.summarizing.plans.single_pass import SinglePass, Unwritten
from sumkit.summarizing.request import Request
from sumkit.summarizing.signature import signature_of
from sumkit.summarizing.summary import StopReason, Summary

_QUERY_UNUSED = (
    "The query had no effect: this model takes no instructions, and the whole document fit. "
    "Set a smaller `budget`, so that the query chooses what it reads."
)


class Composer:
    """`options` have what the model was trained with filled in."""

    def __init__(self, backend: Backend, options: SummarizerOptions, checker: Checker) -> None:
        self.backend, self._options, self._checker = backend, options, checker
        self._drafter = Drafter(backend, checker, options)
        self._is_extractive = backend.method == EXTRACTIVE
        scorer = open_scorer(options.scorer or "coverage", options.seed or 0)
        is_single_pass = options.raw or scorer.fills_window or backend.is_trained or options.states_one_call
        self._follows_length = not is_single_pass and (backend.takes_length or options.length is not None)
        is_summary_itself = self._is_extractive or (self._follows_length and not backend.reads_gaps)
        choice = options.only(ScorerOptions, scorer=scorer.for_extracts() if is_summary_itself else scorer)
        self.fitter = InputFitter(backend, choice, options.budget, options.threads)
        self.signature = signature_of(backend, options, checker, self._follows_length)

    def with_backend(self, backend: Backend) -> Composer:
        """The same, around a copy of its backend."""
        composer = copy.copy(self)
        composer.backend, composer._drafter = backend, replace(self._drafter, backend=backend)
        composer.fitter = copy.copy(self.fitter)
        composer.fitter.window = backend
        return composer

    def compose(self, requests: Sequence[Request], keep: Patterns) -> list[Summary]:
        plans = {row: plan for row, request in enumerate(requests) if (plan := self._plan(request, keep))}
        rest = [row for row in range(len(requests)) if row not in plans]
        selections = dict(zip(rest, self._select([requests[row] for row in rest], keep), strict=True))
        return self.write(requests, [plans.get(row) or selections[row] for row in range(len(requests))])

    def write(self, requests: Sequence[Request], prepared: Sequence[Plan | Selection]) -> list[Summary]:
        """A Selection is written in a single pass."""
        plans = [
            self._single_pass(request, plan) if isinstance(plan, Selection) else plan
            for request, plan in zip(requests, prepared, strict=True)
        ]
        wanted = [
            (request.index, passage)
            for request, plan in zip(requests, plans, strict=True)
            for passage in plan.passages
        ]
        for _, passage in wanted:
            self.backend.check_readable(passage.text)
        drafts = iter(self._drafter.write([index for index, _ in wanted], [passage for _, passage in wanted]))
        return [
            self._summary(request, plan.selection, plan.finish(list(islice(drafts, len(plan.passages)))))
            for request, plan in zip(requests, plans, strict=True)
        ]

    def _plan(self, request: Request, keep: Patterns) -> Plan | None:
        """None for a single pass, which can also cut a sentence that is too long."""
        options, kind = self._options, self._kind_of_plan(request)
        is_verbatim = options.model == EXTRACTIVE
        style = options.style or ("lines" if is_verbatim else "paragraphs")
        settings = Settings(self.backend, self.fitter.filter, keep, options.budget, style, is_verbatim)
        try:
            return kind(request, settings) if kind else None
        except NoRoomError:
            return None

    def _kind_of_plan(self, request: Request) -> Callable[[Request, Settings], Plan] | None:
        backend, is_asked = self.backend, request.query and self.backend.reads_gaps
        if not self._follows_length or request.is_empty or (request.is_short and not is_asked):
            return None
        if backend.reads_gaps:
            return InstructedPlan
        if self._is_extractive:
            return ExtractPlan
        is_one_call = request.suits_one_call and backend.fits(Passage(request.index.document.text))
        return None if is_one_call else RewordingPlan

    def _select(self, requests: list[Request], keep: Patterns) -> list[Selection]:
        if len(requests) == 1 and isinstance(requests[0].source, Mapping):
            return [self.fitter.select_across(requests[0].source, requests[0].query, keep)]
        return self.fitter.select([str(r.source) for r in requests], [r.query for r in requests], keep)

    def _single_pass(self, request: Request, selection: Selection) -> Plan:
        """The model does not see a document so short that it could only invent."""
        options, backend, query = self._options, self.backend, request.query
        names = list(request.source) if isinstance(request.source, Mapping) else []
        text = "" if request.is_empty else self.fitter.text(selection, names)
        if not text.strip():
            if not (request.is_empty or options.raw):
                raise InputError(f"Nothing fits in a budget of {selection.budget} tokens. Raise `budget`.")
            return Unwritten(selection, CheckedText([]))
        if selection.text == selection.document and not (query and backend.reads_query):
            request.notes += [_QUERY_UNUSED] * bool(query)
            is_short = backend.is_too_short(text.strip()) or (self._follows_length and request.is_short)
            if is_short and not options.raw and count_words(text) <= (options.max_words or len(text)):
                (sentences,) = self._checker.check_indexed([request.index], [text.strip()])
                return Unwritten(selection, CheckedText.of(text.strip(), sentences))
        return SinglePass(request, selection, [Passage(text, query, options.length)], backend, options.style)

    def _summary(self, request: Request, selection: Selection, written: Written) -> Summary:
        options, text, is_finished = self._options, written.text, written.finished
        is_changeable = not options.raw and self.backend.repair != "mark"
        most = request.length.most if options.length and is_changeable else options.max_words
        if most and not options.raw and count_words(text.text) > most:
            text, is_finished = text.within(most), False
        words = count_words(text.text)
        stop_reason: StopReason = written.stop_reason or ("finished" if is_finished else "length")
        if stop_reason != "empty":
            request.notes += _length_notes(request, options, words)
        if request.replaced_characters:
            selection = replace(selection, replaced_characters=request.replaced_characters)
        return Summary(
            text.text,
            selection,
            stop_reason,
            {"short": EXTRACTIVE, "empty": "none"}.get(stop_reason, self.backend.method),
            words,
            text.sentences,
            request.source,
            self.signature,
            tuple(request.notes),
            written.replaced,
            written.retried,
            written.removed,
            query=request.query,
        )


def _length_notes(request: Request, options: SummarizerOptions, words: int) -> list[str]:
    if words < (options.min_words or 0):
        return [f"The summary falls short of `min_words={options.min_words}`."]
    if options.length and not request.length.least <= words <= request.length.most:
        side = "falls short of" if words < options.length else "is over"
        return [f"The summary {side} `length={options.length}`."]
    return []
