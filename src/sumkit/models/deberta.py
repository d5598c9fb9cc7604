"""DeBERTa-v3's classifier for a CPU, with transformers' weights and results but less work.

transformers projects all 512 relative positions again for each batch, scores every token against all of
them, and pads. Here they are projected once, a sequence meets only the distances that it has, sequences lie
end to end, and the last layer computes only the token that the classifier reads.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from sumkit.models.libraries import torch


def is_deberta_v3(config: Any) -> bool:
    return (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and config.relative_attention
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not (config.position_biased_input or config.type_vocab_size)
        and not getattr(config, "conv_kernel_size", 0)
    )


class PackedDeberta:
    def __init__(self, model: Any, window: int) -> None:
        self._model, self._window = model, window
        encoder = model.deberta.encoder
        self._layers, self._heads = encoder.layer, model.config.num_attention_heads
        with torch.inference_mode():
            buckets = encoder.get_rel_pos(torch.empty(1, window, 1))[0]  # query × key
            by_distance = torch.cat([buckets[0].flip(0), buckets[1:, 0]])  # from 1 - window to window - 1
            span = self._layers[0].attention.self.pos_ebd_size
            positions = encoder.get_rel_embedding()[(by_distance + span).clamp(0, 2 * span - 1)]
            attentions = [layer.attention.self for layer in self._layers]
            # The query's and key's contents and each one's position make three scores.
            self._scale = (3 * attentions[0].attention_head_size) ** -0.5
            self._position_keys = [self._by_head(a.key_proj(positions.flip(0))) for a in attentions]
            self._position_queries = [self._by_head(a.query_proj(positions)) for a in attentions]

    def logits(self, sequences: Sequence[list[int]]) -> Any:
        cuts = list(accumulate(map(len, sequences), initial=0))
        ids = torch.tensor([[token for sequence in sequences for token in sequence]])
        hidden = self._model.deberta.embeddings(ids)[0]  # tokens × width
        for depth, layer in enumerate(self._layers):
            attention = layer.attention.self
            keys, values = attention.key_proj(hidden), attention.value_proj(hidden)
            query_cuts = cuts
            if depth == len(self._layers) - 1:
                hidden, query_cuts = hidden[cuts[:-1]], list(range(len(cuts)))
            queries = attention.query_proj(hidden)
            contexts = [
                self._attend(depth, queries[slice(*asking)], keys[start:end], values[start:end])
                for asking, (start, end) in zip(pairwise(query_cuts), pairwise(cuts), strict=True)
            ]
            hidden = layer.attention.output(torch.cat(contexts), hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        return self._model.classifier(self._model.pooler(hidden[:, None]))

    def _attend(self, depth: int, queries: Any, keys: Any, values: Any) -> Any:
        """One sequence's attention, for its first `len(queries)` tokens."""
        rows, columns, middle = len(queries), len(keys), self._window - 1
        queries, keys, values = map(self._by_head, (queries, keys, values))  # heads × tokens × size
        to_positions = queries @ self._position_keys[depth][:, middle - rows + 1 : middle + columns].mT
        from_positions = keys @ self._position_queries[depth][:, middle - columns + 1 : middle + rows].mT
        scores = _skewed(from_positions, rows).mT.contiguous().add_(_skewed(to_positions, columns))
        scores.baddbmm_(queries, keys.mT, beta=self._scale, alpha=self._scale)
        return (scores.softmax(-1) @ values).transpose(0, 1).flatten(1)

    def _by_head(self, vectors: Any) -> Any:
        return vectors.unflatten(1, (self._heads, -1)).transpose(0, 1).contiguous()


def _skewed(scores: Any, columns: int) -> Any:
    """From heads × tokens × distances to heads × tokens × other tokens: each row starts one step earlier."""
    heads, rows, distances = scores.shape
    return scores.as_strided((heads, rows, columns), (rows * distances, distances - 1, 1), rows - 1)
