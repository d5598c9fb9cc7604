"""From documents to summaries with one backend: plan each, have all the passages written, and finish each."""

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from sumkit import __version__
from sumkit.checking.checker import Checker
from sumkit.errors import InputError
from sumkit.filtering.named_scorers import open_scorer
from sumkit.filtering.options import Patterns, ScorerOptions
from sumkit.filtering.reranking import reranker_name
from sumkit.filtering.selection import Selection
from sumkit.summarizing.backends.backend import Backend, Passage
from sumkit.summarizing.drafting import Drafter
from sumkit.summarizing.endings import count_words
from sumkit.summarizing.fitting import InputFitter
from sumkit.summarizing.options import EXTRACTIVE, SummarizerOptions
from sumkit.summarizing.pieces import CheckedText
from sumkit.summarizing.plan import (
    FEWEST_CHAT_WORDS,
    ExtractPlan,
    InstructedPlan,
    Plan,
    RewordingPlan,
    Settings,
    Written,
)
from sumkit.summarizing.request import Request
from sumkit.summarizing.single_pass import SinglePass
from sumkit.summarizing.summary import StopReason, Summary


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
        self.signature = _signature(backend, options, checker)

    def with_backend(self, backend: Backend) -> "Composer":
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
        """None for a single pass."""
        options, backend, length = self._options, self.backend, request.length
        if not self._follows_length or not any(map(str.strip, request.texts)):
            return None
        style = options.style or ("lines" if options.model == EXTRACTIVE else "paragraphs")
        settings = Settings(
            backend, self.fitter.filter, keep, options.budget, style, options.model == EXTRACTIVE
        )
        if backend.reads_gaps:
            # A window that cannot hold our instructions may still hold a single pass's few words.
            has_room = backend.fits(Passage("", request.query, min(length.aim, FEWEST_CHAT_WORDS)))
            is_needed = request.words > length.most or request.query
            return InstructedPlan(request, settings) if has_room and is_needed else None
        if request.words <= length.most:
            return None
        if self._is_extractive:
            plan = ExtractPlan(request, settings)
            return plan if plan.selection.text else None  # A single pass can cut a sentence that is too long.
        if request.suits_one_call and backend.fits(Passage(request.index.document.text)):
            return None
        return RewordingPlan(request, settings)

    def _select(self, requests: list[Request], keep: Patterns) -> list[Selection]:
        if len(requests) == 1 and isinstance(requests[0].source, Mapping):
            return [self.fitter.select_across(requests[0].source, requests[0].query, keep)]
        return self.fitter.select([str(r.source) for r in requests], [r.query for r in requests], keep)

    def _single_pass(self, request: Request, selection: Selection) -> Plan:
        """The model does not see a document so short that it could only invent."""
        options, backend, query = self._options, self.backend, request.query
        names = list(request.source) if isinstance(request.source, Mapping) else []
        text = self.fitter.text(selection, names) if any(map(str.strip, request.texts)) else ""
        if not text.strip() and any(map(str.strip, request.texts)) and not options.raw:
            raise InputError(f"Nothing fits in a budget of {selection.budget} tokens. Raise `budget`.")
        is_whole, is_asked = selection.text == selection.document, query and backend.reads_query
        if is_whole and query and not is_asked and text.strip():
            request.notes.append(
                "The query had no effect: this model takes no instructions, and the whole document fit. "
                "Set a smaller `budget`, so that the query chooses what it reads."
            )
        is_short = backend.is_too_short(text.strip()) or (
            self._follows_length and request.words <= request.length.most
        )
        is_short = is_short and count_words(text) <= (options.max_words or len(text))
        if not text.strip() or (is_short and is_whole and not is_asked and not options.raw):
            (sentences,) = self._checker.check_indexed([request.index], [text.strip()])
            return _Unwritten(selection, CheckedText.of(text.strip(), sentences))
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
        return Summary(
            text.text,
            replace(selection, replaced_characters=request.replaced_characters)
            if request.replaced_characters
            else selection,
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


class _Unwritten:
    def __init__(self, selection: Selection, text: CheckedText) -> None:
        self.selection, self._text = selection, text
        self.passages: list[Passage] = []

    def finish(self, drafts: object) -> Written:
        return Written(self._text, stop_reason="short" if self._text.text else "empty")


def _length_notes(request: Request, options: SummarizerOptions, words: int) -> list[str]:
    if words < (options.min_words or 0):
        return [f"The summary falls short of `min_words={options.min_words}`."]
    if options.length and not request.length.least <= words <= request.length.most:
        side = "falls short of" if words < options.length else "is over"
        return [f"The summary {side} `length={options.length}`."]
    return []


def _signature(backend: Backend, options: SummarizerOptions, checker: Checker) -> str:
    is_named = isinstance(options.scorer, str | os.PathLike | None)
    settings = {
        "scorer": options.scorer or "auto" if is_named else type(options.scorer).__name__,
        "reranker": None if options.reranker is None else reranker_name(options.reranker),
        "selector": options.selector,
        "filtration": options.filtration or None,
        "budget": options.budget or "auto",
        **{
            name: getattr(options, name) for name in ("language", "length", "min_words", "max_words", "style")
        },
        "seed": None if options.temperature else options.seed or None,
        "raw": "yes" if options.raw else None,
        "check": checker.signature.split("|")[1].removeprefix("model:")
        if options.check or options.check_model
        else None,
        "sumkit": __version__,
    }
    stated = (f"{name}:{value}" for name, value in settings.items() if value is not None)
    return "|".join(["summarize", backend.signature, *stated])
