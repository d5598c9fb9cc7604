"""Rebuilds the word vectors with which the filter follows a paraphrase. Nothing in it is random."""

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from sumkit.filtering.questions.vectors import VECTORS
from sumkit.hub import find_file
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.reranker import RerankerModel
from sumkit.text import Texts, split_words

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 192
LARGEST_BYTE = 127


def stem_vectors():
    """The model's vector for each whole word of its vocabulary, read alone, averaged by stem."""
    ids = Tokenizer.from_file(str(find_file(MODEL, "tokenizer.json"))).get_vocab()
    words = sorted((word for word in ids if word.isascii() and word.isalpha() and len(word) > 1), key=ids.get)
    vectors = RerankerModel(Checkpoint(MODEL), MODEL, "float32").embed(words)
    stems = split_words(Texts(words)).stemmed()
    hashes, rows = np.unique(stems.vocabulary.hashes[stems.ids], return_inverse=True)
    sums, forms = np.zeros((len(hashes), vectors.shape[1])), np.zeros(len(hashes))
    for row, vector in zip(rows, vectors, strict=True):
        forms[row] += 1
        sums[row] += vector / forms[row]  # The vocabulary lists a stem's more frequent forms first.
    return hashes, sums / np.linalg.norm(sums, axis=1, keepdims=True)


def compress(vectors, width=WIDTH):
    """The principal components, in 8 bits. Without their mean, unrelated words have a cosine near 0."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :width]
    reduced = centred @ (axes * np.sign(axes.sum(axis=0)))
    rounded = np.rint(reduced / np.abs(reduced).max(axis=1, keepdims=True) * LARGEST_BYTE)
    return {
        "vectors": rounded.astype(np.int8),
        "scales": (1 / np.linalg.norm(rounded, axis=1)).astype(np.float32),
    }


if __name__ == "__main__":
    hashes, vectors = stem_vectors()
    save_file({"hashes": hashes, **compress(vectors)}, VECTORS)
    print(f"{len(hashes):,} stems in {VECTORS.stat().st_size / 1e6:.1f} MB")
