"""Counting text in the consumer's own tokens."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from sumkit import hub
from sumkit.errors import InputError, ModelError, require
from sumkit.text.encodings import NO_DOWNLOAD, tiktoken_encoding
from sumkit.text.options import DEFAULT_TOKENIZER
from sumkit.text.subwords import bare_tokenizer

_WORD_BETWEEN_BLANKS = re.compile(r"(?<=\s)\S{1,40}(?=\s)")
_PART = 10_000


class TokenCounter:
    """Counts the text alone, without the special tokens that a model puts around it."""

    definition: str | None = None  # the text of its tokenizer.json, if it has one

    def __init__(self, name: str, count: Callable[[str], int]) -> None:
        self.name = name
        self._count = count
        self.count_joint = lru_cache(maxsize=1024)(self._count_joint)

    def __call__(self, text: str) -> int:
        return self.count_many([text])[0]

    def count_many(self, texts: Sequence[str]) -> list[int]:
        counts = [self._count(text) for text in texts]
        if not all(hasattr(count, "__index__") for count in counts):
            raise InputError(
                f"The tokenizer function returned a {type(counts[0]).__name__}. "
                "It must return the number of tokens, as in `lambda text: len(encode(text))`."
            )
        return [int(count) for count in counts]

    def count_long(self, text: str) -> int:
        """The count of a text of any size."""
        return self(text)

    def _count_joint(self, joint: str) -> int:
        """What the blanks and gap mark between two sentences add to their separate counts."""
        framed, left, right = self.count_many([f"a{joint}a", "a", "a" if "\n" in joint else " a"])
        return framed - left - right

    def count_within(self, text: str, limit: int) -> int | None:
        """The count, or None if it is over `limit`. Reads little more of a long text than it must."""
        if not text:
            return 0
        length = 6 * limit + 200
        while 2 * length < len(text):
            # A word cut in two can count a little more than the whole word.
            if self(text[:length]) > limit + 16:
                return None
            length *= 2
        count = self(text)
        return count if count <= limit else None


class _SubwordCounter(TokenCounter):
    def __init__(self, name: str, definition: str) -> None:
        super().__init__(name, self)
        self.definition = definition
        self._plain = bare_tokenizer(definition)
        self._plain.encode_special_tokens = True
        added = self._plain.get_added_tokens_decoder().values()
        self._specials = [token.content for token in added if token.special]
        self._special_initials = {special[0] for special in self._specials}

    @cached_property
    def _reading_specials(self) -> Tokenizer:
        return bare_tokenizer(str(self.definition))

    def count_many(self, texts: Sequence[str]) -> list[int]:
        counts = _count_each(self._plain, texts)
        # A consumer may read a literal "</s>" as text or as a control token. The budget holds for both.
        joined = "".join(texts)
        if any(c in joined for c in self._special_initials) and any(s in joined for s in self._specials):
            counts = list(map(max, counts, _count_each(self._reading_specials, texts), strict=True))
        return counts

    def count_long(self, text: str) -> int:
        # Encoding takes hundreds of bytes a token. Parts overlap by a word, so that joins count as they are.
        found = (_WORD_BETWEEN_BLANKS.search(text, at, at + _PART) for at in range(_PART, len(text), _PART))
        cuts = [word.span() for word in found if word]
        starts, ends = [0, *(start for start, _ in cuts)], [*(end for _, end in cuts), len(text)]
        parts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        total = sum(sum(self.count_many(parts[i : i + 16])) for i in range(0, len(parts), 16))
        return total - sum(self.count_many([text[start:end] for start, end in cuts]))

    def count_within(self, text: str, limit: int) -> int | None:
        # Words are at least a token each, but for the odd one that a tokenizer drops or joins to another.
        plenty = limit + limit // 8 + 8
        return None if len(text.split(maxsplit=plenty)) > plenty else super().count_within(text, limit)


def _count_each(tokenizer: Tokenizer, texts: Sequence[str]) -> list[int]:
    if len(texts) > 1 and sum(map(len, texts)) < _PART:
        # As one input, a few sentences stay on this thread. The tokenizer's own would spin beside ours.
        (whole,) = tokenizer.encode_batch([list(texts)], is_pretokenized=True, add_special_tokens=False)
        return np.bincount(np.array(whole.word_ids, np.int64), minlength=len(texts)).tolist()
    return [len(ids) for ids in tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]


def token_counter(tokenizer: Any = None) -> TokenCounter:
    """A counter from a hub or tiktoken name, a folder, a tokenizer, an encoding, a function or "words"."""
    if isinstance(tokenizer, TokenCounter):
        return tokenizer
    if tokenizer is None or isinstance(tokenizer, str | os.PathLike):
        name = os.fspath(DEFAULT_TOKENIZER if tokenizer is None else tokenizer)
        return TokenCounter(name, lambda text: len(text.split())) if name == "words" else _named(name)
    name = getattr(tokenizer, "name_or_path", None) or type(tokenizer).__name__
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    if isinstance(backend, Tokenizer):
        return _copied(name, backend, backend.get_vocab_size(False) + len(backend.get_added_tokens_decoder()))
    if hasattr(tokenizer, "encode_ordinary"):
        return TokenCounter(tokenizer.name, lambda text: len(tokenizer.encode_ordinary(text)))
    if hasattr(tokenizer, "tokenize"):
        return TokenCounter(name, lambda text: len(tokenizer.tokenize(text)))
    if callable(tokenizer):
        return TokenCounter(getattr(tokenizer, "__name__", name), tokenizer)
    raise InputError(
        f"A {name} cannot count tokens. Give a hub name, a folder, a tokenizer object, "
        'a tiktoken encoding, a function from text to a count, or "words".'
    )


def subword_definition(counter: TokenCounter) -> str:
    if counter.definition is None:
        raise ModelError(
            f"'{counter.name}' can count tokens, but this needs their ids and offsets. "
            "Give a model or tokenizer that has a tokenizer.json."
        )
    return counter.definition


def _named(name: str) -> TokenCounter:
    if not Path(name).expanduser().exists() and (encoding := tiktoken_encoding(name)):
        return token_counter(encoding)
    try:
        file = Path(name) if Path(name).is_file() else hub.find_file(name, "tokenizer.json")
    except hub.DownloadError as error:
        raise ModelError(f"{error} {NO_DOWNLOAD}") from error
    if file is not None:
        return _from_file(name, file.resolve(), file.stat().st_mtime_ns)
    settings = [hub.find_file(name, filename) for filename in (hub.CONFIG, *hub.TOKENIZER_SETTINGS)]
    if not any(settings):
        raise ModelError(
            f"'{name}' holds no tokenizer.json. Give the name or folder of a model or tokenizer."
        )
    return _converted(name)


@lru_cache(maxsize=8)
def _from_file(name: str, file: Path, modified: int) -> TokenCounter:
    try:
        return _SubwordCounter(name, file.read_text(encoding="utf-8"))
    except Exception as error:  # tokenizers raises plain Exception
        raise ModelError(f"{file} is not a tokenizer that can be loaded: {error}. Save it again.") from error


@lru_cache(maxsize=8)
def _copied(name: str, tokenizer: Tokenizer, size: int) -> TokenCounter:
    return _SubwordCounter(name, tokenizer.to_str())


@lru_cache(maxsize=8)
def _converted(name: str) -> TokenCounter:
    """Older models ship only vocabulary files, which transformers can turn into a tokenizer."""
    auto = require("transformers", "models").AutoTokenizer
    files = [file for filename in hub.VOCABULARY_FILES if (file := hub.find_file(name, filename))]
    if any(file.name in hub.SENTENCEPIECE_FILES for file in files):
        # Without these, transformers takes the file for tiktoken's and asks for that package.
        require("sentencepiece", "models")
        require("google.protobuf", "models")
    source, revision = (files[0].parent, None) if files else hub.split_revision(name)
    try:
        return token_counter(auto.from_pretrained(source, revision=revision, trust_remote_code=False))
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"The tokenizer of '{name}' cannot be loaded: {cause}") from error
