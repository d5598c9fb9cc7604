"""Fine-tuning an encoder-decoder: plain, with a copy head, or with copy labels too (equation 5)."""

from collections.abc import Sequence
from typing import Any

from sumkit.copying.labels import Labeller
from sumkit.copying.options import MAX_TARGET_TOKENS
from sumkit.errors import ModelError
from sumkit.jobs.ragged import Example, Ragged
from sumkit.models.checkpoint import COPY_SUFFIX
from sumkit.models.copy_model import IGNORED, States, check_can_copy, variant_of, with_copy_head
from sumkit.models.encoders import global_attention
from sumkit.models.loading import load_generator, transformers
from sumkit.models.prompts import PrefixPrompt
from sumkit.summarizing.backends.model import ModelWindow
from sumkit.training.copy_modes import COPY_MODES, CopyMode
from sumkit.training.method import Batch, Losses, Method
from sumkit.training.options import SummarizerSettings

_PAPER_DECODING = {"num_beams": 4, "length_penalty": 2.0, "no_repeat_ngram_size": 3, "early_stopping": True}
_TOKEN_SETTINGS = ("bos_token_id", "eos_token_id", "pad_token_id", "forced_eos_token_id")
_LEAST_OUTPUT_LIMIT = 256  # tokens; leaves room past the longest summary of a small dataset


class SummarizerMethod(Method, SummarizerSettings):
    title, max_source_tokens = "summarizer", 16_384

    def check_model(self) -> None:
        if not self.checkpoint.is_encoder_decoder:
            raise ModelError(
                f"{self.model} is not an encoder-decoder. Choose one such as facebook/bart-base."
            )
        if self._mode:
            check_can_copy(self.checkpoint.model_type)
        if self.checkpoint.model_type.endswith(COPY_SUFFIX):
            variant = variant_of(self.checkpoint.config)
            fitting = [name for name, mode in COPY_MODES.items() if mode.variant == variant]
            if self.copy not in fitting:
                choices = " or ".join(f"`copy={name!r}`" for name in fitting)
                raise ModelError(f"{self.model} has a copy head. Train it with {choices}.")

    @property
    def _mode(self) -> CopyMode | None:
        return COPY_MODES.get(self.copy)

    @property
    def _prompt(self) -> PrefixPrompt:
        return PrefixPrompt(self.checkpoint, self.checkpoint.subwords, self.prefix)

    @property
    def _longest_target(self) -> int:
        return min(self.target_limit or MAX_TARGET_TOKENS, self.checkpoint.output_window - 1)

    def window(self) -> ModelWindow:
        return ModelWindow(self.checkpoint, self._prompt, self.source_tokens)

    def examples(
        self, documents: Sequence[str], summaries: Sequence[str]
    ) -> Sequence[Example | dict[str, Any]]:
        subwords, prefix = self.checkpoint.subwords, self._prompt.wording
        if self._mode:
            return Labeller(subwords, self.source_tokens, self._longest_target, prefix, self.language)(
                documents, summaries
            )
        sources = subwords.cut_to([prefix + document for document in documents], self.source_tokens)
        targets = subwords.cut_to(summaries, self._longest_target)
        return [
            {"input_ids": source, "labels": target} for source, target in zip(sources, targets, strict=True)
        ]

    def load(self) -> Any:
        model = load_generator(self.checkpoint, "float32")
        model.config.decoder_start_token_id = self.checkpoint.start_id
        return with_copy_head(model, self._mode.variant) if self._mode else model

    def fast_parameters(self, model: Any) -> list[Any]:
        return list(model.copy_head.parameters()) if self._mode else []

    def states(self, model: Any, ids: Any, mask: Any, labels: Any) -> States:
        return model.states(ids, mask, labels)

    def losses(self, model: Any, batch: Batch) -> Losses:
        ids, mask, labels = (batch[name] for name in ("input_ids", "attention_mask", "labels"))
        if self._mode:
            states = self.states(model, ids, mask, labels)
            output = model.score(states, labels)
            return self._mode.losses(output, states.source, batch, self.form, self.copy_weight)
        output = model(ids, mask, labels=labels, **global_attention(self.checkpoint, ids), use_cache=False)
        tokens = (labels != IGNORED).sum()
        return dict.fromkeys(("loss", "nll"), (output.loss * tokens, tokens))

    def finish(
        self, model: Any, examples: Ragged, documents: Sequence[str], summaries: Sequence[str]
    ) -> dict[str, Any]:
        """Decoding starts as every target did, and the base model's lengths give way to the data's."""
        saved, opening = self.checkpoint.generation, self.checkpoint.subwords.opening
        needed = self.target_limit or max(int(examples.lengths("labels").max()), _LEAST_OUTPUT_LIMIT)
        longest = min(needed, self._longest_target)
        model.generation_config = transformers.GenerationConfig(
            **_PAPER_DECODING,
            **{name: saved[name] for name in _TOKEN_SETTINGS if name in saved},
            decoder_start_token_id=self.checkpoint.start_id,
            forced_bos_token_id=opening[0] if opening else None,
            max_new_tokens=longest,
        )
        model.config.task_specific_params = {"summarization": {"prefix": self._prompt.wording}}
        return {"target_limit": longest}
