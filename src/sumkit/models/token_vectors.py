"""An encoder cut off at one layer, which gives each token of a text a unit vector."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sumkit.data.decoding import replace_surrogates
from sumkit.errors import InputError, ModelError
from sumkit.jit import Ints
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.loading import load_model, torch, torch_device

_BATCH_TOKENS = {"cpu": 1024, "accelerator": 32768}


class TokenVectors:
    def __init__(self, checkpoint: Checkpoint, layer: int, device: str | None) -> None:
        self._subwords = checkpoint.subwords
        depth_name = "n_layers" if "n_layers" in checkpoint.config else "num_hidden_layers"
        if checkpoint.is_encoder_decoder or len(self._subwords.framed([])) != 2:
            raise ModelError(f"BERTScore needs an encoder like BERT, and {checkpoint.name} is not one.")
        if layer > checkpoint.config.get(depth_name, layer):
            raise InputError(f"layer is {layer}, but {checkpoint.name} has {checkpoint.config[depth_name]}.")
        self._span = checkpoint.window - 2
        self._device = torch_device(device)
        model, _ = load_model(checkpoint, "AutoModel", "float32", **{depth_name: layer})
        self._model = model.to(self._device)
        if self._device.type == "cpu":
            _multiply_with_onednn(model)

    def ids(self, text: str) -> list[int]:
        text = replace_surrogates(text)[0].strip()
        # Byte-level vocabularies spell a word differently at the very start of a text.
        return self._subwords.plain(" " + text if text and self._subwords.is_byte_level else text)

    def encode(self, texts: Sequence[Ints]) -> list[Any]:
        """For each text's ids, a (tokens + 2) × width tensor: the start token, the text and the end token."""
        # A long text is read in windows of equal size, so that the last is not left without context.
        split = [torch.tensor(ids).tensor_split(-(-len(ids) // self._span)) for ids in texts]
        windows = [self._subwords.framed(window.tolist()) for parts in split for window in parts]
        states = iter(self._run(windows))
        vectors = []
        for parts in split:
            own = [next(states) for _ in parts]
            vectors.append(torch.cat([own[0][:1], *(window[1:-1] for window in own), own[-1][-1:]]))
        return vectors

    def _run(self, windows: list[list[int]]) -> list[Any]:
        limit = _BATCH_TOKENS["cpu" if self._device.type == "cpu" else "accelerator"]
        order = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
        states: list[Any] = [None] * len(windows)
        pad, start = torch.nn.utils.rnn.pad_sequence, 0
        while start < len(order):
            batch = order[start : start + max(limit // len(windows[order[start]]), 1)]
            rows = [torch.tensor(windows[index], device=self._device) for index in batch]
            mask = pad([torch.ones_like(row) for row in rows], batch_first=True)
            with torch.inference_mode():
                output = self._model(input_ids=pad(rows, batch_first=True), attention_mask=mask)
            unit = torch.nn.functional.normalize(output.last_hidden_state, dim=-1)
            for index, row in zip(batch, unit, strict=True):
                states[index] = row[: len(windows[index])]
            start += len(batch)
        return states


def _multiply_with_onednn(model: Any) -> None:
    """On x86, torch multiplies float32 matrices with MKL, which runs at half speed on AMD processors."""
    has_both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    if has_both and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for module in model.modules():
            if type(module) is torch.nn.Linear:
                module.forward = partial(_onednn_linear, module.weight, module.bias)


def _onednn_linear(weight: Any, bias: Any, inputs: Any) -> Any:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
