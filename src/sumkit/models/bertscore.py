"""BERTScore (Zhang et al. 2020): each token is matched with its most similar token on the other side."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sumkit.jit import Floats, Ints
from sumkit.models.libraries import torch
from sumkit.models.token_vectors import TokenVectors

# Vectors held at once: 200 MB at roberta-large's width, and at most as much again for later rows.
_HELD_TOKENS = 50_000
# Rows of a similarity matrix computed at once.
_BLOCK_ROWS = 2048


def score_systems(
    encoder: TokenVectors,
    systems: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    idf: Callable[[Ints], Floats] | None,
) -> Floats:
    """Precision, recall and F1, as systems × rows × 3. A pair in which a side has no token is NaN."""
    rows = [[*(system[row] for system in systems), *answers] for row, answers in enumerate(references)]
    last_row = {text: row for row, texts in enumerate(rows) for text in texts}
    ids: dict[str, Ints] = {text: np.array(encoder.ids(text), dtype=np.int32) for text in last_row}
    weights = {text: idf(tokens) for text, tokens in ids.items()} if idf else {}

    scores = np.full((len(systems), len(rows), 3), np.nan)
    vectors: dict[str, Any] = {}
    for chunk in _chunks(rows, ids):
        needed = dict.fromkeys(text for row in chunk for text in rows[row] if len(ids[text]))
        new = [text for text in needed if text not in vectors]
        vectors.update(zip(new, encoder.encode([ids[text] for text in new]), strict=True))
        for row in chunk:
            for system, predictions in enumerate(systems):
                pairs = [(predictions[row], reference) for reference in references[row]]
                matches = [
                    _match(vectors[one], vectors[other], weights.get(one), weights.get(other))
                    for one, other in pairs
                    if one in vectors and other in vectors
                ]
                if matches:
                    scores[system, row] = np.max(matches, axis=0)
        vectors = _bounded({text: held for text, held in vectors.items() if last_row[text] >= chunk.stop})
    return scores


def _chunks(rows: list[list[str]], ids: dict[str, Ints]) -> Iterator[range]:
    start = tokens = 0
    for row, texts in enumerate(rows):
        tokens += sum(len(ids[text]) for text in texts)
        if tokens >= _HELD_TOKENS or row == len(rows) - 1:
            yield range(start, row + 1)
            start, tokens = row + 1, 0


def _bounded(vectors: dict[str, Any]) -> dict[str, Any]:
    """As many of the texts that return later as may be held. The others are encoded again then."""
    totals = np.cumsum([len(held) for held in vectors.values()])
    return dict(list(vectors.items())[: np.searchsorted(totals, _HELD_TOKENS, side="right")])


def idf_weights(encoder: TokenVectors, references: Sequence[Sequence[str]]) -> Callable[[Ints], Floats]:
    """A function that gives the inverse frequency of each token among the references."""
    texts = [text for row in references for text in row]
    seen = Counter(token for text in texts for token in set(encoder.ids(text)))
    return lambda ids: np.log((len(texts) + 1) / np.array([seen[token] + 1 for token in ids.tolist()]))


def _match(
    prediction: Any, reference: Any, prediction_weights: Floats | None, reference_weights: Floats | None
) -> tuple[float, float, float]:
    for_prediction, for_reference = [], torch.full_like(reference[:, 0], -1)
    for block in prediction.split(_BLOCK_ROWS):
        similarity = block @ reference.T  # block × reference tokens
        for_prediction.append(similarity.amax(dim=1))
        for_reference = torch.maximum(for_reference, similarity.amax(dim=0))
    precision = _mean(torch.cat(for_prediction), prediction_weights)
    recall = _mean(for_reference, reference_weights)
    return precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _mean(best: Any, weights: Floats | None) -> float:
    # The start and end tokens can be matched, but weigh nothing. With one reference, all its idfs are 0.
    usable = weights if weights is not None and weights.any() else None
    return float(np.average(best[1:-1].cpu().numpy().astype(np.float64), weights=usable))
