"""How a summary is decoded: the checkpoint's own settings, the user's, and each input's lengths."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

# A summary's words are a little longer than its document's, and its last sentence may be dropped.
_WORD_MARGIN = 1.15
# Inputs share a batch only when their lengths agree, so lengths move in steps.
_LENGTH_STEP = 8
# Old checkpoints were saved with this default of transformers, which nobody chose.
_UNSET_MAX_LENGTH = 20


@dataclass(frozen=True)
class Decoding:
    """What an engine needs to decode. The names and meanings are those of `generate`."""

    num_beams: int = 1
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    repetition_penalty: float = 1.0
    min_new_tokens: int = 0
    max_new_tokens: int = 256
    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0

    @classmethod
    def saved_in(cls, settings: dict[str, Any]) -> Decoding:
        """A checkpoint's settings. Its sampling settings are left out, so that results repeat."""
        # `min_length` and `max_length` count the decoder's start token.
        lengths = {"min_new_tokens": max(settings.get("min_length", 1) - 1, 0)}
        if settings.get("max_length", _UNSET_MAX_LENGTH) != _UNSET_MAX_LENGTH:
            lengths["max_new_tokens"] = settings["max_length"] - 1
        names = {field.name for field in fields(cls)} - {"temperature", "top_p", "seed"}
        return cls(**lengths | {name: settings[name] for name in names if name in settings})

    def __str__(self) -> str:
        text = (
            f"beams:{self.num_beams}|length_penalty:{self.length_penalty:g}"
            f"|no_repeat:{self.no_repeat_ngram_size}|repetition_penalty:{self.repetition_penalty:g}"
            f"|new_tokens:{self.min_new_tokens}-{self.max_new_tokens}"
        )
        if self.temperature:
            text += f"|temperature:{self.temperature:g}|top_p:{self.top_p:g}|seed:{self.seed}"
        return text


@dataclass(frozen=True)
class Lengths:
    """The lengths that the user asked for. None leaves the choice to the model."""

    min_words: int | None = None
    max_words: int | None = None
    min_new_tokens: int | None = None
    max_new_tokens: int | None = None

    def apply(self, decoding: Decoding, tokens_per_word: float, ceiling: int) -> Decoding:
        """`decoding` with these lengths. A bound left to the model gives way to one that was asked for."""
        rate = math.ceil(tokens_per_word * _WORD_MARGIN * 4) / 4
        least, most = self.min_new_tokens, self.max_new_tokens
        if least is None and self.min_words is not None:
            least = math.ceil(self.min_words * rate)
        if most is None and self.max_words is not None:
            most = math.ceil(self.max_words * rate) + _LENGTH_STEP
        if most is None:
            most = max(decoding.max_new_tokens, (least or 0) * 3 // 2)
        elif least is None and most < decoding.max_new_tokens:
            least = min(decoding.min_new_tokens, most // 2)
        most = min(most, ceiling)
        least = decoding.min_new_tokens if least is None else least
        return replace(decoding, min_new_tokens=min(least, most), max_new_tokens=most)

    def relax(self, decoding: Decoding, input_tokens: int) -> Decoding:
        """Lower the minimum for a short input, which the model could only pad with inventions."""
        asked = self.min_words is not None or self.min_new_tokens is not None
        limit = input_tokens * 3 // 4 if asked else input_tokens // 2
        if decoding.min_new_tokens <= limit:
            return decoding
        return replace(decoding, min_new_tokens=limit // _LENGTH_STEP * _LENGTH_STEP)
