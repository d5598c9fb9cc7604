"""`sumkit check`."""

import logging
import os
import shutil
import sys
from typing import TYPE_CHECKING

import sumkit
from sumkit.checking.options import CheckDatasetOptions, CheckerOptions
from sumkit.cli.command import JsonOptions, Settings, command, print_json, print_text
from sumkit.errors import InputError
from sumkit.options import PathLike, declarations, option, options

if TYPE_CHECKING:
    from sumkit.checking.dataset import DatasetCheck
    from sumkit.checking.files import CheckedSummary

UNSUPPORTED_STATUS = 3  # An error is 1, and a wrong command line is 2.


@options()
class CheckPrinting(JsonOptions):
    strict: bool = option(
        default=False, help=f"Exit with status {UNSUPPORTED_STATUS} if any sentence is unsupported."
    )
    html: PathLike | None = option(
        default=None, metavar="FILE", help="Write a page that shows the summary beside its sources."
    )


@command("check", CheckDatasetOptions, CheckPrinting)
def check_command(settings: Settings, printing: CheckPrinting) -> None:
    """Find where each sentence of a summary comes from, and whether it is true to its source.

    \b
      sumkit check DOCUMENT [DOCUMENT...] SUMMARY
      sumkit check DATASET [-o OUT]
    """
    result: CheckedSummary | DatasetCheck
    if isinstance(settings["data"], list):
        result = _check_files(settings, printing.html)
        report = _describe_summary(result)
    elif printing.html is not None:
        raise InputError("`html` shows one summary. Give one or more documents and then their summary.")
    else:
        result = _check_dataset(settings)
        report = _describe_dataset(result)
    if printing.as_json:
        print_json(result.to_dict())
    else:
        print_text(report)
        logging.getLogger("sumkit").info("%s", result.signature)
    if printing.strict and not result.supported:
        sys.exit(UNSUPPORTED_STATUS)


def _check_files(settings: Settings, html: PathLike | None) -> CheckedSummary:
    from sumkit.checking.checker import Checker
    from sumkit.checking.files import check_files

    *documents, summary = settings.pop("data")
    threads, whole_page = settings.pop("workers", None), settings.pop("whole_page", False)
    if for_datasets := sorted(settings.keys() - {declared.name for declared in declarations(CheckerOptions)}):
        raise InputError(
            f"`{for_datasets[0]}` is for a dataset, but these are documents and a summary. Leave it out; "
            "`as_json=True` prints the result for a program."
        )
    checker = Checker(**settings, threads=threads)
    result = check_files(documents, summary, checker, whole_page, [] if html is None else [html])
    if html is not None:
        from sumkit.documents.reading import document_name
        from sumkit.outputs import write_text
        from sumkit.reports.page import data_name

        name, *others = (data_name(document_name(path)) for path in (summary, *documents))
        against = others[0] if len(others) == 1 else "its documents"
        write_text(html, result.to_html(f"{name}, checked against {against}"))
    return result


def _check_dataset(settings: Settings) -> DatasetCheck:
    from sumkit.documents.paths import is_single_document

    if is_single_document(settings["data"]):
        raise InputError(
            f"{settings['data']} is one text. Give a document and then its summary, or a dataset."
        )
    return sumkit.check_dataset(**settings, keep_rows=False)


def _describe_summary(result: CheckedSummary) -> str:
    from sumkit.checking.terminal import sentence_lines

    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    lines = sentence_lines(
        result.sentences, result.document, shutil.get_terminal_size((100, 0)).columns, color
    )
    unsupported = sum(not sentence.supported for sentence in result.sentences)
    total = (
        f"Unsupported sentences: {unsupported:,} of {len(result.sentences):,}. Support: {result.support:.2f}."
    )
    return "\n".join([*lines, "", total, ""])


def _describe_dataset(result: DatasetCheck) -> str:
    counts = result.counts
    notes = {"empty": counts["empty_rows"], "more skipped": len(result.skipped)}
    details = ", ".join(f"{count:,} {name}" for name, count in notes.items() if count)
    return (
        f"Unsupported sentences: {counts['unsupported_sentences']:,} of {counts['sentences']:,}. "
        f"Summaries not wholly supported: {counts['unsupported_rows']:,} of {counts['rows']:,}"
        f"{f' ({details})' if details else ''}. Mean support: {result.support:.2f}.\n"
    )
