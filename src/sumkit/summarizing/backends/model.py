"""The backend that runs a Hugging Face encoder-decoder or chat model."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace

from sumkit.errors import InputError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Decoding, Lengths
from sumkit.models.engine import Request
from sumkit.models.engine_choice import open_engine
from sumkit.models.options import DecodingOptions, Runtime
from sumkit.models.prompts import ChatPrompt, PrefixPrompt
from sumkit.summarizing.backends.backend import Backend, Draft, Passage, Window
from sumkit.summarizing.backends.instructions import Instructions
from sumkit.summarizing.backends.vocabulary import unreadable_letters
from sumkit.summarizing.endings import count_words
from sumkit.summarizing.options import SummarizerOptions

# About one sentence. Given less, a model can only repeat it or invent.
_FEWEST_TOKENS = 24
# The range of a draft's words around those wanted. An encoder-decoder is held to it, and a chat model,
# which is asked instead, is only kept from running on.
_HELD_RANGE, _CHAT_RANGE = (0.75, 1.2), (0.0, 1.6)
# What a model that always reasons may write before its answer, or a quarter of its window if that is less.
_REASONING_TOKENS = 4096


class ModelWindow(Window):
    """A model's `window` of tokens, less what its prompt takes."""

    def __init__(self, checkpoint: Checkpoint, prompt: ChatPrompt | PrefixPrompt, window: int) -> None:
        self._checkpoint, self._prompt, self._window = checkpoint, prompt, window
        self._subwords, self.counter = checkpoint.subwords, checkpoint.counter
        self.reads_query = self.reads_gaps = isinstance(prompt, ChatPrompt)

    def room(self, query: str | None) -> int:
        room = self._window - self._overhead(query)
        if room < 1:
            raise InputError(
                f"The prompt and query take {self._overhead(query):,} of the {self._window:,} tokens that "
                f"{self._checkpoint.name} reads, which leaves none for the document. Shorten them."
            )
        return room

    def size(self, text: str, query: str | None) -> int:
        return len(self._prompt.ids(text, query)) - self._overhead(query)

    def laid_out(self, filtered: str) -> str:
        # Encoder-decoders were mostly trained on one line of text, and run words together at a line break.
        return filtered if self.reads_gaps else " ".join(filtered.split())

    def _overhead(self, query: str | None) -> int:
        # Measured around a one-token text, since the spaces on either side of nothing would merge.
        return len(self._prompt.ids("a", query)) - len(self._subwords.plain("a"))


class ModelBackend(ModelWindow, Backend):
    """With `raw`, the same lengths apply to inputs of any size."""

    takes_length = stays_within_document = True

    def __init__(self, checkpoint: Checkpoint, options: SummarizerOptions) -> None:
        lengths = Lengths(
            options.min_words, options.max_words, options.min_new_tokens, options.max_new_tokens
        )
        instruction, runtime = options.prompt, options.only(Runtime)
        self._lengths, self._raw, is_chat = lengths, options.raw, not checkpoint.is_encoder_decoder
        prompt = (
            ChatPrompt(checkpoint, checkpoint.subwords, instruction, lengths)
            if is_chat
            else PrefixPrompt(checkpoint, checkpoint.subwords, instruction)
        )
        self.method, self.is_trained = "chat" if is_chat else "encoder-decoder", checkpoint.method is not None
        self.repair = "mark" if options.raw or self.is_trained else "retry" if is_chat else "replace"
        self._instructions = Instructions(options.prompt, options.style, options.language)
        self._chat = prompt if isinstance(prompt, ChatPrompt) else None
        search = {
            name: value
            for name, value in options.changed(DecodingOptions).items()
            if name not in vars(lengths)
        }
        self._decoding = replace(Decoding.saved_in(checkpoint.generation), seed=options.seed or 0, **search)
        self._engine = open_engine(checkpoint, runtime, sampling=bool(self._decoding.temperature))

        # A chat model's answer shares the window, so space is set aside at a rate that few scripts exceed.
        self._ceiling = ceiling = checkpoint.window // 2 if is_chat else checkpoint.output_window - 1
        self._longest = lengths.apply(self._decoding, 4, ceiling).max_new_tokens
        needs_room = prompt.opens_reasoning and lengths.max_new_tokens is None
        self._reasoning = min(_REASONING_TOKENS, checkpoint.window // 4) if needs_room else 0
        reply_tokens = self._longest + self._reasoning if is_chat else 0
        super().__init__(checkpoint, prompt, checkpoint.window - reply_tokens)

        # Lengths in words stand in the signature as words, because their tokens vary with the text.
        stated = replace(lengths, min_words=None, max_words=None).apply(self._decoding, 1, ceiling)
        parts = [f"model:{checkpoint.name}@{checkpoint.revision}", self._engine.signature, str(stated)]
        if self._reasoning:
            parts.append(f"reasoning_tokens:{self._reasoning}")
        if self._prompt.wording:
            parts.append(f"prompt:{hashlib.sha256(ascii(self._prompt.wording).encode()).hexdigest()[:8]}")
        self.signature = "|".join(parts)

    def is_too_short(self, text: str) -> bool:
        # A page in a script that the model lacks is a single unknown token.
        size = max(len(self._subwords.plain(text)), count_words(text))
        return size <= max(self._decoding.min_new_tokens, _FEWEST_TOKENS)

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        requests = list(map(self._request, passages))
        if over := next((request for request in requests if not self._holds(request)), None):
            raise InputError(f"An input of {len(over.ids):,} tokens is over the window of {self._window:,}.")
        drafts = [Draft(self._prompt.answer(ids), ended) for ids, ended in self._engine.generate(requests)]
        if unanswered := sum(not draft.text and not draft.finished for draft in drafts):
            logging.getLogger("sumkit").warning(
                "%s reached its token limit before it began an answer, so %d of the summaries are empty. "
                "Raise `max_new_tokens`, which counts reasoning too.",
                self._checkpoint.name,
                unanswered,
            )
        return drafts

    def fits(self, passage: Passage) -> bool:
        is_plausible = self.counter.count_within(passage.text, self._checkpoint.window) is not None
        return is_plausible and self._holds(self._request(passage))

    def check_readable(self, text: str) -> None:
        if self.repair != "mark" and (
            letters := unreadable_letters(self._subwords, text, self._chat is None)
        ):
            raise InputError(
                f"{self._checkpoint.name} has no vocabulary for this text, with letters such as {letters}. "
                "Choose a `model` for its language, or leave that out to get an extract."
            )

    def _holds(self, request: Request) -> bool:
        """A chat model's answer shares its window."""
        answer = request.decoding.max_new_tokens if self._chat else 0
        return len(request.ids) + answer <= self._checkpoint.window

    def _request(self, passage: Passage) -> Request:
        text, query, words, faults = passage
        lengths, ceiling = self._lengths, self._longest
        if self._chat and (words or faults):
            ids = self._chat.message_ids(self._instructions.message(passage))
            tokens = self.counter(text)
        else:
            ids = self._prompt.ids(text, query)
            tokens = len(ids) - self._overhead(query)
        if words:
            least, most = (round(share * words) for share in (_CHAT_RANGE if self._chat else _HELD_RANGE))
            lengths, ceiling = replace(lengths, min_words=least, max_words=most), self._ceiling
        decoding = lengths.apply(self._decoding, tokens / max(count_words(text), 1), ceiling)
        decoding = replace(decoding, max_new_tokens=decoding.max_new_tokens + self._reasoning)
        return Request(ids, decoding if self._raw else lengths.relax(decoding, tokens))
