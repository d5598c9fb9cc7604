"""A natural language inference (NLI) model: how likely it is that a premise entails a hypothesis."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from tokenizers import Encoding

from sumkit.errors import ModelError
from sumkit.jit import Floats
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.deberta import PackedDeberta, is_deberta_v3
from sumkit.models.encoders import by_length, for_inference, model_inputs, padded
from sumkit.models.libraries import torch
from sumkit.models.loading import load_model, torch_device
from sumkit.options import PathLike

_ENTAILS = re.compile(r"entail(?:s|ed|ment)?|support(?:s|ed)?|consistent", re.IGNORECASE)
_OTHER_LANGUAGES = (
    "während zwischen wurde können natürlich Regierung",
    "pendant toujours depuis gouvernement après beaucoup",
    "también después gobierno mientras siempre años",
    "perché governo anche sempre dopo essere",
    "também depois governo sempre então muito",
    "tussen regering altijd omdat hebben worden",
    "который время после также может только",
)
_WHOLE = 1.2  # tokens a word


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
        self.precision = precision or ("bfloat16" if _has_fast_bfloat16(self._device) else "float32")
        self._threads, self._lock = threads, Lock()

    @cached_property
    def is_english_only(self) -> bool:
        """Its tokenizer tells: another language's common words are whole tokens if the model knows it."""
        subwords = self.checkpoint.subwords
        return all(
            len(subwords.plain(words)) > _WHOLE * len(words.split()) or subwords.unknown_characters(words)
            for words in _OTHER_LANGUAGES
        )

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


def _has_fast_bfloat16(device: Any) -> bool:
    """Such a CPU is twice as fast in bfloat16. Others emulate it, slowly."""
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
