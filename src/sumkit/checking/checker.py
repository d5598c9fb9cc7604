"""Checks summaries against their documents, sentence by sentence."""

from collections.abc import Hashable, Sequence

from sumkit.checking.evidence import Evidence, gather_evidence
from sumkit.checking.index import DocumentIndex, Source
from sumkit.checking.options import CheckerOptions
from sumkit.checking.sentences import CheckedSentence, Method
from sumkit.measures.scores import signature
from sumkit.options import documented, options

THRESHOLD = 0.5
# With a smaller share of its content words in the document, a sentence is unsupported by words alone.
_FEWEST_WORDS_FOUND = 0.2


@documented
@options()
class Checker(CheckerOptions):
    """Finds the sources of each sentence of a summary, and judges whether they support it."""

    @property
    def signature(self) -> str:
        return signature("check", {"model": self.model, "language": self.language or "any"})

    def check_many(
        self, documents: Sequence[Source], summaries: Sequence[str]
    ) -> list[list[CheckedSentence]]:
        """Each summary's sentences. A document is a text, or a dict from name to text."""
        known: dict[Hashable, DocumentIndex] = {}
        indexes = []
        for document in documents:
            key = document if type(document) is str else id(document)
            if key not in known:
                known[key] = DocumentIndex(document, self.language)
            indexes.append(known[key])
        return [list(map(_judged, found)) for found in gather_evidence(indexes, summaries, self.language)]


def _judged(evidence: Evidence) -> CheckedSentence:
    support = _lexical_support(evidence)
    claim, sources = evidence.claim, evidence.index.spans(evidence.units)
    method: Method = "copy" if evidence.is_copy else "lexical"
    return CheckedSentence(
        evidence.text,
        claim.start,
        claim.end,
        sources,
        support,
        support >= THRESHOLD,
        evidence.missing,
        method,
        evidence.misattributed,
    )


def _lexical_support(evidence: Evidence) -> float:
    """The overlap with the document, in the upper half of the scale unless something speaks against it."""
    if evidence.misattributed:
        return 0.0
    overlap = (evidence.words_found + evidence.pairs_found) / 2
    if evidence.missing or not evidence.units or evidence.words_found < _FEWEST_WORDS_FOUND:
        return THRESHOLD * overlap / (1 + len(evidence.missing))
    return THRESHOLD + (1 - THRESHOLD) * overlap
