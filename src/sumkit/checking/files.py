"""Checking one summary's file against the files of its documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sumkit.checking.checker import Checker
from sumkit.checking.index import Source
from sumkit.checking.sentences import CheckedSentence
from sumkit.checking.support import summary_support
from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.paths import is_single_document
from sumkit.documents.reading import document_name, read_document
from sumkit.documents.text import unread_parts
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
    skipped: list[str] = field(default_factory=list)  # a message for each file of a folder that was not read
    unread: dict[str, list[str]] = field(default_factory=dict)  # by file, the parts that gave no text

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
            "skipped": self.skipped,
            "unread": self.unread,
            "signature": self.signature,
        }

    def to_html(self, title: str = "Checked summary") -> str:
        from sumkit.checking.page import checked_page

        facts = [(f"{self.support:.2f}", "support, which is evidence and no proof")]
        notes = [f"Files that could not be read, and were left out: {len(self.skipped):,}."] * bool(
            self.skipped
        )
        return checked_page(
            self.document,
            self.summary,
            self.sentences,
            facts,
            title=title,
            notes=notes,
            signature=self.signature,
        )


def check_files(
    documents: Sequence[PathLike],
    summary: PathLike,
    checker: Checker,
    whole_page: bool = False,
    outputs: Sequence[PathLike] = (),
) -> CheckedSummary:
    """A folder among `documents` stands for the documents in it. None of `outputs` may be an input."""
    paths = [path for path in documents if not Path(path).is_dir()]
    for path in (*paths, summary):
        if not is_single_document(path):
            raise InputError(
                f"{path} is a dataset or a folder. Give a dataset alone, or documents and then a summary."
            )
    if [*paths, summary].count("-") > 1:
        raise InputError("Standard input can be read only once. Give - for one text, and files for the rest.")
    texts: dict[str, str] = {}
    skipped: list[str] = []
    for path in documents:
        if path in paths:
            texts[replace_surrogates(document_name(path))[0]] = read_document(path, whole_page)
        else:
            texts |= _read_folder(path, summary, whole_page, skipped)
    check_outputs(outputs, [*paths, *texts, summary])
    document, text = texts if len(texts) > 1 else next(iter(texts.values())), read_document(summary)
    [sentences] = checker.check_many([document], [text])
    if not sentences:
        raise InputError(f"{document_name(summary)} has no sentence to check.")
    unread = unread_parts(texts | {replace_surrogates(document_name(summary))[0]: text})
    return CheckedSummary(document, text, sentences, checker.signature, skipped, unread)


def _read_folder(folder: PathLike, summary: PathLike, whole_page: bool, skipped: list[str]) -> dict[str, str]:
    """Its documents by their paths. Adds to `skipped` what cannot be read."""
    from sumkit.datasets.dataset import ParseState
    from sumkit.datasets.files import read_texts
    from sumkit.datasets.folders import list_folder

    state, listing = ParseState(whole_page=whole_page), list_folder(Path(folder))
    state.skip(*listing.skipped)
    # A summary that is saved beside its documents would support itself.
    files = {str(file): file for file in listing.files if file.resolve() != Path(summary).resolve()}
    if not (texts := dict[str, str](read_texts(files, state))):
        raise InputError(f"{folder} holds no documents that can be read.")
    skipped += state.skipped
    return texts
