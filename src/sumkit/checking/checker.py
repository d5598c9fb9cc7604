"""Checks summaries against their documents, sentence by sentence."""

import logging
import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from sumkit.checking.evidence import Evidence, gather_evidence
from sumkit.checking.index import DocumentIndex, Source
from sumkit.checking.languages import may_be_english
from sumkit.checking.options import LEXICAL, MULTILINGUAL_MODEL, CheckerOptions
from sumkit.checking.sentences import CheckedSentence, Method
from sumkit.checking.support import THRESHOLD, entailment_supports, lexical_support
from sumkit.errors import InputError, MissingExtraError
from sumkit.filtering.inputs import checked_text
from sumkit.measures.inputs import checked
from sumkit.measures.scores import signature
from sumkit.options import documented, options

if TYPE_CHECKING:
    from sumkit.models.entailment import EntailmentModel

# Summaries are checked in groups, which bounds the indexes in memory and gives a model enough to batch.
_GROUP_SUMMARIES, _GROUP_CHARACTERS = 64, 2_000_000
MOST_SUMMARY_CHARACTERS = 1_000_000


@documented
@options()
class Checker(CheckerOptions):
    """Finds the sources of each sentence of a summary, and judges whether they support it."""

    @property
    def signature(self) -> str:
        settings: dict[str, object] = {"model": LEXICAL}
        if self._model:
            checkpoint = self._model.checkpoint
            settings = {
                "model": f"{checkpoint.name}@{checkpoint.revision}",
                "precision": self._model.precision,
            }
        return signature("check", settings | {"language": self.language or "any"})

    def check_many(
        self, documents: Sequence[Source], summaries: Sequence[str]
    ) -> list[list[CheckedSentence]]:
        """Each summary's sentences. A document is a text, or a dict from name to text."""
        results = dict(self.check_by_document(documents, summaries))
        return [results[row] for row in range(len(results))]

    def check_by_document(
        self, documents: Sequence[Source], summaries: Sequence[str]
    ) -> Iterator[tuple[int, list[CheckedSentence]]]:
        """Each summary's position and sentences. Those of one document come together."""
        documents, summaries = checked_inputs(documents, summaries)
        for group in self._groups(documents):
            rows, indexes = zip(*group, strict=True)
            yield from zip(rows, self.check_indexed(indexes, [summaries[row] for row in rows]), strict=True)

    def check_indexed(
        self, indexes: Sequence[DocumentIndex], summaries: Sequence[str]
    ) -> list[list[CheckedSentence]]:
        """`check_many` for documents that are already parsed."""
        return self._judge(list(gather_evidence(indexes, summaries, self.language)))

    def _groups(self, documents: Sequence[Source]) -> Iterator[list[tuple[int, DocumentIndex]]]:
        rows_of: dict[Hashable, list[int]] = {}
        for row, document in enumerate(documents):
            rows_of.setdefault(_identity(document), []).append(row)
        group, characters = [], 0
        for rows in rows_of.values():
            index = DocumentIndex(documents[rows[0]], self.language)
            characters += len(index.document.text)
            for row in rows:
                group.append((row, index))
                if len(group) == _GROUP_SUMMARIES or characters > _GROUP_CHARACTERS:
                    yield group
                    group, characters = [], 0
        if group:
            yield group

    def _judge(self, summaries: list[list[Evidence]]) -> list[list[CheckedSentence]]:
        asked = [
            evidence
            for found in summaries
            if self._understands(found)
            for evidence in found
            if not evidence.is_copy
        ]
        supports = (
            dict(zip(asked, entailment_supports(self._model, asked), strict=True)) if self._model else {}
        )
        return [[_verdict(evidence, supports.get(evidence)) for evidence in found] for found in summaries]

    def _understands(self, found: list[Evidence]) -> bool:
        """Whether the model may judge a summary. One that knows only English would guess at the rest."""
        if not self._model or all(evidence.is_copy for evidence in found) or not found[0].index.lengths.any():
            return False
        language = found[0].index.language
        # A model of one other language is taken to know the language that the user names.
        if self._model.is_multilingual or (self.language and not self._model.has_english_vocabulary):
            return True
        if language == "en" and (self.language or may_be_english(found[0].summary)):
            return True
        _warn_of_language(os.fspath(self.model))
        return False

    @cached_property
    def _model(self) -> EntailmentModel | None:
        if self.model == LEXICAL:
            return None
        try:
            from sumkit.models.entailment import EntailmentModel
        except MissingExtraError as error:
            raise MissingExtraError(f'{error} Or compare words only, with `model="lexical"`.') from error
        return EntailmentModel(self.model, self.device, self.precision, self.threads)


@cache
def _warn_of_language(model: str) -> None:
    logging.getLogger("sumkit").warning(
        f"{model} knows only English, so text in other languages is checked by its words alone. For "
        f'entailment, choose `model="{MULTILINGUAL_MODEL}"`. If the text is English, set `language="en"`.'
    )


def _verdict(evidence: Evidence, entailed: float | None) -> CheckedSentence:
    method: Method = "copy" if evidence.is_copy else "lexical" if entailed is None else "entailment"
    support = lexical_support(evidence) if entailed is None else entailed
    cited = [unit for unit in evidence.units if unit not in evidence.weak_units]
    return CheckedSentence(
        evidence.text,
        evidence.claim.start,
        evidence.claim.end,
        evidence.index.spans(cited if cited or support < THRESHOLD else evidence.units[:1]),
        support,
        support >= THRESHOLD,
        evidence.missing,
        method,
        evidence.misattributed,
    )


def _identity(document: Source) -> Hashable:
    """Equal texts may differ in their pages and times."""
    if isinstance(document, Mapping):
        return tuple((name, _identity(text)) for name, text in document.items())
    return document if type(document) is str else id(document)


def checked_inputs(documents: Any, summaries: Any) -> tuple[list[Source], list[str]]:
    several: dict[int, Source] = {}
    if isinstance(documents, list | tuple):
        if not documents and isinstance(summaries, list | tuple) and not summaries:
            return [], []
        for row, document in enumerate(documents):
            if isinstance(document, Mapping):
                several[row] = {
                    str(name): checked_text(text, f"documents[{row}][{name!r}]")
                    for name, text in document.items()
                }
        documents = ["" if row in several else document for row, document in enumerate(documents)]
    documents, summaries = checked(documents=documents, summaries=summaries)
    for row, (document, summary) in enumerate(zip(documents, summaries, strict=True)):
        checked_text(document, f"documents[{row}]")
        if len(summary) > MOST_SUMMARY_CHARACTERS:
            raise InputError(
                f"Summary {row + 1:,} has {len(summary):,} characters, over {MOST_SUMMARY_CHARACTERS:,}. "
                "Give the document first and its summary second, or split the summary into parts."
            )
    return [several.get(row, document) for row, document in enumerate(documents)], summaries
