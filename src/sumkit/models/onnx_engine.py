"""Generation with ONNX Runtime, the fastest engine for BART on a CPU. It imports torch only to convert.

Documents share each step's products with the weights, and one that ends makes room for the next. There is no
padding, so in int8 each gets exactly what it would get alone.
"""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, islice, pairwise
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from sumkit.errors import require
from sumkit.jobs.hardware import usable_cores
from sumkit.models.attention_cache import AttentionCache
from sumkit.models.beam_search import BeamSearch
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.conversion import converted
from sumkit.models.engine import Generated, Request
from sumkit.models.options import Runtime

# A larger batch is no faster, and each document holds up to 50 MB of keys and values.
_BATCH_SIZE = 8
_MAX_WORKERS = 8
# A step waits for memory, so more threads than this only wait for each other.
_MAX_STEP_THREADS = 4


class _Network(NamedTuple):
    encoder: Any
    stages: list[Any]


class _Decoder(NamedTuple):
    """One request under way."""

    row: int
    search: BeamSearch
    cache: AttentionCache


class OnnxEngine:
    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        # Its builds report usage to Microsoft unless this is set before they load.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        self._library = require("onnxruntime", "models")
        self._checkpoint, self._precision = checkpoint, runtime.precision or "int8"
        self._batch_size = runtime.batch_size or _BATCH_SIZE
        self._threads = runtime.threads or usable_cores()
        self._networks: dict[int, _Network] = {}
        self.signature = f"engine:onnx|precision:{self._precision}"

    def generate(self, requests: Sequence[Request]) -> list[Generated]:
        if not requests:
            return []
        workers = min(self._threads, _MAX_WORKERS) if len(requests) > 1 else 1
        network = self._network(self._threads // workers)
        # The longest go first, so that the workers end together.
        waiting = iter(sorted(enumerate(requests), key=lambda numbered: -len(numbered[1].ids)))
        size = min(self._batch_size, math.ceil(len(requests) / workers))
        results: dict[int, Generated] = {}
        stopped = Event()

        def work(_: int) -> None:
            running: list[_Decoder] = []
            while not stopped.is_set():
                running += [self._start(network, *taken) for taken in islice(waiting, size - len(running))]
                if not running:
                    return
                _step(network, running)
                results.update((one.row, one.search.best) for one in running if not one.search.beams)
                running = [one for one in running if one.search.beams]

        with ThreadPoolExecutor(workers) as pool:
            try:
                list(pool.map(work, range(workers)))
            finally:
                stopped.set()  # After Ctrl-C or an error, the workers end with their step.
        return [results[row] for row in range(len(requests))]

    def _start(self, network: _Network, row: int, request: Request) -> _Decoder:
        inputs = {"ids": np.array(request.ids, np.int64), "positions": np.arange(len(request.ids))}
        cache = AttentionCache(network.encoder.run(None, inputs), is_compact=self._precision == "int8")
        return _Decoder(row, BeamSearch(self._checkpoint, request.decoding), cache)

    def _network(self, threads: int) -> _Network:
        if threads not in self._networks:
            folder = converted(self._checkpoint, self._precision, "onnx")
            count = 2 * self._checkpoint.config["decoder_layers"] + 1
            step_threads = min(threads, _MAX_STEP_THREADS)
            stages = [self._session(folder / f"decoder-{stage}.onnx", step_threads) for stage in range(count)]
            self._networks[threads] = _Network(self._session(folder / "encoder.onnx", threads), stages)
        return self._networks[threads]

    def _session(self, file: Path, threads: int) -> Any:
        options = self._library.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = threads, False
        # Each stage has its own threads, which must rest while another runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        return self._library.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def _step(network: _Network, running: list[_Decoder]) -> None:
    """One more token for every beam."""
    beams = [beam for one in running for beam in one.search.beams]
    cuts = accumulate((len(one.search.beams) for one in running), initial=0)
    owners = [(one, slice(*cut)) for one, cut in zip(running, pairwise(cuts), strict=True)]
    first, *stages = network.stages
    ids, positions = np.array([beam[-1] for beam in beams]), np.array([len(beam) - 1 for beam in beams])
    hidden, result = first.run(None, {"ids": ids, "positions": positions})
    for number, stage in enumerate(stages):
        attend = AttentionCache.attend_to_source if number % 2 else AttentionCache.attend_to_past
        context = np.concatenate([attend(one.cache, number // 2, result[rows]) for one, rows in owners])
        hidden, result = stage.run(None, {"hidden": hidden, "context": context})
    for one, rows in owners:
        if parents := one.search.advance(result[rows]):
            one.cache.follow(parents)
