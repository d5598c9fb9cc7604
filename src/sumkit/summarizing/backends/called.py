"""What a service and a function share: they are called and waited for, many at once, and each call costs."""

import copy
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from sumkit.errors import DocumentError
from sumkit.parallel import map_in_order
from sumkit.summarizing.backends.answers import Answer
from sumkit.summarizing.backends.backend import Backend, Draft, Passage
from sumkit.summarizing.backends.calls import Calls, Limits
from sumkit.summarizing.backends.faults import RefusalError, WindowError
from sumkit.summarizing.backends.usage import Usage
from sumkit.text.tokens import TokenCounter

# After a request proves too long, the window is this share of it: with the service's figure, and without.
_SHRINK_WHEN_TOLD, _SHRINK = 0.8, 0.6


class Question(NamedTuple):
    """A passage, ready to send."""

    identity: Any  # All that the answer depends on, or None if that is not known.
    tokens: int
    answer_tokens: int  # what is set aside in the window
    call: Callable[[Callable[[Answer], None]], Answer]  # It is given where to report answers that it rejects.


class CalledBackend(Backend):
    """Each document has a copy, so what it learns of the window and what it costs are that document's alone.

    A rerun therefore asks each document the same questions, whatever order the answers come in.
    """

    reads_gaps = True

    def __init__(self, limits: Limits, meter: TokenCounter, window: int | None, is_dry_run: bool) -> None:
        self.limits, self.window = limits, window or sys.maxsize
        self._meter, self._is_dry_run = meter, is_dry_run
        self._calls: Calls | None = None
        self._bills: list[tuple[Question, Answer | None, bool]] = []

    def question(self, passage: Passage) -> Question:
        raise NotImplementedError

    def check_whole(self, question: Question, answer: Answer) -> None:
        """Raise WindowError if the answer shows that the model read only a part."""

    def open_calls(self) -> Calls:
        return Calls(self.limits, is_dry_run=self._is_dry_run)

    def for_document(self, calls: Calls) -> Self:
        """A copy, to be used while holding `calls.turn`."""
        backend = copy.copy(self)
        backend._calls, backend._bills = calls, []
        return backend

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        if self._calls is None:
            with self.open_calls() as calls, calls.turn:
                return self.for_document(calls).write(passages)
        calls, questions = self._calls, list(map(self.question, passages))

        def ask(question: Question) -> Answer | DocumentError:
            try:
                return self._ask(calls, question)
            except DocumentError as error:  # The other parts are still asked for, and kept.
                return error

        threads = max(min(len(questions), self.limits.concurrency), 1)
        with calls.waiting():
            answers = list(map_in_order(ask, questions, threads, waits=True))
        return list(map(self._draft, passages, questions, answers, strict=True))

    def usage(self, document: str) -> Usage:
        usage, estimated, counted = Usage(), 0, 0
        for question, answer, is_reused in self._bills:
            sent = (answer and answer.sent) or question.tokens
            estimated, counted = estimated + question.tokens, counted + sent
            if is_reused:
                usage.reused += 1
                continue
            usage.requests += 1
            usage.tokens_sent += sent
            usage.tokens_received += (answer.received or self._meter(answer.text)) if answer else 0
        # The document is counted here, at the rate that the service's counts bear to ours.
        whole = round(self._meter.count_long(document) * counted / estimated) if estimated else 0
        return replace(usage, tokens_saved=max(whole - counted, 0))

    def _ask(self, calls: Calls, question: Question) -> Answer:
        def bill(answer: Answer | None, is_reused: bool = False) -> None:
            self._bills.append((question, answer, is_reused))

        answer, is_reused = calls.ask(question.identity, lambda: question.call(bill))
        bill(answer, is_reused)
        if answer is None:
            return Answer("")
        self.check_whole(question, answer)
        return answer

    def _draft(self, passage: Passage, question: Question, answer: Answer | DocumentError) -> Draft:
        if isinstance(answer, Answer):
            return Draft(answer.text, answer.finished)
        if passage.faults and isinstance(answer, WindowError | RefusalError):
            return Draft("")  # The first draft stands, less its faults.
        if isinstance(answer, WindowError):
            size = min(question.tokens + question.answer_tokens, self.window)
            share = _SHRINK_WHEN_TOLD if answer.window else _SHRINK
            self.window = min(int(size * share), answer.window or size)
        raise answer
