"""Training PureText's sentence classifier on silver labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sumkit.errors import InputError
from sumkit.filtering.puretext import sentences_of
from sumkit.filtering.reading import parse_document
from sumkit.filtering.silver import LABEL_MEASURES, silver_labels
from sumkit.models.encoders import check_encoder
from sumkit.models.loading import load_model, torch
from sumkit.options import check_number
from sumkit.training import recipe
from sumkit.training.method import Batch, Method, Sums

_CLASSES = {0: "unimportant", 1: "important"}


@dataclass(frozen=True)
class PureTextMethod(Method):
    name, title, recipe, longest_source = "puretext", "PureText filter", recipe.PURETEXT, 256

    model: str = "google-bert/bert-base-uncased"
    important_share: float = 0.5
    label_measure: str = "f1"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("important_share", self.important_share, at_least=0.01, at_most=0.99, whole=False)
        if self.label_measure not in LABEL_MEASURES:
            raise InputError(
                f"label_measure is {self.label_measure!r}. Choose from {', '.join(LABEL_MEASURES)}."
            )

    def check_model(self) -> None:
        check_encoder(self.checkpoint, "PureText")

    def examples(self, documents: Sequence[str], summaries: Sequence[str]) -> list[dict[str, Any]]:
        examples = []
        for document, summary in zip(documents, summaries, strict=True):
            if sentences := sentences_of(parse_document(document, self.language)):
                labels = silver_labels(sentences, summary, self.important_share, self.label_measure)
                pairs = zip(
                    self.checkpoint.subwords.cut_to(sentences, self.limit), labels.tolist(), strict=True
                )
                examples += [{"input_ids": ids, "labels": [label]} for ids, label in pairs]
        return examples

    def load(self) -> Any:
        classes = {"id2label": _CLASSES, "label2id": {name: index for index, name in _CLASSES.items()}}
        return load_model(self.checkpoint, "AutoModelForSequenceClassification", "float32", True, **classes)[
            0
        ]

    def sums(self, model: Any, batch: Batch) -> Sums:
        logits = model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        labels = batch["labels"][:, 0]
        return {
            "loss": (torch.nn.functional.cross_entropy(logits, labels, reduction="sum"), len(labels)),
            "accuracy": ((logits.argmax(dim=1) == labels).sum(), len(labels)),
        }
