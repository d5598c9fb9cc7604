"""What an engine is, and how its requests are batched."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sumkit.models.decoding import Decoding

# Saved decoding settings that only torch can apply, each with its value that does nothing.
TORCH_ONLY_SETTINGS = {
    "begin_suppress_tokens": [],
    "encoder_no_repeat_ngram_size": 0,
    "encoder_repetition_penalty": 1,
    "exponential_decay_length_penalty": None,
    "sequence_bias": [],
}


class Request(NamedTuple):
    """One whole model input, special tokens and prompt included."""

    ids: list[int]
    decoding: Decoding


class Generated(NamedTuple):
    """`finished` is false when the length cap, not the model, ended the output."""

    ids: list[int]
    finished: bool


class Engine(Protocol):
    """Token ids in, token ids out. Weights load on first use."""

    signature: str

    def generate(self, requests: Sequence[Request]) -> list[Generated]: ...


def batches(requests: Sequence[Request], size: int, tokens: int, padding: bool = True) -> list[list[int]]:
    """Indices of requests that decode alike, longest first, at most `size` and `tokens` to a batch."""
    result: list[list[int]] = []
    filling: dict[tuple[Decoding, int], list[int]] = {}
    for index in sorted(range(len(requests)), key=lambda index: -len(requests[index].ids)):
        kind = requests[index].decoding, 0 if padding else len(requests[index].ids)
        batch = filling.get(kind)
        if not batch or len(batch) == size or (len(batch) + 1) * len(requests[batch[0]].ids) > tokens:
            batch = filling[kind] = []
            result.append(batch)
        batch.append(index)
    return result
