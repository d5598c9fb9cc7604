"""Training BERTSUM on the greedy oracle's sentences."""

from collections.abc import Sequence
from typing import Any, ClassVar

from sumkit.jobs.ragged import Ragged
from sumkit.measures.baselines import oracle_extracts
from sumkit.measures.batch import Batch as TextBatch
from sumkit.measures.rouge import rouge
from sumkit.models.bertsum_network import BertSum
from sumkit.models.encoders import check_encoder
from sumkit.models.loading import torch
from sumkit.summarizing.backends.bertsum import BertSumWindow, extract, rank_sentences
from sumkit.training.method import Batch, Losses, Method
from sumkit.training.options import BertSumSettings

_MAX_TUNED_SENTENCES = 20


class BertSumMethod(Method, BertSumSettings):
    title, max_source_tokens = "BERTSUM model", 512
    padding: ClassVar[dict[str, int]] = Method.padding | {"openings": -1}

    def check_model(self) -> None:
        check_encoder(self.checkpoint, "BERTSUM")

    def window(self) -> BertSumWindow:
        return BertSumWindow(self.checkpoint, self.source_tokens, self.language)

    def examples(self, documents: Sequence[str], summaries: Sequence[str]) -> list[dict[str, Any]]:
        batch = TextBatch(documents, summaries, verbatim=True)
        oracles = oracle_extracts(batch, batch.columns[0], batch.columns[1], language=self.language)
        return [
            {"input_ids": ids, "segments": segments, "openings": openings}
            | {"labels": [index in oracle.sentences for index in range(len(openings))]}
            for (_, ids, segments, openings), oracle in zip(
                self.window().encode(documents), oracles, strict=True
            )
            if openings
        ]

    def load(self) -> Any:
        return BertSum(self.checkpoint)

    def losses(self, model: Any, batch: Batch) -> Losses:
        is_real = batch["openings"] >= 0
        logits = model(batch["input_ids"], batch["attention_mask"], batch["segments"], batch["openings"])
        targets = batch["labels"][is_real].float()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits[is_real], targets, reduction="sum")
        return {"loss": (loss, len(targets))}

    def finish(
        self, model: Any, examples: Ragged, documents: Sequence[str], summaries: Sequence[str]
    ) -> dict[str, Any]:
        """The number of sentences that gives the best ROUGE-1 + ROUGE-2."""
        if self.sentences:
            return {"sentences": self.sentences}
        inputs = self.window().encode(documents)
        ranked = rank_sentences(model, inputs)

        def quality(count: int) -> float:
            extracts = [extract(*pair, count) for pair in zip(inputs, ranked, strict=True)]
            columns = rouge(predictions=extracts, references=summaries, kinds=("rouge1", "rouge2")).columns
            return float((columns["rouge1"] + columns["rouge2"]).mean())

        return {"sentences": max(range(1, _MAX_TUNED_SENTENCES + 1), key=quality)}
