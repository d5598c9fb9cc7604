"""One run's calls of a service or a function: how many at once, for how long, and how often."""

import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sumkit.errors import DocumentError, ModelError
from sumkit.summarizing.backends.answers import Answer, Answers
from sumkit.summarizing.backends.faults import ForbiddenError, RefusalError, TransientError, UnreachableError

logger = logging.getLogger("sumkit")

# In seconds. The wait doubles from the first to the longest, unless the service names one.
_FIRST_WAIT, _LONGEST_WAIT, _LONGEST_RETRY_AFTER, _WAIT_WORTH_SAYING = 0.5, 30, 600, 5
# If this many documents fail before any is answered, the fault is not in the documents.
_MOST_FAILURES_AT_THE_START = 8


class Limits(NamedTuple):
    concurrency: int
    timeout: float | None
    retries: int


class Calls:
    """Leaving its block complete and with no error discards the kept answers."""

    def __init__(self, limits: Limits, *, is_dry_run: bool = False) -> None:
        self.limits, self.is_dry_run = limits, is_dry_run
        self.is_complete = True  # False once there is reason to run again.
        # Documents plan and check one at a time. That work holds the GIL, so side by side it would only
        # delay the first requests, and starve the threads that send them.
        self.turn = threading.Lock()
        self._answers, self._slots = Answers(), threading.Semaphore(limits.concurrency)
        self._stopped, self._fault = threading.Event(), ModelError("The run was stopped.")
        self._in_flight: set[Future[Answer]] = set()
        self._dropped: Future[Answer] = Future()  # Done once nobody will wait for what is in flight.
        self._paused_until, self._suspect_failures = 0.0, 0
        self._is_reachable = self._has_answers = self._has_kept_answers = False

    def __enter__(self) -> Calls:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._stopped.set()
        try:
            if in_flight := list(self._in_flight):
                if kind is KeyboardInterrupt:
                    logger.info("Waiting for the answers on their way. Ctrl-C again drops them.")
                wait(in_flight, self.limits.timeout)
        finally:
            self._dropped.cancel()
            self._dropped.set_running_or_notify_cancel()
        if self.is_dry_run:
            return
        if kind is None and self.is_complete:
            self._answers.discard()
        elif self._has_kept_answers:
            logger.info("Finished answers are kept. Run the same again to ask only for the rest.")

    def ask(self, question: Any, call: Callable[[], Answer]) -> tuple[Answer | None, bool]:
        """The answer, which is None in a dry run, and whether an earlier run paid for it.

        question: all that the answer depends on, as plain data. With None, nothing is kept.
        """
        file = None if question is None else self._answers.file_for(question)
        if file and (kept := self._answers.get(file)):
            self._has_answers = self._has_kept_answers = True
            return kept, True
        if self.is_dry_run:
            return None, False
        with self._slots:
            try:
                return self._with_retries(lambda: self._keep(call(), file)), False
            except DocumentError as error:
                self._is_reachable = True
                if isinstance(error, ForbiddenError):
                    self._stop_unless_answered(str(error), error)
                raise
            except ModelError as fault:
                raise self._stop(fault) from fault.__cause__

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Give up the turn for a while."""
        self.turn.release()
        try:
            yield
        finally:
            self.turn.acquire()

    def check_running(self) -> None:
        if self._stopped.is_set():
            raise self._fault

    def count_failure(self, error: DocumentError) -> None:
        self.is_complete = False
        self._suspect_failures += not isinstance(error, RefusalError)
        if self._suspect_failures >= _MOST_FAILURES_AT_THE_START:
            self._stop_unless_answered(
                f"The first documents all failed, so the rest were not tried. {error}", error
            )

    def _stop_unless_answered(self, message: str, error: DocumentError) -> None:
        if not self._has_answers:
            wait(list(self._in_flight), self.limits.timeout)  # Failing is often quicker than answering.
        if not self._has_answers:
            raise self._stop(ModelError(message)) from error.__cause__

    def _stop(self, fault: ModelError) -> ModelError:
        """Every document then reports the first fault."""
        if not self._stopped.is_set():
            self._fault = fault
            self._stopped.set()
        return self._fault

    def _keep(self, answer: Answer, file: Path | None) -> Answer:
        self._is_reachable = self._has_answers = True
        if file:
            self._answers.put(file, answer)
            self._has_kept_answers = True
        return answer

    def _with_retries(self, call: Callable[[], Answer]) -> Answer:
        tries = 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0 and not self._stopped.wait(pause):
                pass
            self.check_running()
            try:
                return self._in_time(call)
            except TransientError as error:
                tries += 1
                self._wait_to_retry(error, tries)

    def _wait_to_retry(self, error: TransientError, tries: int) -> None:
        is_last = tries > self.limits.retries
        if isinstance(error, UnreachableError) and (is_last or not self._is_reachable):
            raise ModelError(str(error)) from None
        self._is_reachable = True
        if error.wait and error.wait > _LONGEST_RETRY_AFTER:
            raise ModelError(f"{error} It asks for a wait of {error.wait / 60:,.0f} minutes.") from None
        if error.wait:
            # A rate limit is the account's, so every request waits.
            if time.monotonic() + error.wait - self._paused_until > _WAIT_WORTH_SAYING <= error.wait:
                logger.info("Waiting %.0f s, as the service asks.", error.wait)
            self._paused_until = max(self._paused_until, time.monotonic() + error.wait)
        if is_last:
            raise DocumentError(f"{error} It was tried {tries} times." if tries > 1 else str(error)) from (
                error.__cause__
            )
        if not error.wait:
            longest = min(2 ** (tries - 1), _LONGEST_WAIT / _FIRST_WAIT) * _FIRST_WAIT
            self._stopped.wait(random.uniform(longest / 2, longest))

    def _in_time(self, call: Callable[[], Answer]) -> Answer:
        if self.limits.concurrency == 1 and self.limits.timeout is None:
            return call()  # A function may hold something that works only on its caller's thread.
        future: Future[Answer] = Future()

        def run() -> None:
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

        self._in_flight.add(future)
        # A thread cannot be interrupted, so one that is late is left behind, and must not hold up the exit.
        threading.Thread(target=run, daemon=True).start()
        wait([future, self._dropped], self.limits.timeout, FIRST_COMPLETED)
        self._in_flight.discard(future)
        if future.done():
            return future.result()
        self.check_running()
        raise TransientError(f"No answer came within `timeout={self.limits.timeout:g}` seconds.")
