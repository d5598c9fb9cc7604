"""Training PureText's sentence classifier on silver labels."""

from collections.abc import Sequence
from typing import Any

from sumkit.filtering.puretext import sentences_of
from sumkit.filtering.reading import parse_document
from sumkit.filtering.silver import silver_labels
from sumkit.models.encoders import check_encoder
from sumkit.models.loading import load_model, torch
from sumkit.training.method import Batch, Losses, Method
from sumkit.training.options import PureTextSettings

_CLASSES = {0: "unimportant", 1: "important"}


class PureTextMethod(Method, PureTextSettings):
    title, max_source_tokens = "PureText filter", 256

    def check_model(self) -> None:
        check_encoder(self.checkpoint, "PureText")

    def examples(self, documents: Sequence[str], summaries: Sequence[str]) -> list[dict[str, Any]]:
        examples = []
        for document, summary in zip(documents, summaries, strict=True):
            if sentences := sentences_of(parse_document(document, self.language)):
                labels = silver_labels(sentences, summary, self.important_share, self.label_measure)
                pairs = zip(
                    self.checkpoint.subwords.cut_to(sentences, self.source_tokens),
                    labels.tolist(),
                    strict=True,
                )
                examples += [{"input_ids": ids, "labels": [label]} for ids, label in pairs]
        return examples

    def load(self) -> Any:
        classes = {"id2label": _CLASSES, "label2id": {name: index for index, name in _CLASSES.items()}}
        model, _ = load_model(
            self.checkpoint, "AutoModelForSequenceClassification", "float32", True, **classes
        )
        return model

    def losses(self, model: Any, batch: Batch) -> Losses:
        logits = model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits
        labels = batch["labels"][:, 0]
        return {
            "loss": (torch.nn.functional.cross_entropy(logits, labels, reduction="sum"), len(labels)),
            "accuracy": ((logits.argmax(dim=1) == labels).sum(), len(labels)),
        }
