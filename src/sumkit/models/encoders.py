"""Running an encoder on many token sequences: batched by length, so that little is padding."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from sumkit.errors import InputError, ModelError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.libraries import torch
from sumkit.models.options import PRECISIONS

_BATCH_TOKENS = {"cpu": 1024, "accelerator": 32768}


def check_encoder(checkpoint: Checkpoint, purpose: str) -> None:
    if checkpoint.is_encoder_decoder or len(checkpoint.subwords.framed([])) != 2:
        raise ModelError(f"{purpose} needs an encoder like BERT, and {checkpoint.name} is not one.")


def for_inference(model: Any, device: Any, precision: str | None = None) -> Any:
    if precision not in (None, *PRECISIONS["torch"]):
        raise InputError(
            f"This model has no precision {precision!r}. Choose from {', '.join(PRECISIONS['torch'])}."
        )
    model = model.to(device, getattr(torch, precision or "float32")).eval()
    # On x86, torch multiplies float32 matrices with MKL, which runs at half speed on AMD processors.
    has_both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    is_slow = device.type == "cpu" and precision in (None, "float32")
    if is_slow and has_both and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for module in model.modules():
            if type(module) is torch.nn.Linear:
                module.forward = partial(_onednn_linear, module.weight, module.bias)
    return model


def has_fast_bfloat16(device: Any) -> bool:
    """Such a CPU is twice as fast in bfloat16. Others emulate it, slowly."""
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def _onednn_linear(weight: Any, bias: Any, inputs: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")


def by_length(lengths: Sequence[int], device: Any, batch_size: int | None = None) -> Iterator[list[int]]:
    """Indices in batches, longest first. Without a size, a batch holds a fixed number of tokens."""
    limit = _BATCH_TOKENS["cpu" if device.type == "cpu" else "accelerator"]
    order, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
    while start < len(order):
        batch = order[start : start + (batch_size or max(limit // lengths[order[start]], 1))]
        start += len(batch)
        yield batch


def padded(rows: Sequence[Any], value: int = 0, device: Any = None) -> Any:
    """Lists or arrays as one tensor: 64-bit integers, unless they hold floats."""
    tensors = [torch.tensor(row) for row in rows]
    tensors = [row if row.is_floating_point() else row.long() for row in tensors]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value).to(device)


def model_inputs(ids: Sequence[Any], device: Any = None) -> dict[str, Any]:
    tokens = padded(ids, device=device)
    lengths = torch.tensor(list(map(len, ids)), device=device)
    mask = torch.arange(tokens.shape[1], device=device) < lengths[:, None]
    return {"input_ids": tokens, "attention_mask": mask.long()}


def global_attention(checkpoint: Checkpoint, input_ids: Any) -> dict[str, Any]:
    """The further input that LED needs, in training too: its first token attends to all. Others need none."""
    if checkpoint.model_type != "led":
        return {}
    mask = torch.zeros_like(input_ids)
    mask[:, 0] = 1
    return {"global_attention_mask": mask}
