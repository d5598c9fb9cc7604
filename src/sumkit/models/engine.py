"""What an engine is, and how its requests are batched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sumkit.errors import InputError
from sumkit.models.decoding import Decoding
from sumkit.options import check_number

PRECISIONS = {"ctranslate2": ("int8", "float32"), "torch": ("float32", "bfloat16", "float16")}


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


@dataclass(frozen=True)
class Runtime:
    """Where and how the user asked to run a model. None picks what suits the machine."""

    engine: str | None = None
    device: str | None = None
    precision: str | None = None
    batch_size: int | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.engine is not None and self.engine not in PRECISIONS:
            raise InputError(f"Unknown engine {self.engine!r}. Choose {' or '.join(PRECISIONS)}.")
        check_number("batch_size", self.batch_size, at_least=1)
        check_number("threads", self.threads, at_least=1)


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
