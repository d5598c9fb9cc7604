"""PureText's silver labels: the sentences of a document that are closest to its summary by ROUGE-1."""

from collections.abc import Sequence

import numpy as np

from sumkit.jit import Bools
from sumkit.measures.batch import Batch
from sumkit.measures.rouge import Rouge

LABEL_MEASURES = {"f1": "rouge1", "precision": "rouge1_precision", "recall": "rouge1_recall"}


def silver_labels(sentences: Sequence[str], summary: str, share: float = 0.5, measure: str = "f1") -> Bools:
    """Whether each sentence is important: above the document's median, or the quantile that `share` sets."""
    batch = Batch(sentences, [summary] * len(sentences))
    scores = Rouge(("rouge1",)).score(batch, *batch.columns).columns[LABEL_MEASURES[measure]]
    return scores > np.quantile(scores, 1 - share)
