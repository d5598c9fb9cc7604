"""The keys and values that one document's beams attend to, and that attention."""

import numpy as np

from sumkit.jit import Floats, reassociating_kernel

_FIRST_SLOTS = 128
_LARGEST = np.iinfo(np.int16).max


class AttentionCache:
    """Beams share their common past. Each token has one slot and a mask says who sees it, so none is copied.

    source: each layer's keys and then its values, as heads × size × tokens.
    is_compact: hold those in 16 bits, since every step reads them all.
    """

    def __init__(self, source: list[Floats], is_compact: bool) -> None:
        self._source = [_compact(part) if is_compact else (part, np.float32(1)) for part in source]
        self._heads, self._size, _ = source[0].shape
        self._past = np.empty((len(source), self._heads, _FIRST_SLOTS, self._size), np.float32)
        self._visible = np.zeros((1, 0), np.bool_)  # beams × slots
        self.follow([0])

    def follow(self, parents: list[int]) -> None:
        """Start a step. Each beam sees what its parent saw, and gets a slot that no beam needs any more."""
        visible = np.pad(self._visible[parents], ((0, 0), (0, len(parents))))
        self._slots = np.flatnonzero(~visible.any(axis=0))[: len(parents)]
        visible[np.arange(len(parents)), self._slots] = True
        self._visible = visible[:, : np.flatnonzero(visible.any(axis=0))[-1] + 1]
        self._mask = np.where(self._visible, np.float32(0), np.float32(-np.inf))
        if (slots := self._visible.shape[1]) > self._past.shape[2]:
            self._past = np.pad(self._past, ((0, 0), (0, 0), (0, slots), (0, 0)))

    def attend_to_past(self, layer: int, projections: Floats) -> Floats:
        """`projections` holds each beam's query, key and value, side by side. Returns beams × width."""
        parts = projections.reshape(-1, 3, self._heads, self._size).transpose(1, 2, 0, 3)
        past = self._past[2 * layer : 2 * layer + 2, :, : self._visible.shape[1]]
        past[:, :, self._slots] = parts[1:]
        weights = _softmax(parts[0] @ past[0].mT + self._mask)  # heads × beams × slots
        return (weights @ past[1]).transpose(1, 0, 2).reshape(len(projections), -1)

    def attend_to_source(self, layer: int, queries: Floats) -> Floats:
        (keys, key_scale), (values, value_scale) = self._source[2 * layer : 2 * layer + 2]
        weights = _softmax(_scores(queries * key_scale, keys))
        return _weighted_sums(weights, values) * value_scale


def _compact(vectors: Floats) -> tuple[Floats, np.float32]:
    scale = np.float32(max(vectors.max(), -vectors.min()) / _LARGEST or 1)
    return (vectors / scale).astype(np.int16), scale


def _softmax(scores: Floats) -> Floats:
    scores -= scores.max(axis=2, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=2, keepdims=True)
    return scores


# BLAS would first copy the keys and values, which for so few rows takes longer than the products.
@reassociating_kernel
def _scores(queries: Floats, keys: Floats) -> Floats:
    """From beams × width, to heads × beams × tokens. A head's size is a multiple of four."""
    heads, size, tokens = keys.shape
    scores = np.zeros((heads, len(queries), tokens), np.float32)
    for head in range(heads):
        for i in range(0, size, 4):  # Four at a time, or storing the sums is the slow part.
            for beam in range(len(queries)):
                query = queries[beam, head * size + i :]
                first, second, third, fourth = query[0], query[1], query[2], query[3]
                for token in range(tokens):
                    scores[head, beam, token] += (
                        first * np.float32(keys[head, i, token])
                        + second * np.float32(keys[head, i + 1, token])
                        + third * np.float32(keys[head, i + 2, token])
                        + fourth * np.float32(keys[head, i + 3, token])
                    )
    return scores


@reassociating_kernel
def _weighted_sums(weights: Floats, values: Floats) -> Floats:
    """From heads × beams × tokens, to beams × width."""
    heads, size, tokens = values.shape
    sums = np.empty((weights.shape[1], heads * size), np.float32)
    for head in range(heads):
        for i in range(size):
            for beam in range(len(sums)):
                total = np.float32(0)
                for token in range(tokens):
                    total += weights[head, beam, token] * np.float32(values[head, i, token])
                sums[beam, head * size + i] = total
    return sums
