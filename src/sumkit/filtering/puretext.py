"""PureText's scorer (Mei et al. 2022): a BERT classifier that reads each sentence on its own."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.filtering.document import Document
from sumkit.filtering.scorers import Ranking, Scorer
from sumkit.jit import Floats, Ints
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.encoders import by_length, for_inference, model_inputs
from sumkit.models.loading import load_model, torch, torch_device

_MOST_REMEMBERED = 500_000


def sentences_of(document: Document) -> list[str]:
    """The units that have content, each on one line."""
    spans = np.column_stack([document.units.starts, document.units.ends])[document.is_content]
    return [" ".join(document.text[start:end].split()) for start, end in spans.tolist()]


class PureText(Scorer):
    """Scores are remembered by sentence, so a document costs the same at any number of budgets."""

    selector = "knapsack"
    holds_the_gil = False

    def __init__(
        self,
        folder: str | Path,
        *,
        device: str | None = None,
        precision: str | None = None,
        batch_size: int | None = None,
    ) -> None:
        self._checkpoint, self._device = Checkpoint(folder), torch_device(device)
        self._precision, self._batch_size = precision, batch_size
        self._known: dict[str, float] = {}
        self._lock = threading.Lock()  # torch spreads one batch over every core.

    def read_ahead(self, documents: Sequence[Document]) -> None:
        self.probabilities([sentence for document in documents for sentence in sentences_of(document)])

    def rank(self, document: Document, query: str | None, pinned: Ints) -> Ranking:
        sentences, content = sentences_of(document), document.is_content.nonzero()[0]
        scores = np.zeros(len(document))
        scores[content] = self.probabilities(sentences)
        return Ranking(content[np.argsort(-scores[content], kind="stable")], scores, per_token=False)

    def probabilities(self, sentences: Sequence[str]) -> Floats:
        """Each sentence's probability of being important."""
        with self._lock:
            if len(self._known) > _MOST_REMEMBERED:
                self._known = {text: self._known[text] for text in sentences if text in self._known}
            new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._known]
            ids = self._checkpoint.subwords.cut_to(new, self._checkpoint.window)
            for batch in by_length(list(map(len, ids)), self._device, self._batch_size):
                model = self._model
                with torch.inference_mode():
                    logits = model(**model_inputs([ids[index] for index in batch], self._device)).logits
                important = logits.float().softmax(dim=1)[:, 1].tolist()
                self._known.update(zip([new[index] for index in batch], important, strict=True))
            return np.array([self._known[sentence] for sentence in sentences])

    @cached_property
    def _model(self) -> Any:
        model, _ = load_model(self._checkpoint, "AutoModelForSequenceClassification", "float32")
        return for_inference(model, self._device, self._precision)
