"""Generation with CTranslate2, the fast engine for CPUs. It imports torch only to convert a model."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from sumkit.errors import require
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.conversion import converted
from sumkit.models.engine import Generated, Request, Runtime, batches, usable_cores

_BATCH_SIZE = 16
_BATCH_TOKENS = 8192
# Each worker holds a batch's activations, so a large machine gets wider workers, not more of them.
_MAX_WORKERS = 8


class CTranslate2Engine:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self._library = require("ctranslate2", "models")
        self._checkpoint = checkpoint
        self._precision = runtime.precision or "int8"
        self._batch_size = runtime.batch_size or _BATCH_SIZE
        self._threads = runtime.threads or usable_cores()
        self._translators: dict[int, Any] = {}
        self.signature = f"engine:ctranslate2|precision:{self._precision}"
        # Padding reorders a few float sums, and int8 rounding grows that into other words. So unless a batch
        # size is asked for, only inputs of equal length share a batch, and each gets what it would get alone.
        self._pads = self._precision != "int8" or bool(runtime.batch_size)
        if runtime.batch_size:
            self.signature += f"|batch:{runtime.batch_size}"

    def generate(self, requests: Sequence[Request]) -> list[Generated]:
        if not requests:
            return []
        # Separate batches keep cores busier than shared matrix products do, once there are enough inputs.
        workers = min(self._threads, _MAX_WORKERS)
        if len(requests) < workers:
            workers = 1
        rounds = math.ceil(len(requests) / (workers * self._batch_size))
        size = math.ceil(len(requests) / (workers * rounds))

        translator = self._translator(workers)
        results: dict[int, Generated] = {}
        running: deque[tuple[list[int], list[Any]]] = deque()

        def collect() -> None:
            for index, future in zip(*running.popleft(), strict=True):
                ids = [int(token) for token in future.result().hypotheses[0]]
                results[index] = Generated(ids, finished=bool(ids) and ids[-1] in self._checkpoint.end_ids)

        for batch in batches(requests, size, _BATCH_TOKENS, self._pads):
            running.append((batch, self._start(translator, [requests[index] for index in batch])))
            # A short queue lets Ctrl-C end the job without waiting for all of it.
            if len(running) > workers:
                collect()
        while running:
            collect()
        return [results[index] for index in range(len(requests))]

    def _translator(self, workers: int) -> Any:
        if workers not in self._translators:
            self._translators[workers] = self._library.Translator(
                str(converted(self._checkpoint, self._precision)),
                compute_type=self._precision,
                inter_threads=workers,
                intra_threads=self._threads // workers,
            )
        return self._translators[workers]

    def _start(self, translator: Any, batch: list[Request]) -> list[Any]:
        decoding, saved = batch[0].decoding, self._checkpoint.generation
        first = saved.get("forced_bos_token_id")
        # `generate` spends its last step on a forced end token.
        longest = max(decoding.max_new_tokens - ("forced_eos_token_id" in saved), 1)
        banned = [*saved.get("bad_words_ids", []), *([token] for token in saved.get("suppress_tokens", []))]
        return translator.translate_batch(
            [[str(token) for token in request.ids] for request in batch],
            target_prefix=None if first is None else [[str(first)]] * len(batch),
            asynchronous=True,
            beam_size=decoding.num_beams,
            length_penalty=decoding.length_penalty,
            repetition_penalty=decoding.repetition_penalty,
            no_repeat_ngram_size=decoding.no_repeat_ngram_size,
            min_decoding_length=min(decoding.min_new_tokens, longest),
            max_decoding_length=longest,
            suppress_sequences=[[str(token) for token in sequence] for sequence in banned] or None,
            end_token=list(self._checkpoint.end_ids),
            return_end_token=True,
            max_input_length=0,
        )
