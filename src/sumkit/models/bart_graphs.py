"""Converts BART for the ONNX engine: its encoder whole, and its decoder in stages cut at each attention.

Attention belongs to one document, and all the rest can take the rows of several at once.
"""

from pathlib import Path
from typing import Any

import numpy as np

from sumkit.jit import Floats
from sumkit.models.onnx_graph import Graph


def write_graphs(model: Any, precision: str, folder: Path) -> None:
    """`encoder` gives each decoder layer's keys and values, and `decoder-N` what attention N needs."""
    folder.mkdir()
    _write_encoder(model, Graph(precision, ids=np.int64, positions=np.int64), folder / "encoder.onnx")
    layers = model.model.decoder.layers

    graph = Graph(precision, ids=np.int64, positions=np.int64)
    hidden = _embedded(graph, model.model.decoder)
    graph.save(folder / "decoder-0.onnx", hidden, _projected(graph, hidden, layers[0].self_attn))
    for depth, layer in enumerate(layers):
        graph = Graph(precision, hidden=np.float32, context=np.float32)
        hidden = _added(graph, "hidden", "context", layer.self_attn.out_proj, layer.self_attn_layer_norm)
        queries = graph.linear(hidden, *_scaled_queries(layer.encoder_attn))
        graph.save(folder / f"decoder-{2 * depth + 1}.onnx", hidden, queries)

        graph = Graph(precision, hidden=np.float32, context=np.float32)
        hidden = _added(
            graph, "hidden", "context", layer.encoder_attn.out_proj, layer.encoder_attn_layer_norm
        )
        hidden = _fed_forward(graph, hidden, layer)
        if depth + 1 < len(layers):
            result = _projected(graph, hidden, layers[depth + 1].self_attn)
        else:
            result = graph.linear(hidden, _array(model.lm_head.weight), _array(model.final_logits_bias[0]))
        graph.save(folder / f"decoder-{2 * depth + 2}.onnx", hidden, result)


def _write_encoder(model: Any, graph: Graph, file: Path) -> None:
    width, heads = model.config.d_model, model.config.encoder_attention_heads
    hidden = graph.node("Unsqueeze", _embedded(graph, model.model.encoder), np.array([0]))
    for layer in model.model.encoder.layers:
        joined = _projected(graph, hidden, layer.self_attn)
        parts = [_columns(graph, joined, start, width) for start in range(0, 3 * width, width)]
        context = graph.node("MultiHeadAttention", *parts, domain="com.microsoft", num_heads=heads, scale=1.0)
        hidden = _added(graph, hidden, context, layer.self_attn.out_proj, layer.self_attn_layer_norm)
        hidden = _fed_forward(graph, hidden, layer)

    def by_head(projection: Any, order: list[int]) -> str:
        vectors = graph.linear(hidden, *_weights(projection))
        split = graph.node("Reshape", vectors, np.array([-1, heads, width // heads]))
        return graph.node("Transpose", split, perm=order)  # from tokens × heads × size

    attentions = [layer.encoder_attn for layer in model.model.decoder.layers]
    pairs = [(by_head(one.k_proj, [1, 0, 2]), by_head(one.v_proj, [1, 2, 0])) for one in attentions]
    graph.save(file, *(part for pair in pairs for part in pair))


def _embedded(graph: Graph, stack: Any) -> str:
    tokens = graph.look_up(_array(stack.embed_tokens.weight) * stack.embed_tokens.embed_scale, "ids")
    table = _array(stack.embed_positions.weight)[stack.embed_positions.offset :]
    summed = graph.node("Add", tokens, graph.node("Gather", table, "positions"))
    return _normalized(graph, summed, stack.layernorm_embedding)


def _projected(graph: Graph, hidden: str, attention: Any) -> str:
    """Queries, keys and values, side by side."""
    parts = _scaled_queries(attention), _weights(attention.k_proj), _weights(attention.v_proj)
    return graph.linear(hidden, *map(np.concatenate, zip(*parts, strict=True)))


def _fed_forward(graph: Graph, hidden: str, layer: Any) -> str:
    wide = graph.node("Gelu", graph.linear(hidden, *_weights(layer.fc1)), domain="com.microsoft")
    return _added(graph, hidden, wide, layer.fc2, layer.final_layer_norm)


def _added(graph: Graph, hidden: str, update: str, projection: Any, norm: Any) -> str:
    return _normalized(graph, graph.node("Add", hidden, graph.linear(update, *_weights(projection))), norm)


def _normalized(graph: Graph, hidden: str, norm: Any) -> str:
    return graph.node("LayerNormalization", hidden, *_weights(norm), epsilon=norm.eps)


def _columns(graph: Graph, rows: str, start: int, count: int) -> str:
    return graph.node("Slice", rows, np.array([start]), np.array([start + count]), np.array([-1]))


def _scaled_queries(attention: Any) -> tuple[Floats, Floats]:
    weight, bias = _weights(attention.q_proj)
    return weight * attention.scaling, bias * attention.scaling


def _weights(module: Any) -> tuple[Floats, Floats]:
    return _array(module.weight), _array(module.bias)


def _array(tensor: Any) -> Floats:
    return tensor.detach().numpy()
