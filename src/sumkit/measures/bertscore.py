"""`bertscore`: how close summaries are to references in meaning, by an encoder's token vectors."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.errors import InputError
from sumkit.hub import split_revision
from sumkit.jit import Floats
from sumkit.measures.batch import Batch, Column
from sumkit.measures.inputs import checked
from sumkit.measures.measure import QUALITY, BatchScorer, Measure, Metric
from sumkit.measures.scores import ScoreColumns, Scores, signature
from sumkit.models.checkpoint import Checkpoint
from sumkit.options import PathLike, check_number

DEFAULT_MODEL = "FacebookAI/roberta-large"
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"

# As published with bert-score: the layer that agrees best with human ratings, and for that layer the
# precision, recall and F1 of unrelated English sentences.
_LAYERS = {
    DEFAULT_MODEL: 17,
    "FacebookAI/roberta-base": 10,
    "distilbert/distilbert-base-uncased": 5,
    MULTILINGUAL_MODEL: 9,
}
_BASELINES = {
    (DEFAULT_MODEL, 17): (0.83150584, 0.8314941, 0.83122575),
    ("FacebookAI/roberta-base", 10): (0.8146725, 0.8146619, 0.814463),
}
_FULL_NAMES = {name.partition("/")[2]: name for name in _LAYERS}


def bertscore(
    *,
    predictions: Iterable[str],
    references: Iterable[str] | Iterable[Iterable[str]],
    model: PathLike = DEFAULT_MODEL,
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
    scores = bertscore_systems(
        systems=systems,
        references=references,
        model=model,
        rescale=rescale,
        idf=idf,
        layer=layer,
        device=device,
    )
    return scores["predictions"]


def bertscore_systems(
    *,
    systems: Mapping[str, Iterable[str]],
    references: Iterable[str] | Iterable[Iterable[str]],
    model: PathLike = DEFAULT_MODEL,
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
    several = [[cell] if isinstance(cell, str) else list(cell) for cell in references]
    measure = BertScore.of(model, layer, rescale, several if idf else None, device)
    results = {}
    for system, values in zip(systems, measure.load()(outputs, several), strict=True):
        empty = int(np.isnan(values[:, 0]).sum())
        results[system] = Scores(_columns(values), measure.signature, empty)
        if empty:
            logging.getLogger("sumkit").warning(
                f"{system}: {empty:,} of {len(values):,} pairs have an empty side. "
                "Their BERTScore is 0 and counts in the mean."
            )
    return results


@dataclass(frozen=True)
class BertScore(Measure):
    model: str
    revision: str
    layer: int
    rescale: bool
    idf_references: Sequence[Sequence[str]] | None
    """Every row's references, if tokens are weighed by their rarity among those."""
    device: str | None

    inputs = ("summaries", "references")
    metrics = (
        Metric(
            "bertscore",
            "BERTScore",
            "F1 of tokens matched by a language model's vectors.",
            True,
            2,
            QUALITY,
            True,
        ),
    )
    can_use_gpu = True

    @classmethod
    def of(
        cls, model: PathLike, layer: int | None, rescale: bool, idf_references: Any, device: str | None = None
    ) -> BertScore:
        name, layer, _ = resolve(model, layer, rescale)
        return cls(name, Checkpoint(name).revision, layer, rescale, idf_references, device)

    @property
    def signature(self) -> str:
        settings = {"model": f"{split_revision(self.model)[0]}@{self.revision}", "layer": self.layer}
        return signature(
            "bertscore", settings | {"idf": self.idf_references is not None, "rescale": self.rescale}
        )

    def load(self) -> Callable[[list[list[str]], list[list[str]]], Floats]:
        """A function that gives precision, recall and F1, as systems × rows × 3."""
        from sumkit.models.bertscore import idf_weights, score_systems
        from sumkit.models.token_vectors import TokenVectors

        encoder = TokenVectors(Checkpoint(self.model), self.layer, self.device)
        idf = idf_weights(encoder, self.idf_references) if self.idf_references else None
        baseline = resolve(self.model, self.layer, self.rescale)[2]
        return lambda systems, texts: (
            (score_systems(encoder, systems, texts, idf) - baseline) / (1 - baseline)
        )

    def build(self) -> BatchScorer:
        score_texts, one_at_a_time = self.load(), threading.Lock()  # torch uses every core by itself.

        def score(batch: Batch, systems: list[list[Column]]) -> list[ScoreColumns]:
            outputs = [[text for (text,) in batch.cells(summaries)] for summaries, _ in systems]
            with one_at_a_time:
                return list(map(_columns, score_texts(outputs, batch.cells(systems[0][1]))))

        return score


def _columns(values: Floats) -> ScoreColumns:
    precision, recall, f1 = np.nan_to_num(values).T.copy()
    return {"bertscore": f1, "bertscore_precision": precision, "bertscore_recall": recall}


def resolve(model: PathLike, layer: int | None, rescale: bool) -> tuple[str, int, Floats]:
    """The model's full name, its layer, and the baselines of precision, recall and F1."""
    name, revision = split_revision(os.fspath(model))
    name = name if Path(name).is_dir() else _FULL_NAMES.get(name, name)
    check_number("layer", layer, at_least=1)
    if layer is None and name not in _LAYERS:
        raise InputError(
            f"BERTScore has no known layer for '{name}'. Choose from {', '.join(_LAYERS)}, "
            "or give `layer` and `rescale=False`."
        )
    layer = layer or _LAYERS[name]
    if rescale and (name, layer) not in _BASELINES:
        known = " or ".join(f"{other} at layer {number}" for other, number in _BASELINES)
        raise InputError(
            f"BERTScore has no baseline to rescale '{name}' at layer {layer}. "
            f"Give `rescale=False`, or use {known}."
        )
    pinned = f"{name}@{revision}" if revision else name
    return pinned, layer, np.array(_BASELINES[name, layer] if rescale else (0, 0, 0))
