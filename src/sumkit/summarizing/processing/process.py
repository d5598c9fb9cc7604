"""One implementation of `filter` and `summarize`, for every kind of input."""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.paths import TABLE_SUFFIXES, is_single_document, suffix_of
from sumkit.documents.reading import document_name, read_document
from sumkit.errors import InputError
from sumkit.options import PathLike
from sumkit.outputs import check_outputs, write_text
from sumkit.summarizing.processing.outcome import Outcome, selection_of, tally
from sumkit.summarizing.processing.request import Destination, Source
from sumkit.summarizing.processing.tasks import Task, Worker

logger = logging.getLogger("sumkit")


def process(
    task: Task, source: Source, to: Destination, shared_budget: bool, workers: int | None, ray: str | None
) -> Outcome:
    if source.query is not None and source.query_column is not None:
        raise InputError("Give --query or --query-column, not both.")
    if ray is not None and (shared_budget or is_single_document(source.data)):
        raise InputError("--ray spreads the rows of a dataset, but this is one text. Leave it out.")
    if is_single_document(source.data):
        outcome = _document(task, source, to)
    elif shared_budget:
        outcome = _shared(task, source, to)
    elif to.html is not None:
        raise InputError("--html shows one document. Give a single file, or add --shared-budget.")
    else:
        from sumkit.summarizing.processing.rows import process_rows

        outcome = process_rows(task, source, to, workers, ray)
        logger.info("%s", outcome)
    return outcome


def _document(task: Task, source: Source, to: Destination) -> Outcome:
    name = document_name(source.data)
    for flag, column in [
        ("--query-column", source.query_column),
        ("--document-column", source.document_column),
    ]:
        if column is not None:
            raise InputError(f"{name} is read as one document, so it has no columns for {flag}.")
    text = read_document(source.data)
    return _one_result(task, lambda worker: worker.each([text], [source.query])[0], name, [source.data], to)


def _shared(task: Task, source: Source, to: Destination) -> Outcome:
    from sumkit.summarizing.processing.rows import named_texts, open_source

    if source.query_column is not None:
        raise InputError("Documents that share a budget share a query too. Use --query.")
    dataset = open_source(source)
    texts = named_texts(dataset, source)
    outcome = _one_result(
        task, lambda worker: worker.across(texts, source.query), dataset.name, dataset.paths, to
    )
    outcome.skipped = dataset.skipped
    return outcome


def _one_result(
    task: Task, work: Callable[[Worker], Any], name: str, inputs: Sequence[PathLike], to: Destination
) -> Outcome:
    _check_outputs(to, inputs)
    worker = task.load()
    task.announce()
    result = work(worker)
    outcome = Outcome(result, signature=worker.signature)
    outcome.add(tally([result]))
    logger.info("%s", outcome)  # First, because filtered text does not end its line.
    selection, name = selection_of(result), replace_surrogates(name)[0]
    if to.stream is not None:
        text = json.dumps(outcome.to_dict(), ensure_ascii=False) if to.as_json else result.text
        # A line break is a token, which filtered text that is on its way to a model has no room for.
        ends_line = to.as_json or result is not selection or to.stream.isatty()
        to.stream.write(text.encode() + b"\n" * (ends_line and not text.endswith("\n")))
        to.stream.flush()
    elif to.path is not None and suffix_of(to.path) in TABLE_SUFFIXES:
        from sumkit.summarizing.processing.rows import write_row

        write_row({"id": name, "document": selection.document, to.column: result.text}, to.path)
    elif to.path is not None:
        write_text(to.path, result.text + "\n" * (result is not selection))
    if to.html is not None:
        from sumkit.filtering.page import selection_page

        write_text(to.html, selection_page(selection, None if result is selection else result.text, name))
    return outcome


def _check_outputs(to: Destination, inputs: Sequence[PathLike]) -> None:
    paths = [path for path in (to.path, to.html) if path is not None]
    if len(paths) == 2 and Path(paths[0]).resolve() == Path(paths[1]).resolve():
        raise InputError(f"{paths[0]} is given as both the output and the page. Give each its own name.")
    if (
        to.path is not None
        and Path(to.path).suffix.lower() in (".pdf", ".docx", ".gz")
        and suffix_of(to.path) not in TABLE_SUFFIXES
    ):
        raise InputError(
            f"The result is plain text, so it cannot be saved as {to.path}. End the name in .txt."
        )
    check_outputs(paths, inputs)
