"""One implementation of `filter` and `summarize`, for every kind of input. One document needs no PyArrow."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.paths import TABLE_SUFFIXES, is_single_document, suffix_of
from sumkit.documents.reading import document_name, read_document
from sumkit.documents.text import unread_parts
from sumkit.errors import InputError
from sumkit.filtering.options import JobOptions
from sumkit.filtering.outcome import Outcome, Result, Task, load_worker
from sumkit.filtering.unmatched import warn_of_unmatched
from sumkit.options import PathLike, paths_in
from sumkit.outputs import check_outputs, check_writable, write_text

_NAMES_SHOWN = 3


def run_task(task: Task, options: JobOptions) -> Outcome:
    is_one_document = is_single_document(options.data)
    if options.ray is not None and (options.shared_budget or is_one_document):
        raise InputError("`ray` spreads the rows of a dataset, but this is one text. Leave it out.")
    if is_one_document or options.shared_budget:
        _check_outputs(options, paths_in(options.data))
        outcome = _one_document(task, options) if is_one_document else _all_together(task, options)
    else:
        outcome = _each_row(task, options)
    warn_of_unmatched(outcome.unmatched_keep)
    return outcome


def _each_row(task: Task, options: JobOptions) -> Outcome:
    if options.html is not None:
        raise InputError("`html` shows one document. Give a single file, or add `shared_budget=True`.")

    from sumkit.filtering.rows import run_on_rows

    return run_on_rows(task, options)


def _one_document(task: Task, options: JobOptions) -> Outcome:
    name = document_name(options.data)
    for keyword in ("query_column", "document_column"):
        if getattr(options, keyword) is not None:
            raise InputError(f"{name} is read as one document, so it has no columns for `{keyword}`.")
    text = read_document(options.data, options.whole_page)
    result = load_worker(task, options.query).each([text], [options.query], options.keep)[0]
    name = replace_surrogates(name)[0]
    return _write_result(task, options, name, result, Outcome(unread=unread_parts({name: text})))


def _all_together(task: Task, options: JobOptions) -> Outcome:
    from sumkit.filtering.rows import named_texts

    dataset, texts = named_texts(options)
    _check_outputs(options, dataset.paths)
    result = load_worker(task, options.query).across(texts, options.query, options.keep)
    outcome = Outcome(skipped=dataset.skipped, unread=unread_parts(texts))
    selection: Any = getattr(result, "selection", result)
    passages = selection.passages
    outcome.left_out = [one.name for one in passages if not one.text and texts[one.name].strip()]
    if names := outcome.left_out:
        first = ", ".join(names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)
        message = "%s of %s documents got no room in the shared budget: %s"
        logging.getLogger("sumkit").warning(message, f"{len(names):,}", f"{len(texts):,}", first)
    return _write_result(task, options, replace_surrogates(dataset.name)[0], result, outcome)


def _write_result(task: Task, options: JobOptions, name: str, result: Result, outcome: Outcome) -> Outcome:
    outcome.result, outcome.signature, outcome.text = result, result.signature, task.text(result)
    outcome.counts, outcome.unmatched_keep = result.counts(), list(result.unmatched_keep)
    if options.stream is not None:
        options.stream.write(as_written(outcome, options.as_json, task.ending).encode())
        options.stream.flush()
    elif options.path is not None and suffix_of(options.path) in TABLE_SUFFIXES:
        from sumkit.filtering.rows import write_row

        column = options.output_column or task.column
        added = {f"{column}_{name}": getattr(result, name) for name in task.columns}
        write_row({"id": name, "document": result.document, column: task.text(result)} | added, options.path)
    elif options.path is not None:
        write_text(options.path, task.text(result) + task.ending)
    if options.html is not None:
        from sumkit.reports.page import data_name

        write_text(options.html, result.to_html(data_name(name)))
    return outcome


def as_written(outcome: Outcome, as_json: bool, ending: str) -> str:
    """A single result as it goes to a stream."""
    if as_json:
        return json.dumps(outcome.to_dict(), ensure_ascii=False) + "\n"
    return (outcome.text or "").removesuffix(ending) + ending


def _check_outputs(options: JobOptions, inputs: Sequence[PathLike]) -> None:
    paths = [path for path in (options.path, options.html) if path is not None]
    if len(paths) == 2 and Path(paths[0]).resolve() == Path(paths[1]).resolve():
        raise InputError(f"{paths[0]} is given as both the output and the page. Give each its own name.")
    if (
        options.path is not None
        and Path(options.path).suffix.lower() in (".pdf", ".docx", ".gz")
        and suffix_of(options.path) not in TABLE_SUFFIXES
    ):
        raise InputError(
            f"The result is plain text, so it cannot be saved as {options.path}. End the name in .txt."
        )
    check_outputs(paths, inputs)
    for path in paths:
        check_writable(path)
