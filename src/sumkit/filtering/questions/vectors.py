"""A small table of English word vectors, by the hash of each word's stem. README.md says how it is made."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from sumkit.jit import Floats, Ints

VECTORS = Path(__file__).parent / "vectors.safetensors"


class WordVectors(NamedTuple):
    hashes: Ints  # sorted
    vectors: Ints  # stems × width, in 8 bits
    scales: Floats  # what brings each row to length 1

    def rows_of(self, hashes: Ints) -> Ints:
        """Each word's row, or -1."""
        rows = self.hashes.searchsorted(hashes) % len(self.hashes)
        return np.where(self.hashes[rows] == hashes, rows, -1)

    def at(self, rows: Ints) -> Floats:
        """Vectors of length 1, and of length 0 for row -1."""
        vectors = self.vectors.take(rows, axis=0).astype(np.float32)
        vectors *= (self.scales[rows] * (rows >= 0))[:, None]
        return vectors


@cache
def word_vectors() -> WordVectors:
    return WordVectors(**load(VECTORS.read_bytes()))
