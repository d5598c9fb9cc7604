"""`bertscore`: how close summaries are to references in meaning, by an encoder's token vectors."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Floats
from sumkit.measures.inputs import checked
from sumkit.measures.scores import Scores, signature
from sumkit.models.checkpoint import Checkpoint
from sumkit.options import check_number

DEFAULT_MODEL = "FacebookAI/roberta-large"

# As published with bert-score: the layer that agrees best with human ratings, and for that layer the
# precision, recall and F1 of unrelated English sentences.
_LAYERS = {
    "FacebookAI/roberta-large": 17,
    "FacebookAI/roberta-base": 10,
    "distilbert/distilbert-base-uncased": 5,
    "google-bert/bert-base-multilingual-cased": 9,
}
_BASELINES = {
    ("FacebookAI/roberta-large", 17): (0.83150584, 0.8314941, 0.83122575),
    ("FacebookAI/roberta-base", 10): (0.8146725, 0.8146619, 0.814463),
}
_FULL_NAMES = {name.partition("/")[2]: name for name in _LAYERS}


def bertscore(
    *,
    predictions: Iterable[str],
    references: Iterable[str] | Iterable[Iterable[str]],
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    rescale: bool = True,
    idf: bool = False,
    layer: int | None = None,
    device: str | None = None,
) -> Scores:
    """BERTScore's F1, precision and recall for each prediction. An empty prediction scores 0.

    references: a text for each prediction, or a list of texts, of which the best counts.
    rescale: spread the scores so that unrelated English sentences get about 0.
    idf: weigh each token by how rare it is among the references.
    layer: the encoder layer to read. Models outside docs/bertscore.md need one.
    """
    systems = {"predictions": predictions}
    return bertscore_systems(
        systems=systems,
        references=references,
        model=model,
        rescale=rescale,
        idf=idf,
        layer=layer,
        device=device,
    )["predictions"]


def bertscore_systems(
    *,
    systems: Mapping[str, Iterable[str]],
    references: Iterable[str] | Iterable[Iterable[str]],
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    rescale: bool = True,
    idf: bool = False,
    layer: int | None = None,
    device: str | None = None,
) -> dict[str, Scores]:
    """`bertscore` for several named systems, with each distinct text encoded once."""
    if not isinstance(systems, Mapping) or not systems:
        raise InputError("systems must be a dict from each system's name to its list of predictions.")
    outputs = []
    for predictions in systems.values():
        predictions, references = checked(predictions=predictions, references=references)
        outputs.append(predictions)
    several = [[own] if isinstance(own, str) else list(own) for own in references]

    name, layer, baseline = resolve(model, layer, rescale)
    checkpoint = Checkpoint(name)

    from sumkit.models.bertscore import score_systems
    from sumkit.models.token_vectors import TokenVectors

    raw = score_systems(TokenVectors(checkpoint, layer, device), outputs, several, idf)
    settings = {"model": f"{name}@{checkpoint.revision}", "layer": layer, "idf": idf, "rescale": rescale}
    results = {}
    for system, values in zip(systems, raw, strict=True):
        precision, recall, f1 = np.nan_to_num((values - baseline) / (1 - baseline)).T.copy()
        columns = {"bertscore": f1, "bertscore_precision": precision, "bertscore_recall": recall}
        empty = int(np.isnan(values[:, 0]).sum())
        results[system] = Scores(columns, signature("bertscore", settings), empty)
        if empty:
            logging.getLogger("sumkit").warning(
                f"{system}: {empty:,} of {len(values):,} pairs have an empty side. "
                "Their BERTScore is 0 and counts in the mean."
            )
    return results


def resolve(model: str | os.PathLike[str], layer: int | None, rescale: bool) -> tuple[str, int, Floats]:
    """The model's full name, its layer, and the baselines of precision, recall and F1."""
    name = os.fspath(model)
    name = name if Path(name).is_dir() else _FULL_NAMES.get(name, name)
    layer = _layer(name, layer)
    return name, layer, np.array(_baseline(name, layer) if rescale else (0, 0, 0))


def _layer(model: str, layer: int | None) -> int:
    check_number("layer", layer, at_least=1)
    if layer is None and model not in _LAYERS:
        raise InputError(
            f"BERTScore has no known layer for '{model}'. Choose from {', '.join(_LAYERS)}, "
            "or give layer= and rescale=False."
        )
    return layer or _LAYERS[model]


def _baseline(model: str, layer: int) -> tuple[float, float, float]:
    if (model, layer) not in _BASELINES:
        known = " or ".join(f"{name} at layer {number}" for name, number in _BASELINES)
        raise InputError(
            f"BERTScore has no baseline to rescale '{model}' at layer {layer}. "
            f"Set rescale=False, or use {known}."
        )
    return _BASELINES[model, layer]
