"""BART, PEGASUS and T5 with a copy head (Ge et al. 2023, equation 4, and the gate of See et al. 2017).

Each has a `model_type` of its own, so that no loader can take it for the plain model and drop the head.
In the shapes, b is the batch, t the target, s the source, h the heads, k a head's width and d the model's.
"""

from dataclasses import dataclass
from typing import Any

from sumkit.errors import ModelError
from sumkit.models.checkpoint import COPY_SUFFIX
from sumkit.models.libraries import quietly, torch, transformers

functional = torch.nn.functional

IGNORED = -100  # the label that torch's cross-entropy skips
# With its weights at zero the gate is all but shut, so a fresh head changes nothing. Less would not do: a
# pretrained model gives some right tokens so little that even a 0.1% pointer moves its loss.
_GATE_OFFSET = 12.0
_EPSILON = 1e-30  # keeps the logarithm finite for a token that the source lacks


@dataclass
class CopyOutput(transformers.utils.ModelOutput):  # type: ignore[name-defined]
    loss: Any = None
    token_losses: Any = None  # b × t, and 0 for padding
    copy_attention: Any = None  # b × t × s
    gate: Any = None  # b × t: the share of probability that comes from the vocabulary
    copied: Any = None  # b × t: the share of the right token's probability that comes from copying


class CopyHead(torch.nn.Module):  # type: ignore[name-defined]
    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = torch.nn.Linear(width, heads * head_width)
        self.key = torch.nn.Linear(width, heads * head_width, bias=False)
        self.gate = torch.nn.Linear(2 * width, 1)

    def forward(self, decoded: Any, encoded: Any, keys: Any, mask: Any) -> tuple[Any, Any]:
        """α (b × t × s) and the gate's logit (b × t), both in float32."""
        queries = self.query(decoded).unflatten(-1, (self.heads, -1)).transpose(1, 2)  # b × h × t × k
        keys = keys.unflatten(-1, (self.heads, -1)).permute(0, 2, 3, 1)  # b × h × k × s
        scores = (queries * queries.shape[-1] ** -0.5) @ keys
        scores = scores.masked_fill(mask[:, None, None, :] == 0, torch.finfo(scores.dtype).min)
        attention = scores.softmax(dim=-1, dtype=torch.float32).mean(dim=1)
        context = attention.to(encoded.dtype) @ encoded  # b × t × d
        normal = [functional.layer_norm(states, states.shape[-1:]) for states in (decoded, context)]
        return attention, self.gate(torch.cat(normal, dim=-1)).squeeze(-1).float() + _GATE_OFFSET


class Copying:
    """A mixin for an encoder-decoder. Its `logits` are the logarithms of the mixed distribution."""

    def __init__(self: Any, config: Any) -> None:
        super().__init__(config)  # type: ignore[call-arg]
        heads = getattr(config, "decoder_attention_heads", None) or config.num_heads
        self.copy_head = CopyHead(config.d_model, heads, getattr(config, "d_kv", config.d_model // heads))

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
        num_items_in_batch: Any = None,
        **kwargs: Any,
    ) -> Any:
        if labels is not None:
            decoder_input_ids, kwargs["use_cache"] = self.prepare_decoder_input_ids_from_labels(labels), False
        outputs = super().forward(  # type: ignore[misc]
            input_ids=input_ids,
            attention_mask=attention_mask,
            decoder_input_ids=decoder_input_ids,
            encoder_outputs=encoder_outputs,
            cache=cache,
            **kwargs | {"output_hidden_states": True, "return_dict": True},
        )
        source, encoded = input_ids if source_ids is None else source_ids, outputs.encoder_last_hidden_state
        keys = self.copy_head.key(encoded) if source_keys is None else source_keys
        mask = torch.ones_like(source) if attention_mask is None else attention_mask
        attention, gate = self.copy_head(outputs.decoder_hidden_states[-1], encoded, keys, mask)

        if labels is None:
            mixed = outputs.logits.softmax(dim=-1, dtype=torch.float32) * gate.sigmoid()[..., None]
            pointed = attention * (-gate).sigmoid()[..., None]
            mixed.scatter_add_(-1, source[:, None, :].expand_as(pointed), pointed)
            outputs.logits = mixed.clamp(min=torch.finfo(mixed.dtype).tiny).log()
            return outputs

        # Only the right token's probability is needed, so no second tensor of the vocabulary's size is made.
        vocabulary_loss = functional.cross_entropy(
            outputs.logits.flatten(0, 1), labels.flatten(), reduction="none"
        )
        generated = functional.logsigmoid(gate) - vocabulary_loss.view_as(labels)
        token_attention = (attention * (source[:, None, :] == labels[..., None])).sum(dim=-1)
        copied = functional.logsigmoid(-gate) + (token_attention + _EPSILON).log()
        both, is_real = torch.logaddexp(generated, copied), labels != IGNORED
        losses = -both * is_real
        loss = losses.sum() / (is_real.sum() if num_items_in_batch is None else num_items_in_batch)
        return CopyOutput(loss, losses, attention, gate.sigmoid(), (copied - both).exp())

    @torch.no_grad()
    def generate(self: Any, input_ids: Any, attention_mask: Any = None, **kwargs: Any) -> Any:
        """Beam search repeats every tensor keyword for each beam, so the source travels as keywords."""
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        encoded = self.get_encoder()(input_ids=input_ids, attention_mask=mask)
        source = {"source_ids": input_ids, "source_keys": self.copy_head.key(encoded[0])}
        return super().generate(input_ids, encoder_outputs=encoded, attention_mask=mask, **source, **kwargs)  # type: ignore[misc]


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


def with_copy_head(plain: Any) -> Any:
    """The model with a fresh head, whose attention starts as that of the last cross-attention layer."""
    if isinstance(plain, Copying):
        return plain
    kind = COPY_MODELS[plain.config.model_type]
    # Built again from its settings, a T5 config would forget whether its output is scaled.
    plain.config.__class__ = kind.config_class
    vars(plain.config).pop("model_type", None)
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
