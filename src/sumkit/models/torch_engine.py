"""Generation with transformers' `generate`: any architecture, on any device."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Decoding
from sumkit.models.encoders import global_attention
from sumkit.models.engine import TORCH_ONLY_SETTINGS, Generated, Request, batches
from sumkit.models.libraries import quietly, torch, transformers
from sumkit.models.loading import load_generator, torch_device
from sumkit.models.options import Runtime

_BATCH_TOKENS = {"cpu": 4096, "accelerator": 16384}
_BATCH_SIZE = 32
# Saved settings that belong to the model and that no option of ours replaces.
_SAVED_SETTINGS = (
    "forced_bos_token_id",
    "forced_eos_token_id",
    "bad_words_ids",
    "suppress_tokens",
    "early_stopping",
    "renormalize_logits",
    *TORCH_ONLY_SETTINGS,
)


class TorchEngine:
    def __init__(self, checkpoint: Checkpoint, device: str, runtime: Runtime) -> None:
        self._checkpoint = checkpoint
        self._device = torch_device(device)
        self._runtime = runtime
        has_bfloat16 = self._device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        self._precision = runtime.precision or ("bfloat16" if has_bfloat16 else "float32")
        self.signature = f"engine:torch|precision:{self._precision}|device:{self._device.type}"

    @cached_property
    def _model(self) -> Any:
        model = load_generator(self._checkpoint, self._precision).to(self._device)
        # `generate` fills every unset option from here, and only the settings in the signature may apply.
        model.generation_config = transformers.GenerationConfig()
        return model

    def generate(self, requests: Sequence[Request]) -> list[Generated]:
        if not requests:
            return []
        if self._runtime.threads:
            torch.set_num_threads(self._runtime.threads)
        size = self._runtime.batch_size or _BATCH_SIZE
        tokens = _BATCH_TOKENS["cpu" if self._device.type == "cpu" else "accelerator"]
        if requests[0].decoding.temperature:  # A batch would share one random stream.
            size = 1
        results: dict[int, Generated] = {}
        for batch in batches(requests, size, tokens):
            results.update(zip(batch, self._run_or_halve([requests[index] for index in batch]), strict=True))
        return [results[index] for index in range(len(requests))]

    def _run_or_halve(self, batch: list[Request]) -> list[Generated]:
        """Run a batch, in halves if the device has no room for it."""
        try:
            return self._run(batch)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        half = len(batch) // 2
        return self._run_or_halve(batch[:half]) + self._run_or_halve(batch[half:])

    def _run(self, batch: list[Request]) -> list[Generated]:
        model, checkpoint, decoding = self._model, self._checkpoint, batch[0].decoding
        inputs = self._inputs([request.ids for request in batch])
        gpus = [self._device] if self._device.type == "cuda" else []
        with torch.inference_mode(), torch.random.fork_rng(gpus), quietly():
            torch.manual_seed(decoding.seed)
            output = model.generate(**inputs, **self._settings(decoding))
        given = 1 if checkpoint.is_encoder_decoder else inputs["input_ids"].shape[1]
        return [self._ended(row, decoding) for row in output[:, given:].tolist()]

    def _inputs(self, rows: list[list[int]]) -> dict[str, Any]:
        """The rules against repetition read padding too, so it only repeats the token beside it."""
        width, ids, masks = max(map(len, rows)), [], []
        for row in rows:
            spare = width - len(row)
            before, after = (0, spare) if self._checkpoint.is_encoder_decoder else (spare, 0)
            ids.append(row[:1] * before + row + row[-1:] * after)
            masks.append([0] * before + [1] * len(row) + [0] * after)
        tokens, mask = torch.tensor(ids, device=self._device), torch.tensor(masks, device=self._device)
        return {"input_ids": tokens, "attention_mask": mask} | global_attention(self._checkpoint, tokens)

    def _settings(self, decoding: Decoding) -> dict[str, Any]:
        checkpoint = self._checkpoint
        saved = checkpoint.generation
        settings = {name: saved[name] for name in _SAVED_SETTINGS if saved.get(name, []) != []}
        if checkpoint.is_encoder_decoder:
            settings["decoder_start_token_id"] = checkpoint.start_id
        if decoding.temperature:
            settings |= {"temperature": float(decoding.temperature), "top_p": decoding.top_p, "top_k": 0}
        return settings | {
            "do_sample": bool(decoding.temperature),
            "num_beams": decoding.num_beams,
            "length_penalty": decoding.length_penalty,
            "no_repeat_ngram_size": decoding.no_repeat_ngram_size,
            "repetition_penalty": float(decoding.repetition_penalty),
            "min_new_tokens": decoding.min_new_tokens,
            "max_new_tokens": decoding.max_new_tokens,
            "eos_token_id": list(checkpoint.end_ids),
            "pad_token_id": checkpoint.end_ids[0],
            "use_cache": True,
        }

    def _ended(self, ids: list[int], decoding: Decoding) -> Generated:
        """The output up to its end token. One that was forced at the cap does not count as an ending."""
        forced = "forced_eos_token_id" in self._checkpoint.generation
        ids = ids[: decoding.max_new_tokens - forced]
        for position, token in enumerate(ids):
            if token in self._checkpoint.end_ids:
                return Generated(ids[: position + 1], finished=True)
        return Generated(ids, finished=False)
