"""A natural language inference (NLI) model: how likely it is that a premise entails a hypothesis."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from tokenizers import Encoding

from sumkit.errors import ModelError
from sumkit.jit import Floats
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.deberta import PackedDeberta, is_deberta_v3
from sumkit.models.encoders import by_length, for_inference, has_fast_bfloat16, model_inputs, padded
from sumkit.models.libraries import torch
from sumkit.models.loading import load_model, torch_device
from sumkit.options import PathLike

_ENTAILS = re.compile(r"entail(?:s|ed|ment)?|support(?:s|ed)?|consistent", re.IGNORECASE)
# English models have up to 128,000 tokens, and XLM-R and mDeBERTa 250,000. Multilingual BERT's name tells.
_MULTILINGUAL_VOCABULARY = 200_000
_MULTILINGUAL_NAME = re.compile(r"multilingual|xlm", re.IGNORECASE)
_ENGLISH = "although government between because through whether"


class EntailmentModel:
    """The config is read at once, and the weights on first use."""

    def __init__(
        self,
        model: PathLike,
        device: str | None = None,
        precision: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.checkpoint = checkpoint = Checkpoint(model)
        labels = checkpoint.config.get("id2label", {})
        found = [int(index) for index, label in labels.items() if _ENTAILS.fullmatch(str(label))]
        if len(found) != 1 or len(labels) < 2:
            has = (
                f"its labels are {', '.join(map(str, list(labels.values())[:5]))}"
                if labels
                else "it has no labels"
            )
            raise ModelError(
                f"{checkpoint.name} is not an entailment (NLI) model: {has}, and one must be 'entailment'. "
                "Choose an NLI model, or name its labels under id2label in its config.json."
            )
        self._label, self._device = found[0], torch_device(device)
        self.precision = precision or ("bfloat16" if has_fast_bfloat16(self._device) else "float32")
        self._threads, self._lock = threads, Lock()

    @property
    def is_multilingual(self) -> bool:
        is_large = self.checkpoint.config.get("vocab_size", 0) > _MULTILINGUAL_VOCABULARY
        return is_large or bool(_MULTILINGUAL_NAME.search(Path(self.checkpoint.name).name))

    @cached_property
    def has_english_vocabulary(self) -> bool:
        """A model of another language spells common English words in pieces."""
        return len(self.checkpoint.subwords.plain(_ENGLISH)) == len(_ENGLISH.split())

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The probability for each (premise, hypothesis). A premise loses its end if the two do not fit."""
        distinct = {pair: row for row, pair in enumerate(dict.fromkeys(pairs))}
        encodings = self.checkpoint.subwords.pairs(list(distinct), self.checkpoint.window)
        scores = np.empty(len(distinct))
        if self._threads:
            torch.set_num_threads(self._threads)
        with self._lock, torch.inference_mode():  # One call already uses every core.
            for rows, logits in self._logits(encodings):
                scores[rows] = logits.float().softmax(-1)[:, self._label].cpu().numpy()
        return scores[[distinct[pair] for pair in pairs]]

    def _logits(self, encodings: list[Encoding]) -> Iterator[tuple[list[int], Any]]:
        for rows in by_length(list(map(len, encodings)), self._device):
            ids = [encodings[row].ids for row in rows]
            if isinstance(self._network, PackedDeberta):
                yield rows, self._network.logits(ids)
                continue
            inputs = model_inputs(ids, self._device)
            # BART finds a sequence's end by its token, and RoBERTa its positions by the padding.
            inputs["input_ids"].masked_fill_(
                inputs["attention_mask"] == 0, self._network.config.pad_token_id or 0
            )
            if self.checkpoint.config.get("type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = padded(
                    [encodings[row].type_ids for row in rows], device=self._device
                )
            yield rows, self._network(**inputs).logits

    @cached_property
    def _network(self) -> Any:
        model = load_model(self.checkpoint, "AutoModelForSequenceClassification", self.precision)[0]
        model = for_inference(model, self._device, self.precision)
        is_packed = self._device.type == "cpu" and is_deberta_v3(model.config)
        return PackedDeberta(model, self.checkpoint.window) if is_packed else model
