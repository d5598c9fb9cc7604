"""What the words alone tell about each sentence of a summary: its sources, and what the document lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sumkit.checking.claims import Claim, claims_of
from sumkit.checking.index import DocumentIndex
from sumkit.checking.languages import function_word_hashes
from sumkit.checking.missing import within
from sumkit.checking.names import is_unusual
from sumkit.checking.sources import choose_units, found_shares, match_terms
from sumkit.copying.cover import minimum_cover
from sumkit.jit import Bools, Floats, Ints
from sumkit.measures.batch import Batch

_MOST_SOURCES = 4
# The share of a sentence's weight that its first source must hold, and that each further one must add.
_LEAST_FIRST, _LEAST_FURTHER = 0.04, 0.07
_FEWEST_SHARED = 2  # Content words that make a source worth citing, unless one is a third of them all.


@dataclass(eq=False)
class Evidence:
    index: DocumentIndex
    summary: str
    claim: Claim
    missing: tuple[str, ...]
    ids: Ints
    is_function: Bools
    units: Sequence[int] = ()  # its likeliest sources, the best first
    weak_units: Sequence[int] = ()  # those that share too little with it to be worth citing
    words_found: float = 1.0
    pairs_found: float = 1.0
    is_copy: bool = False
    misattributed: bool = False

    @property
    def text(self) -> str:
        return self.summary[self.claim.start : self.claim.end]

    def terms(self) -> tuple[Bools, Floats]:
        document = self.index.document
        return match_terms(self.ids, self.is_function, document.words.ids, self.index.postings, len(document))


def gather_evidence(
    indexes: Sequence[DocumentIndex], summaries: Sequence[str], language: str | None
) -> Iterator[list[Evidence]]:
    """For each summary, the evidence on each of its sentences."""
    batch = Batch(summaries)
    words = batch.words()
    hashes = words.vocabulary.hashes[words.ids]
    languages = {index.language for index in indexes}
    is_function = {code: np.isin(hashes, function_word_hashes(code)) for code in languages}
    for row, (index, summary) in enumerate(zip(indexes, summaries, strict=True)):
        claims = claims_of(batch, row, language)
        all_lacking = index.mentions.missing(summary, claims.copy)
        part = slice(words.offsets[row], words.offsets[row + 1])
        ids, starts = index.word_ids(hashes[part]), words.starts[part] - batch.texts.offsets[row]
        function_words = is_function[index.language][part]
        found: list[Evidence] = []
        has_statements = not all(claim.is_heading for claim in claims)
        for claim in claims:
            lacking = within(all_lacking, claim)
            if claim.is_heading and has_statements and not lacking:
                continue
            first, body, end = starts.searchsorted(claim[:3]).tolist()
            missing = tuple(dict.fromkeys(summary[item.start : item.end] for item in lacking))
            evidence = Evidence(index, summary, claim, missing, ids[first:end], function_words[first:end])
            after = max(found[-1].units, default=-1) if found else -1
            if not _cite_copy(evidence, body - first, after):
                _cite_cover(evidence)
            found.append(evidence)
        yield found


def _cite_copy(evidence: Evidence, label_words: int, after: int) -> bool:
    """Of several equal sentences, the source is the speaker's, and the first past the last one cited."""
    index, claim, summary = evidence.index, evidence.claim, evidence.summary
    copies = index.copies(summary[claim.body : claim.end], evidence.ids[label_words:], after)
    if label_words:  # What looks like a label may be part of the sentence, as in "Warning: it is hot."
        copies = chain(index.copies(evidence.text, evidence.ids, after), copies)
    for units in copies:
        evidence.units = evidence.units or units
        if not claim.label or _may_have_said(claim.label, index, units[0]):
            evidence.units = units
            break
    else:
        if not evidence.units:
            return False
        evidence.misattributed = True
    evidence.is_copy = True
    return True


def _may_have_said(label: str, index: DocumentIndex, unit: int) -> bool:
    """False if the label names another speaker, or a stranger. Any other label may be a topic."""
    speaker = index.document.speaker_of(unit)
    if not speaker or label.casefold() == speaker.casefold():
        return True
    is_stranger = is_unusual(label) and not any(map(index.mentions.spellings.has, label.split()))
    return label.casefold() not in index.speakers and not is_stranger


def _cite_cover(evidence: Evidence) -> None:
    holds, weights = evidence.terms()
    evidence.words_found, evidence.pairs_found = found_shares(holds, evidence.is_function)
    units, shares = choose_units(holds, weights, evidence.index.lengths, _MOST_SOURCES, 0.0)
    if not len(units) or shares[0] < _LEAST_FIRST or not evidence.words_found:
        return
    units = units[shares >= min(_LEAST_FURTHER, shares[0])]
    if len(units) > 2:  # A greedy choice can be made needless by the later ones.
        held = holds[:, units]
        units = units[minimum_cover(np.ascontiguousarray(held[held.any(axis=1)]))]
    evidence.units = units.tolist()
    is_content = ~evidence.is_function
    shared = holds[: len(is_content), units][is_content].sum(axis=0)
    evidence.weak_units = units[(shared < _FEWEST_SHARED) & (3 * shared < is_content.sum())].tolist()
