"""`check`: the checker as a measure of lists of texts."""

import logging
from collections.abc import Sequence

import numpy as np

from sumkit.checking.checker import Checker, checked_inputs
from sumkit.checking.files import CheckedSummary
from sumkit.checking.index import Source
from sumkit.checking.options import CheckerOptions, CheckOptions
from sumkit.checking.sentences import CheckedSentence
from sumkit.checking.support import summary_support
from sumkit.errors import InputError
from sumkit.jit import Floats
from sumkit.measures.scores import Scores
from sumkit.options import takes
from sumkit.progress import progress


class CheckScores(Scores):
    """`support` from 0 to 1, and `unsupported`, the share of such sentences. `sentences` has the evidence."""

    def __init__(
        self,
        documents: Sequence[Source],
        summaries: Sequence[str],
        sentences: list[list[CheckedSentence]],
        signature: str,
    ) -> None:
        super().__init__(support_columns(sentences), signature, empty=sum(not found for found in sentences))
        self.sentences, self._documents, self._summaries = sentences, documents, summaries

    def to_html(self, row: int = 0, title: str = "Checked summary") -> str:
        """A page with one summary beside its document, each sentence linked to its sources."""
        one = CheckedSummary(self._documents[row], self._summaries[row], self.sentences[row], self.signature)
        return one.to_html(title)


@takes(CheckOptions)
def check(options: CheckOptions) -> CheckScores:
    """Find where each sentence of each summary comes from, and whether its document supports it."""
    checker, results = Checker(**options.values(CheckerOptions)), {}
    documents, summaries = checked_inputs(options.documents, options.summaries)
    with progress("Checking", None) as advance:
        for row, sentences in checker.check_by_document(documents, summaries):
            results[row] = sentences
            advance(1)
    if not results:
        raise InputError("`documents` is an empty list, so there is nothing to check.")
    scores = CheckScores(
        documents, summaries, [results[row] for row in range(len(results))], checker.signature
    )
    if scores.empty:
        logging.getLogger("sumkit").warning(
            f"{scores.empty:,} of {len(scores):,} summaries are empty. They score 0 and count in the mean."
        )
    return scores


def support_columns(summaries: Sequence[Sequence[CheckedSentence]]) -> dict[str, Floats]:
    support = [summary_support([sentence.support for sentence in found]) for found in summaries]
    unsupported = [
        sum(not sentence.supported for sentence in found) / len(found) if found else np.nan
        for found in summaries
    ]
    return {"support": np.array(support), "unsupported": np.array(unsupported)}
