"""The last encoder layer's self-attention in BART, PEGASUS and T5, as a graph over the source's tokens.

Fused attention kernels return no weights. Computing this one layer's again lets every layer keep its kernel.
"""

from typing import Any

from sumkit.models.libraries import torch, transformers


@torch.no_grad()
def attention_graph(encoder: Any, states: Any, mask: Any) -> Any:
    """batch × source × source in float32, averaged over the heads. `states` are that layer's input."""
    length, bias = states.shape[1], None
    if hasattr(encoder, "block"):  # T5, whose first layer holds the position bias of them all
        layer = encoder.block[-1].layer[0]
        attention, states = layer.SelfAttention, layer.layer_norm(states)
        queries, keys, heads = attention.q(states), attention.k(states), attention.n_heads
        bias = encoder.block[0].layer[0].SelfAttention.compute_bias(length, length)[0]
    else:
        layer = encoder.layers[-1]
        if isinstance(encoder.config, transformers.PegasusConfig):  # BART normalizes after attending.
            states = layer.self_attn_layer_norm(states)
        attention = layer.self_attn
        queries, keys = attention.q_proj(states) * attention.scaling, attention.k_proj(states)
        heads = attention.num_heads

    graph = torch.zeros(len(states), length, length, device=states.device)
    for head, (query, key) in enumerate(zip(queries.chunk(heads, -1), keys.chunk(heads, -1), strict=True)):
        scores = (query @ key.mT).float()  # One head at a time bounds the memory.
        if bias is not None:
            scores += bias[head]
        graph += scores.masked_fill_(mask[:, None, :] == 0, -torch.inf).softmax(dim=-1)
    return graph * (mask[:, :, None] / heads)
