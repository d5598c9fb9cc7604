"""The keys and values that one document's beams attend to, and that attention."""

import numpy as np

from sumkit.jit import Floats, reassociating_kernel

_FIRST_SLOTS = 128
_LARGEST = np.iinfo(np.int16).max


class AttentionCache:
    """Beams share their common past. Each token has one slot and a mask says who sees it, so none is copied.

    source: each layer's keys, as heads × tokens × size, and then its values, as heads × size × tokens.
    is_compact: hold those in 16 bits, since every step reads them all.
    """

    def __init__(self, source: list[Floats], is_compact: bool) -> None:
        self._source = [_compact(part) if is_compact else (part, np.float32(1)) for part in source]
        self._heads, _, self._size = source[0].shape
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
        return _side_by_side(weights @ past[1])

    def attend_to_source(self, layer: int, queries: Floats) -> Floats:
        (keys, key_scale), (values, value_scale) = self._source[2 * layer : 2 * layer + 2]
        by_head = queries.reshape(-1, self._heads, self._size).transpose(1, 0, 2)
        weights = _softmax(_products(np.multiply(by_head, key_scale, order="C"), keys))
        return _side_by_side(_products(weights, values)) * value_scale


def _side_by_side(contexts: Floats) -> Floats:
    """From heads × beams × size, to beams × width."""
    return contexts.transpose(1, 0, 2).reshape(contexts.shape[1], -1)


def _compact(vectors: Floats) -> tuple[Floats, np.float32]:
    scale = np.float32(max(vectors.max(), -vectors.min()) / _LARGEST or 1)
    return (vectors / scale).astype(np.int16), scale


def _softmax(scores: Floats) -> Floats:
    scores -= scores.max(axis=2, keepdims=True)
    np.exp(scores, out=scores)
    scores *= 1 / scores.sum(axis=2, keepdims=True)
    return scores


# BLAS would first copy the keys or values, which for so few beams takes longer than the products.
@reassociating_kernel
def _products(rows: Floats, table: Floats) -> Floats:
    """`rows @ table.mT` for each head. Four beams at a time share the reading of the table."""
    heads, beams, length = rows.shape
    products = np.empty((heads, beams, table.shape[1]), np.float32)
    for head in range(heads):
        for first in range(0, beams, 4):
            last = beams - 1  # It stands in for those that a group lacks.
            second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
            for entry in range(table.shape[1]):
                a = b = c = d = np.float32(0)
                for i in range(length):
                    value = np.float32(table[head, entry, i])
                    a += rows[head, first, i] * value
                    b += rows[head, second, i] * value
                    c += rows[head, third, i] * value
                    d += rows[head, fourth, i] * value
                products[head, first, entry], products[head, second, entry] = a, b
                products[head, third, entry], products[head, fourth, entry] = c, d
    return products
