"""What an engine is, and which one runs a checkpoint."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from sumkit.errors import InputError, require
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Decoding
from sumkit.options import check_number
from sumkit.parallel import worker_count

PRECISIONS = {"ctranslate2": ("int8", "float32"), "torch": ("float32", "bfloat16", "float16")}
# Only these are converted. The converter drops any weights that it does not know, such as a copy head.
_CONVERTIBLE = ("bart", "pegasus", "t5", "llama")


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


def open_engine(checkpoint: Checkpoint, runtime: Runtime, *, sampling: bool = False) -> Engine:
    """CTranslate2 where it can do the job, which is several times faster on a CPU, and otherwise torch."""
    device = runtime.device or ("cuda" if _has_gpu() else "cpu")
    obstacle = None
    if not _is_convertible(checkpoint):
        obstacle = f"plain {', '.join(_CONVERTIBLE)} models, and {checkpoint.name} is none of them"
    elif device != "cpu":
        obstacle = f"on the CPU, and the device is {device}"
    elif sampling:
        obstacle = "without sampling, and a temperature is set"
    if obstacle and runtime.engine == "ctranslate2":
        raise InputError(f"The ctranslate2 engine runs only {obstacle}. Choose the torch engine.")

    needs_torch = obstacle or runtime.precision in ("bfloat16", "float16")
    engine = runtime.engine or ("torch" if needs_torch else "ctranslate2")
    if runtime.precision not in (None, *PRECISIONS[engine]):
        raise InputError(
            f"The {engine} engine has no precision {runtime.precision!r}. "
            f"Choose from {', '.join(PRECISIONS[engine])}."
        )
    if engine == "torch":
        from sumkit.models.torch_engine import TorchEngine

        return TorchEngine(checkpoint, device, runtime)
    from sumkit.models.ctranslate2_engine import CTranslate2ChatEngine, CTranslate2Engine

    return (CTranslate2Engine if checkpoint.is_encoder_decoder else CTranslate2ChatEngine)(
        checkpoint, runtime
    )


def batches(requests: Sequence[Request], size: int, tokens: int, padding: bool = True) -> list[list[int]]:
    """Indices of requests that decode alike, longest first, at most `size` and `tokens` to a batch."""
    done: list[list[int]] = []
    filling: dict[tuple[Decoding, int], list[int]] = {}
    for index in sorted(range(len(requests)), key=lambda index: -len(requests[index].ids)):
        kind = requests[index].decoding, 0 if padding else len(requests[index].ids)
        batch = filling.get(kind)
        if not batch or len(batch) == size or (len(batch) + 1) * len(requests[batch[0]].ids) > tokens:
            batch = filling[kind] = []
            done.append(batch)
        batch.append(index)
    return done


def usable_cores() -> int:
    """The cores that this process may use. Schedulers such as Ray state them in OMP_NUM_THREADS."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    return worker_count(int(stated) if stated.isdecimal() and int(stated) else None)


def _is_convertible(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config
    if checkpoint.model_type not in _CONVERTIBLE or "quantization_config" in config:
        return False
    if checkpoint.model_type != "llama":
        return config.get("encoder_attention_heads") == config.get("decoder_attention_heads")
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    head = config["hidden_size"] // config["num_attention_heads"]
    plain_rope = rope.get("rope_type", rope.get("type", "default")) in ("default", "llama3")
    has_biases = config.get("attention_bias") or config.get("mlp_bias")
    return plain_rope and not has_biases and config.get("head_dim", head) == head


def _has_gpu() -> bool:
    # Importing torch takes seconds, so it is asked only on a machine that has a GPU driver.
    driver = shutil.which("nvidia-smi") or any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/kfd"))
    return bool(driver) and require("torch", "models").cuda.is_available()
