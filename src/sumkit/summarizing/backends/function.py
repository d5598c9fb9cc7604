"""A Python function from text to text, async or not, as a model."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from sumkit.errors import DocumentError, ModelError
from sumkit.summarizing.backends.answers import Answer
from sumkit.summarizing.backends.backend import Passage
from sumkit.summarizing.backends.called import CalledBackend, Question
from sumkit.summarizing.backends.calls import Limits
from sumkit.summarizing.backends.faults import TransientError, http_fault, quoted
from sumkit.summarizing.backends.options import DEFAULT_CONCURRENCY
from sumkit.summarizing.backends.usage import estimating_counter
from sumkit.summarizing.options import SummarizerOptions
from sumkit.text.tokens import token_counter

# Mistakes in code, which no wait will mend.
_BUGS = (TypeError, NameError, AttributeError, ImportError, AssertionError, NotImplementedError)
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_loops_lock = threading.Lock()


class FunctionBackend(CalledBackend):
    """The function also gets `query` and `length`, if it has parameters of those names."""

    method = "function"

    def __init__(self, function: Callable[..., Any], options: SummarizerOptions) -> None:
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        # A plain function may not be safe on several threads, so that takes the user's word.
        concurrency = options.concurrency or (DEFAULT_CONCURRENCY if is_async else 1)
        if options.tokenizer is not None or options.budget:
            self.counter = meter = token_counter(options.tokenizer)
        else:  # No tokenizer is downloaded.
            meter = estimating_counter()
            self.counter = meter if options.window else token_counter("words")
        limits = Limits(concurrency, options.timeout, options.retries)
        super().__init__(limits, meter, options.window, options.dry_run)
        self._function, self._is_named = function, bool(options.model_name)
        self._name = options.model_name or getattr(function, "__qualname__", type(function).__qualname__)
        self.signature = f"model:function:{self._name}|tokenizer:{self.counter.name}"
        self.signature += f"|window:{options.window}" if options.window else ""
        try:
            self._keywords = {"query", "length"} & inspect.signature(function).parameters.keys()
        except ValueError:
            self._keywords = set()
        self.reads_query = "query" in self._keywords

    def room(self, query: str | None) -> int:
        return max(self.window, 1)

    def question(self, passage: Passage) -> Question:
        wishes = {"query": passage.query, "length": passage.words}
        keywords = {name: wishes[name] for name in self._keywords}
        identity = [self.method, self._name, passage.text, keywords] if self._is_named else None
        return Question(identity, self._meter(passage.text), 0, lambda _: self._call(passage.text, keywords))

    def _call(self, text: str, keywords: dict[str, Any]) -> Answer:
        try:
            summary = self._function(text, **keywords)
            if inspect.isawaitable(summary):
                waited = _within(summary, self.limits.timeout)
                summary = asyncio.run_coroutine_threadsafe(waited, _background_loop()).result()
        except Exception as error:
            raise self._fault(error) from error
        if not isinstance(summary, str):
            raise DocumentError(
                f"The model function {self._name} returned {type(summary).__name__}. "
                "It must return the summary as a string."
            )
        return Answer(summary)

    def _fault(self, error: Exception) -> ModelError:
        said = f": {quoted(error)}" if str(error) else ""
        message = f"The model function {self._name} raised {type(error).__name__}{said}."
        # The errors of openai, anthropic, httpx and requests hold a response. urllib's and aiohttp's are one.
        for response in (getattr(error, "response", None), error):
            status = getattr(response, "status_code", None) or getattr(response, "status", None)
            if isinstance(status, int):
                return http_fault(message, status, str(error), getattr(response, "headers", None) or {})
        return DocumentError(message) if isinstance(error, _BUGS) else TransientError(message)


async def _within(answer: Awaitable[Any], seconds: float | None) -> Any:
    return await asyncio.wait_for(answer, seconds)


def _background_loop() -> asyncio.AbstractEventLoop:
    """The caller's loop, if any, is blocked by this call. Ours lasts, since async clients bind to one."""
    with _loops_lock:
        if os.getpid() not in _loops:  # A forked child has the loop, but not its thread.
            _loops[os.getpid()] = loop = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, daemon=True).start()
        return _loops[os.getpid()]
