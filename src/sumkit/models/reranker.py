"""A cross-encoder or an embedding model: how well each text answers a query."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

import numpy as np
from tokenizers import Encoding

from sumkit.errors import ModelError
from sumkit.hub import find_file
from sumkit.jit import Floats
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.encoders import (
    by_length,
    check_encoder,
    for_inference,
    has_fast_bfloat16,
    model_inputs,
    padded,
)
from sumkit.models.libraries import torch
from sumkit.models.loading import load_model, torch_device
from sumkit.options import PathLike


class RerankerModel:
    """The config is read at once, and the weights on first use."""

    def __init__(self, checkpoint: Checkpoint, source: str, precision: str | None = None) -> None:
        self._checkpoint, self._source = checkpoint, source
        check_encoder(checkpoint, "`reranker`")
        classes = checkpoint.config.get("architectures", [])
        self.is_cross_encoder = any(name.endswith("ForSequenceClassification") for name in classes)
        labels = checkpoint.config.get("id2label", {})
        if self.is_cross_encoder and len(labels) > 2:
            raise ModelError(
                f"{checkpoint.name} sorts texts into {len(labels)} classes, so it cannot be the `reranker`. "
                "Choose a cross-encoder such as cross-encoder/ms-marco-MiniLM-L6-v2, or an embedding model."
            )
        self._device, self._lock = torch_device(None), Lock()
        self._precision = precision or ("bfloat16" if has_fast_bfloat16(self._device) else "float32")

    def scores(self, query: str, texts: Sequence[str]) -> Floats:
        """A cross-encoder's logits, or the cosines of embeddings."""
        if not self.is_cross_encoder:
            query_prompt, text_prompt = self._prompts
            vectors = self.embed([query_prompt + query, *(text_prompt + text for text in texts)])
            return vectors[1:] @ vectors[0]
        scores = np.empty(len(texts))
        pairs = self._checkpoint.subwords.pairs([(query, text) for text in texts], self._checkpoint.window)
        for rows, _, output in self._run([pair.ids for pair in pairs], pairs):
            logits = output.logits.float().cpu().numpy()
            scores[rows] = logits[:, -1] - logits[:, :-1].sum(axis=1)  # Of two classes, the second is "yes".
        return scores

    def embed(self, texts: Sequence[str]) -> Floats:
        """Vectors of length 1."""
        vectors = np.empty((len(texts), self._network.config.hidden_size), np.float32)
        for rows, mask, output in self._run(self._checkpoint.subwords.cut_to(texts, self._checkpoint.window)):
            states = output.last_hidden_state.float()  # texts × tokens × width
            vectors[rows] = (
                (states[:, 0] if self._pools_first else (states * mask[..., None]).sum(1)).cpu().numpy()
            )
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _run(
        self, ids: list[list[int]], pairs: Sequence[Encoding] = ()
    ) -> Iterator[tuple[list[int], Any, Any]]:
        for rows in by_length(list(map(len, ids)), self._device):
            inputs = model_inputs([ids[row] for row in rows], self._device)
            if pairs and self._checkpoint.config.get("type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = padded([pairs[row].type_ids for row in rows], device=self._device)
            with self._lock, torch.inference_mode():  # One call already uses every core.
                output = self._network(**inputs)
            yield rows, inputs["attention_mask"], output

    @cached_property
    def _prompts(self) -> tuple[str, str]:
        """What the model was trained to read before a query and before a text."""
        prompts = self._settings("config_sentence_transformers.json").get("prompts") or {}
        if not any(prompts.values()) and "e5-" in self._checkpoint.name.lower():  # Only its card names them.
            return "query: ", "passage: "
        return prompts.get("query", ""), prompts.get("document") or prompts.get("passage", "")

    @cached_property
    def _pools_first(self) -> bool:
        """Whether a text's vector is its first token's, and not the mean of all."""
        return bool(self._settings("1_Pooling/config.json").get("pooling_mode_cls_token"))

    def _settings(self, name: str) -> dict[str, Any]:
        file = find_file(self._source, name)
        return json.loads(file.read_bytes()) if file else {}

    @cached_property
    def _network(self) -> Any:
        auto = "AutoModelForSequenceClassification" if self.is_cross_encoder else "AutoModel"
        return for_inference(
            load_model(self._checkpoint, auto, self._precision)[0], self._device, self._precision
        )


def open_reranker(model: PathLike) -> RerankerModel:
    """Filters that name the same model share its weights."""
    return _opened(str(model), Checkpoint(model).revision)


@lru_cache(maxsize=2)
def _opened(source: str, revision: str) -> RerankerModel:
    return RerankerModel(Checkpoint(source), source)
