"""Checking one summary's file against the files of its documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sumkit.checking.checker import Checker
from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence
from sumkit.checking.support import summary_support
from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.paths import DOCUMENT_SUFFIXES, files_in, is_single_document, suffix_of
from sumkit.documents.reading import document_name, read_document
from sumkit.errors import InputError
from sumkit.options import PathLike
from sumkit.outputs import check_outputs


@dataclass(frozen=True)
class CheckedSummary:
    """`document` is a text, or a dict from name to text. The sentences' offsets point into these texts."""

    document: Source
    summary: str
    sentences: list[CheckedSentence]
    signature: str

    @property
    def support(self) -> float:
        return summary_support([sentence.support for sentence in self.sentences])

    @property
    def supported(self) -> bool:
        return all(sentence.supported for sentence in self.sentences)

    def to_dict(self) -> dict[str, Any]:
        sentences = [sentence.to_dict() for sentence in self.sentences]
        return {
            "support": self.support,
            "supported": self.supported,
            "sentences": sentences,
            "signature": self.signature,
        }

    def to_html(self, title: str = "Checked summary") -> str:
        from sumkit.checking.page import checked_page

        facts = [(f"{self.support:.2f}", "support, which is evidence and no proof")]
        return checked_page(
            self.document, self.summary, self.sentences, facts, title=title, signature=self.signature
        )


def check_files(
    documents: Sequence[PathLike],
    summary: PathLike,
    checker: Checker,
    whole_page: bool = False,
    outputs: Sequence[PathLike] = (),
) -> CheckedSummary:
    """A folder among `documents` stands for the documents in it. None of `outputs` may be an input."""
    paths = [path for given in documents for path in _documents_in(given, summary)]
    for path in (*paths, summary):
        if not is_single_document(path):
            raise InputError(
                f"{path} is a dataset or a folder. Give a dataset alone, or documents and then a summary."
            )
    if [*paths, summary].count("-") > 1:
        raise InputError("Standard input can be read only once. Give - for one text, and files for the rest.")
    check_outputs(outputs, [*paths, summary])
    texts = {replace_surrogates(document_name(path))[0]: read_document(path, whole_page) for path in paths}
    document, text = texts if len(texts) > 1 else next(iter(texts.values())), read_document(summary)
    [sentences] = checker.check_many([document], [text])
    if not sentences:
        raise InputError(f"{document_name(summary)} has no sentence to check.")
    return CheckedSummary(document, text, sentences, checker.signature)


def _documents_in(path: PathLike, summary: PathLike) -> Sequence[PathLike]:
    if not Path(path).is_dir():
        return [path]
    # A summary that is saved beside its documents would support itself.
    files = [file for file in files_in(Path(path)) if file.resolve() != Path(summary).resolve()]
    if not (files := [file for file in files if suffix_of(file) in DOCUMENT_SUFFIXES]):
        raise InputError(f"{path} holds no documents.")
    return files
