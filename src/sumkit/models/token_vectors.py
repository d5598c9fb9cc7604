"""An encoder cut off at one layer, which gives each token of a text a unit vector."""

from collections.abc import Sequence
from typing import Any

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.jit import Ints
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.encoders import by_length, check_encoder, for_inference, model_inputs
from sumkit.models.libraries import torch
from sumkit.models.loading import load_model, torch_device


class TokenVectors:
    def __init__(self, checkpoint: Checkpoint, layer: int, device: str | None) -> None:
        self._subwords = checkpoint.subwords
        depth_name = "n_layers" if "n_layers" in checkpoint.config else "num_hidden_layers"
        check_encoder(checkpoint, "BERTScore")
        if layer > checkpoint.config.get(depth_name, layer):
            raise InputError(
                f"`layer` is {layer}, but {checkpoint.name} has {checkpoint.config[depth_name]}."
            )
        self._span = checkpoint.window - 2  # less the start and end tokens
        self._device = torch_device(device)
        model, _ = load_model(checkpoint, "AutoModel", "float32", new_head=False, **{depth_name: layer})
        self._model = for_inference(model, self._device)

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
            encoded = [next(states) for _ in parts]
            start, end = encoded[0][:1], encoded[-1][-1:]
            vectors.append(torch.cat([start, *(window[1:-1] for window in encoded), end]))
        return vectors

    def _run(self, windows: list[list[int]]) -> list[Any]:
        states: list[Any] = [None] * len(windows)
        for batch in by_length(list(map(len, windows)), self._device):
            with torch.inference_mode():
                output = self._model(**model_inputs([windows[index] for index in batch], self._device))
            unit = torch.nn.functional.normalize(output.last_hidden_state, dim=-1)
            for index, row in zip(batch, unit, strict=True):
                states[index] = row[: len(windows[index])]
        return states
