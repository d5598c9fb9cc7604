"""BART, PEGASUS and T5 with a copy head.

Each has a `model_type` of its own, so that no loader can take it for the plain model and drop the head.
In the shapes, b is the batch, t the target, s the source and d the model's width.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sumkit.errors import ModelError
from sumkit.models.attention_graph import attention_graph
from sumkit.models.checkpoint import COPY_SUFFIX
from sumkit.models.copy_heads import HEADS, Source
from sumkit.models.libraries import quietly, torch, transformers

functional = torch.nn.functional

IGNORED = -100  # the label that torch's cross-entropy skips
_EPSILON = 1e-30  # keeps the logarithm finite for a token that the source lacks


@dataclass
class CopyOutput(transformers.utils.ModelOutput):  # type: ignore[name-defined]
    loss: Any = None
    token_losses: Any = None  # b × t, and 0 for padding
    copy_attention: Any = None  # b × t × s
    gate: Any = None  # b × t: the share of probability that comes from the vocabulary
    copied: Any = None  # b × t: the share of the right token's probability that comes from copying


class States(NamedTuple):
    """All that training a head needs from the model under it."""

    source: Source
    decoded: Any  # b × t × d
    vocabulary_losses: Any  # b × t: each right token's loss without the head


def variant_of(config: Mapping[str, Any]) -> str:
    variant = config.get("copy_variant", "attention")
    if variant not in HEADS:
        raise ModelError(f"The model's copy head is {variant!r}, which this sumkit lacks. Upgrade sumkit.")
    return str(variant)


class Copying:
    """A mixin for an encoder-decoder. Its `logits` are the logarithms of the mixed distribution."""

    def __init__(self: Any, config: Any) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        heads = getattr(config, "decoder_attention_heads", None) or config.num_heads
        head_width = getattr(config, "d_kv", config.d_model // heads)
        self.copy_head = HEADS[variant_of(vars(config))](config.d_model, heads, head_width)

    def forward(
        self: Any,
        input_ids: Any = None,
        attention_mask: Any = None,
        decoder_input_ids: Any = None,
        encoder_outputs: Any = None,
        cache: Any = None,
        labels: Any = None,
        source_ids: Any = None,
        source_keys: Any = None,
        source_graph: Any = None,
        num_items_in_batch: Any = None,
        **kwargs: Any,
    ) -> Any:
        if labels is not None:
            return self.score(self.states(input_ids, attention_mask, labels), labels, num_items_in_batch)
        if encoder_outputs is None:
            source = self._encode(input_ids, attention_mask)
        else:
            source = Source(source_ids, attention_mask, encoder_outputs[0], source_graph)
        previous = getattr(cache, "copy_history", None)
        outputs = self._decode(source, decoder_input_ids, cache=cache, **kwargs)
        keys = self.copy_head.keys(source) if source_keys is None else source_keys
        copying, gate = self.copy_head(outputs.decoder_hidden_states[-1], source, keys, previous)
        if outputs.cache is not None:
            outputs.cache.copy_history = copying[:, -1]

        mixed = outputs.logits.softmax(dim=-1, dtype=torch.float32) * gate.sigmoid()[..., None]
        pointed = copying * (-gate).sigmoid()[..., None]
        mixed.scatter_add_(-1, source.ids[:, None, :].expand_as(pointed), pointed)
        outputs.logits = mixed.clamp(min=torch.finfo(mixed.dtype).tiny).log()
        return outputs

    def states(self: Any, input_ids: Any, mask: Any, labels: Any, for_any_head: bool = False) -> States:
        source = self._encode(input_ids, mask, for_any_head)
        outputs = self._decode(source, self.prepare_decoder_input_ids_from_labels(labels), use_cache=False)
        losses = functional.cross_entropy(outputs.logits.flatten(0, 1), labels.flatten(), reduction="none")
        return States(source, outputs.decoder_hidden_states[-1], losses.view_as(labels))

    def score(self: Any, states: States, labels: Any, num_items_in_batch: Any = None) -> CopyOutput:
        """Only the right token's probability is needed, so no tensor of the vocabulary's size is made."""
        source = states.source
        copying, gate = self.copy_head(states.decoded, source, self.copy_head.keys(source))
        generated = functional.logsigmoid(gate) - states.vocabulary_losses
        token_attention = (copying * (source.ids[:, None, :] == labels[..., None])).sum(dim=-1)
        copied = functional.logsigmoid(-gate) + (token_attention + _EPSILON).log()
        both, is_real = torch.logaddexp(generated, copied), labels != IGNORED
        losses = -both * is_real
        loss = losses.sum() / (is_real.sum() if num_items_in_batch is None else num_items_in_batch)
        return CopyOutput(loss, losses, copying, gate.sigmoid(), (copied - both).exp())

    @torch.no_grad()
    def generate(self: Any, input_ids: Any, attention_mask: Any = None, **kwargs: Any) -> Any:
        """Beam search repeats every tensor keyword for each beam, so the source travels as keywords."""
        source = self._encode(input_ids, attention_mask)
        return super().generate(  # type: ignore[misc]
            input_ids,
            encoder_outputs=transformers.modeling_outputs.BaseModelOutput(source.encoded),
            attention_mask=source.mask,
            source_ids=input_ids,
            source_keys=self.copy_head.keys(source),
            source_graph=source.graph,
            **kwargs,
        )

    def _reorder_cache(self, cache: Any, beams: Any) -> Any:
        """Beam search calls this after each step, with the beam that each new one continues."""
        cache.reorder_cache(beams)
        cache.copy_history = cache.copy_history[beams]
        return cache

    def _encode(self: Any, input_ids: Any, mask: Any, for_any_head: bool = False) -> Source:
        mask = torch.ones_like(input_ids) if mask is None else mask
        encoder, with_graph = self.get_encoder(), for_any_head or self.copy_head.reads_graph
        outputs = encoder(input_ids=input_ids, attention_mask=mask, output_hidden_states=with_graph)
        graph = attention_graph(encoder, outputs.hidden_states[-2], mask) if with_graph else None
        return Source(input_ids, mask, outputs.last_hidden_state, graph)

    def _decode(self, source: Source, decoder_input_ids: Any, **kwargs: Any) -> Any:
        return super().forward(  # type: ignore[misc]
            attention_mask=source.mask,
            decoder_input_ids=decoder_input_ids,
            encoder_outputs=transformers.modeling_outputs.BaseModelOutput(source.encoded),
            **kwargs | {"output_hidden_states": True, "return_dict": True},
        )


def _register(family: str) -> Any:
    plain_config = getattr(transformers, f"{family}Config")
    model_type = plain_config.model_type + COPY_SUFFIX
    config = type(f"{family}CopyConfig", (plain_config,), {"model_type": model_type, "__module__": __name__})
    bases = Copying, getattr(transformers, f"{family}ForConditionalGeneration")
    model = type(f"{family}WithCopying", bases, {"config_class": config, "__module__": __name__})
    transformers.AutoConfig.register(model_type, config)
    transformers.AutoModelForSeq2SeqLM.register(config, model)
    return model


COPY_MODELS = {family.lower(): _register(family) for family in ("Bart", "Pegasus", "T5")}


def check_can_copy(model_type: str) -> None:
    if model_type.removesuffix(COPY_SUFFIX) not in COPY_MODELS:
        raise ModelError(f"A copy head fits BART, PEGASUS and T5 models, and this is a {model_type!r} model.")


def with_copy_head(plain: Any, variant: str = "attention") -> Any:
    """The model with a fresh head, whose attention starts as that of the last cross-attention layer."""
    if isinstance(plain, Copying):
        return plain
    kind = COPY_MODELS[plain.config.model_type]
    # Built again from its settings, a T5 config would forget whether its output is scaled.
    plain.config.__class__ = kind.config_class
    vars(plain.config).pop("model_type", None)
    plain.config.copy_variant = variant
    with quietly():
        model = kind.from_pretrained(None, config=plain.config, state_dict=plain.state_dict())
    model.generation_config, head, decoder = plain.generation_config, model.copy_head, plain.get_decoder()
    with torch.no_grad():
        for parameter in head.parameters():
            parameter.zero_()
        if hasattr(decoder, "block"):  # T5 does not divide its scores by the root of the heads' width.
            cross = decoder.block[-1].layer[1].EncDecAttention
            query, key = cross.q.weight * plain.config.d_kv**0.5, cross.k.weight
        else:
            cross = decoder.layers[-1].encoder_attn
            query, key = cross.q_proj.weight, cross.k_proj.weight
            head.query.bias.copy_(cross.q_proj.bias)
        head.query.weight.copy_(query)
        head.key.weight.copy_(key)
    return model
