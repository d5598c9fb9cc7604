"""One implementation of `filter` and `summarize`, for every kind of input. One document needs no PyArrow."""

import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.paths import TABLE_SUFFIXES, is_single_document, suffix_of
from sumkit.documents.reading import document_name, read_document
from sumkit.errors import InputError
from sumkit.filtering.options import JobOptions
from sumkit.filtering.outcome import Outcome, Result, Task, Worker
from sumkit.options import PathLike
from sumkit.outputs import check_outputs, write_text


def run_task(task: Task, options: JobOptions) -> Outcome:
    is_one_document = is_single_document(options.data)
    if options.ray is not None and (options.shared_budget or is_one_document):
        raise InputError("`ray` spreads the rows of a dataset, but this is one text. Leave it out.")
    if is_one_document:
        return _one_document(task, options)
    if options.shared_budget:
        return _all_together(task, options)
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

    def work(worker: Worker) -> Result:
        return worker.each([text], [options.query], options.keep)[0]

    return _one_result(task, options, work, name, [options.data])


def _all_together(task: Task, options: JobOptions) -> Outcome:
    from sumkit.filtering.rows import named_texts

    dataset, texts = named_texts(options)

    def work(worker: Worker) -> Result:
        return worker.across(texts, options.query, options.keep)

    outcome = _one_result(task, options, work, dataset.name, dataset.paths)
    outcome.skipped = dataset.skipped
    return outcome


def _one_result(
    task: Task, options: JobOptions, work: Callable[[Worker], Result], name: str, inputs: Sequence[PathLike]
) -> Outcome:
    _check_outputs(options, inputs)
    worker = task.load(options.query)
    if worker.note:
        logging.getLogger("sumkit").info(worker.note)
    result, name = work(worker), replace_surrogates(name)[0]
    outcome = Outcome(result, signature=result.signature, text=task.text(result), counts=result.counts())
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
