"""Generation with CTranslate2, the fast engine for CPUs. It imports torch only to convert a model."""

import math
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sumkit.errors import require
from sumkit.jobs.hardware import usable_cores
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.conversion import converted
from sumkit.models.decoding import Decoding
from sumkit.models.engine import Engine, Generated, Request, batches
from sumkit.models.options import Runtime

_BATCH_SIZE = 16
_BATCH_TOKENS = 8192
# Each worker holds a batch's activations, so a large machine gets wider workers, not more of them.
_MAX_WORKERS = 8
_MAX_ATTENTION_BYTES = 1 << 30
_BYTES_PER_SCORE = 4  # float32


class CTranslate2Engine:
    """Runs an encoder-decoder."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._library = require("ctranslate2", "models")
        self._checkpoint, self._runtime = checkpoint, runtime
        self._precision = runtime.precision or "int8"
        self._batch_size = runtime.batch_size or _BATCH_SIZE
        self._threads = runtime.threads or usable_cores()
        self._models: dict[int, Any] = {}
        # Padding reorders a few float sums, and int8 rounding grows that into other words. So unless a batch
        # size is asked for, only inputs of equal length share a batch, and each gets what it would get alone.
        self._pads = self._precision != "int8" or bool(runtime.batch_size)
        self.signature = f"engine:ctranslate2|precision:{self._precision}"
        if runtime.batch_size:
            self.signature += f"|batch:{runtime.batch_size}"

    def generate(self, requests: Sequence[Request]) -> list[Generated]:
        if not requests:
            return []
        # Decoding hardly speeds up with threads, so cores work on separate batches wherever they can.
        workers = min(self._threads, _MAX_WORKERS) if len(requests) > 1 else 1
        rounds = math.ceil(len(requests) / (workers * self._batch_size))
        size = math.ceil(len(requests) / (workers * rounds))

        model = self._model(workers)
        results: dict[int, Generated] = {}
        running: deque[tuple[list[int], list[Any]]] = deque()

        def collect() -> None:
            for index, future in zip(*running.popleft(), strict=True):
                ids = self._ids(future.result())
                results[index] = Generated(ids, finished=bool(ids) and ids[-1] in self._checkpoint.end_ids)

        for batch in batches(requests, size, _BATCH_TOKENS, self._pads):
            tokens = [[str(token) for token in requests[index].ids] for index in batch]
            running.append((batch, self._start(model, tokens, requests[batch[0]].decoding)))
            # A short queue lets Ctrl-C end the job without waiting for all of it.
            if len(running) >= 2 * workers:
                collect()
        while running:
            collect()
        return [results[index] for index in range(len(requests))]

    def _model(self, workers: int) -> Any:
        if workers not in self._models:
            kind = (
                self._library.Translator if self._checkpoint.is_encoder_decoder else self._library.Generator
            )
            self._models[workers] = kind(
                str(converted(self._checkpoint, self._precision)),
                compute_type=self._precision,
                inter_threads=workers,
                intra_threads=self._threads // workers,
            )
        return self._models[workers]

    def _start(self, model: Any, tokens: list[list[str]], decoding: Decoding) -> list[Any]:
        saved = self._checkpoint.generation
        first = saved.get("forced_bos_token_id")
        # `generate` spends its last step on a forced end token.
        longest = max(decoding.max_new_tokens - ("forced_eos_token_id" in saved), 1)
        return model.translate_batch(
            tokens,
            target_prefix=None if first is None else [[str(first)]] * len(tokens),
            min_decoding_length=min(decoding.min_new_tokens, longest),
            max_decoding_length=longest,
            max_input_length=0,
            **self._options(decoding),
        )

    def _ids(self, result: Any) -> list[int]:
        return [int(token) for token in result.hypotheses[0]]

    def _options(self, decoding: Decoding) -> dict[str, Any]:
        saved = self._checkpoint.generation
        banned = [*saved.get("bad_words_ids", []), *([token] for token in saved.get("suppress_tokens", []))]
        return {
            "asynchronous": True,
            "beam_size": decoding.num_beams,
            "length_penalty": decoding.length_penalty,
            "repetition_penalty": decoding.repetition_penalty,
            "no_repeat_ngram_size": decoding.no_repeat_ngram_size,
            "suppress_sequences": [[str(token) for token in sequence] for sequence in banned] or None,
            "end_token": list(self._checkpoint.end_ids),
            "return_end_token": True,
        }


class CTranslate2ChatEngine(CTranslate2Engine):
    """Runs a chat model. Its attention takes memory by the square of the prompt, so torch gets long ones."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        super().__init__(checkpoint, runtime)
        # In a batch, what a prompt has beyond the shortest one is read a token at a time.
        self._pads = False
        heads = checkpoint.config["num_attention_heads"]
        self._longest = math.isqrt(_MAX_ATTENTION_BYTES // (_BYTES_PER_SCORE * heads))
        if self._longest < checkpoint.window:
            self.signature += f"|torch_above:{self._longest}"

    def generate(self, requests: Sequence[Request]) -> list[Generated]:
        long = [request for request in requests if len(request.ids) > self._longest]
        long_outputs = iter(self._torch.generate(long) if long else ())
        short = [request for request in requests if len(request.ids) <= self._longest]
        short_outputs = iter(super().generate(short))
        return [next(long_outputs if len(ids) > self._longest else short_outputs) for ids, _ in requests]

    @cached_property
    def _torch(self) -> Engine:
        from sumkit.models.torch_engine import TorchEngine

        return TorchEngine(self._checkpoint, "cpu", Runtime(threads=self._runtime.threads))

    def _start(self, model: Any, tokens: list[list[str]], decoding: Decoding) -> list[Any]:
        return model.generate_batch(
            tokens,
            min_length=decoding.min_new_tokens,
            max_length=decoding.max_new_tokens,
            include_prompt_in_result=False,
            **self._options(decoding),
        )

    def _ids(self, result: Any) -> list[int]:
        return result.sequences_ids[0]
