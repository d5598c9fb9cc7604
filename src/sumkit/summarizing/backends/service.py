"""The backend for a chat model behind an OpenAI-compatible service."""

import hashlib
import logging
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from sumkit.errors import InputError
from sumkit.summarizing.backends.answers import Answer
from sumkit.summarizing.backends.backend import Passage
from sumkit.summarizing.backends.called import CalledBackend, Question
from sumkit.summarizing.backends.calls import Limits
from sumkit.summarizing.backends.connection import Connection, RejectedSettingError
from sumkit.summarizing.backends.endpoint import Credentials, parse_endpoint, without_secrets
from sumkit.summarizing.backends.faults import RefusalError, WindowError, quoted
from sumkit.summarizing.backends.instructions import Instructions
from sumkit.summarizing.backends.options import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, DEFAULT_WINDOW
from sumkit.summarizing.backends.replies import read_reply
from sumkit.summarizing.backends.usage import estimating_counter
from sumkit.summarizing.endings import count_words
from sumkit.summarizing.lengths import length_for
from sumkit.summarizing.options import SummarizerOptions
from sumkit.text.tokens import token_counter

# What a chat template puts around the message, and what names its language and marks its gaps.
_TEMPLATE_TOKENS, _VARYING_TOKENS = 32, 24
# An answer has room for the first of these times the tokens wanted, and is cut off at the second.
_ANSWER_ROOM, _ANSWER_LIMIT = 1.25, 2
_USUAL_TOKENS_A_WORD, _SHORTEST_LIMIT = 1.3, 64
# About one sentence. Given no more, a model can only repeat it or invent.
_FEWEST_WORDS = 16
# A real tokenizer may count this many times our estimate.
_ESTIMATE_MARGIN = 1.15
# The smallest window to which a server is known to cut a prompt in silence.
_SMALLEST_SILENT_WINDOW = 1024
# A server reads these as the end of the user's turn, or as reasoning, wherever they stand.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜][^\s<>]{1,40}>|\w{1,20}\|>|/?(?:s|think|thinking|bos|eos|(?:start|end)_of_turn)>|</?SYS>>)"
    r"|\[(?=/?(?:INST|THINK|SYSTEM_PROMPT)\])"
)


class ServiceBackend(CalledBackend):
    method = "service"
    reads_query = takes_length = stays_within_document = True

    def __init__(self, options: SummarizerOptions) -> None:
        self._options, self._endpoint = options, parse_endpoint(str(options.endpoint))
        self.repair = "mark" if options.raw else "retry"
        self.counter = estimating_counter() if options.tokenizer is None else token_counter(options.tokenizer)
        self._margin = _ESTIMATE_MARGIN if options.tokenizer is None else 1
        timeout = options.timeout or DEFAULT_TIMEOUT
        limits = Limits(options.concurrency or DEFAULT_CONCURRENCY, timeout, options.retries)
        # A budget says that the model holds that much.
        window = options.window or (None if options.budget else DEFAULT_WINDOW)
        super().__init__(limits, self.counter, window, options.dry_run)
        if not options.dry_run:
            credentials = Credentials(self._endpoint, options.api_key, options.api_key_env)
            self._connection = Connection(self._endpoint, credentials, timeout)
        self._instructions = Instructions(options.prompt, options.style, options.language)
        sampling = {"temperature": options.temperature, "top_p": options.top_p}
        sampling["seed"] = options.seed or None if options.temperature else None
        stated = sampling | {"max_tokens": options.max_new_tokens}
        self._stated = {name: value for name, value in stated.items() if value is not None}
        # What the service has shown of itself. Every document's copy shares these.
        self._rejected: set[str] = set()
        self._traits: set[str] = set()

        settings = {"model": options.model, "endpoint": self._endpoint.url, "window": window, **self._stated}
        settings["tokenizer"] = self.counter.name
        settings["prompt"] = options.prompt and hashlib.sha256(ascii(options.prompt).encode()).hexdigest()[:8]
        self.signature = "|".join(f"{name}:{value}" for name, value in settings.items() if value is not None)

    def room(self, query: str | None) -> int:
        passage = Passage("", query, self._length(self.window))
        taken = self._size(self._message(passage)) + _VARYING_TOKENS
        room = int((self.window - min(self._answer_room(passage), self.window // 2)) // self._margin) - taken
        if room < 1:
            raise InputError(
                f"The instructions and the answer fill a window of {self.window:,} tokens, which leaves none "
                "for the document. Raise `window`, or shorten the `prompt` or `query`."
            )
        return room

    def fits(self, passage: Passage) -> bool:
        if self.counter.count_within(passage.text, self.window) is None:
            return False
        return self._answer_room(passage) <= self._left(self._size(self._message(passage)))

    def is_too_short(self, text: str) -> bool:
        return count_words(text) <= _FEWEST_WORDS

    def question(self, passage: Passage) -> Question:
        message = self._message(passage)
        size = self._size(message)
        limit = max(round(_ANSWER_LIMIT * self._answer_tokens(passage)), _SHORTEST_LIMIT)
        limit = self._options.max_new_tokens or max(min(limit, self._left(size)), 1)
        identity = [self._endpoint.url, self._options.model, self._stated, message]
        return Question(identity, size, limit, partial(self._answer, message, limit))

    def check_whole(self, question: Question, answer: Answer) -> None:
        """Ollama drops what does not fit. Its count is then its window, a power of two, and below ours."""
        read = answer.sent or 0
        is_round = read >= _SMALLEST_SILENT_WINDOW - 2 and abs(read - 2 ** round(math.log2(read))) <= 2
        if is_round and question.tokens > 1.05 * read:
            raise WindowError(f"{self._endpoint.url} read only {read:,} tokens of the request.", read)

    def _length(self, words: int) -> int:
        """What a single pass over this many words is asked for."""
        aim, limit = length_for(words, self._options).aim, self._options.max_new_tokens
        return min(aim, math.ceil(limit / _USUAL_TOKENS_A_WORD / _ANSWER_ROOM)) if limit else aim

    def _message(self, passage: Passage) -> str:
        passage = passage._replace(words=passage.words or self._length(count_words(passage.text)))
        return _CONTROL_TOKEN.sub(r"\g<0> ", self._instructions.message(passage))

    def _size(self, message: str) -> int:
        return self.counter(message) + _TEMPLATE_TOKENS

    def _left(self, size: int) -> int:
        return self.window - math.ceil(size * self._margin)

    def _answer_tokens(self, passage: Passage) -> float:
        words = count_words(passage.text)
        rate = self.counter(passage.text) / words if words else _USUAL_TOKENS_A_WORD
        return (passage.words or self._length(words)) * rate

    def _answer_room(self, passage: Passage) -> int:
        return self._options.max_new_tokens or round(_ANSWER_ROOM * self._answer_tokens(passage))

    def _answer(self, message: str, limit: int, bill: Callable[[Answer], None]) -> Answer:
        """An empty answer, or one that reasoning cut short, is asked for once more."""
        secrets = self._connection.credentials.secrets
        for is_last in (False, True):
            is_limited = "reasons" not in self._traits or "max_tokens" in self._stated
            reply = read_reply(self._complete(message, limit if is_limited else None), message)
            answer = reply.answer
            if reply.has_reasoned:
                self._traits.add("reasons")
            may_grow = is_limited and reply.has_reasoned and "max_tokens" not in self._stated
            if answer.text and not reply.refusal and (answer.finished or is_last or not may_grow):
                return answer._replace(text=without_secrets(answer.text, secrets, keys_only=True))
            bill(answer)
            if reply.refusal:
                raise RefusalError(f"{self._options.model} refused: {quoted(reply.refusal, secrets)}.")
            if not answer.finished and not may_grow:
                raise RefusalError(
                    f"{self._options.model} ran out of tokens while it was still reasoning. "
                    "Raise `max_new_tokens`, which counts reasoning too, or the service's window."
                )
        raise RefusalError(f"{self._options.model} gave an empty answer, twice.")

    def _complete(self, message: str, limit: int | None) -> dict[str, Any]:
        """A setting that the service rejects goes under its newer name, or is left out."""
        while True:
            # Reasoning models loop at temperature 0, so they keep their own.
            usual = {} if "reasons" in self._traits else {"temperature": 0}
            name = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
            settings = usual | self._stated | ({name: limit} if limit else {})
            body = {"model": self._options.model, "messages": [{"role": "user", "content": message}]}
            body |= {name: value for name, value in settings.items() if name not in self._rejected}
            try:
                return self._connection.complete(body)
            except RejectedSettingError as error:
                if error.setting == "max_completion_tokens" and "max_tokens" in self._stated:
                    raise
                is_new = error.setting not in self._rejected
                self._rejected.add(error.setting)
                if is_new and error.setting in self._stated.keys() - {"max_tokens"}:
                    logging.getLogger("sumkit").warning("`%s` is left out. %s", error.setting, error)
