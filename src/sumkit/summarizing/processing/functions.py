"""`filter_dataset` and `summarize_dataset`: all that the two commands do, from Python."""

from typing import IO, Any

from sumkit.filtering.filter import Budget, Patterns
from sumkit.options import PathLike
from sumkit.summarizing.processing.outcome import Outcome
from sumkit.summarizing.processing.process import process
from sumkit.summarizing.processing.request import Destination, Source
from sumkit.summarizing.processing.tasks import Filtering
from sumkit.text.tokens import DEFAULT_TOKENIZER


def filter_dataset(
    data: Any,
    *,
    budget: Budget,
    output: PathLike | IO[bytes] | None = None,
    tokenizer: Any = None,
    scorer: Any = "coverage",
    selector: str | None = None,
    filtration: float = 0,
    query: str | None = None,
    query_column: str | None = None,
    keep: Patterns = None,
    gap: str | None = "[…]",
    shared_budget: bool = False,
    language: str | None = None,
    seed: int = 0,
    output_column: str = "filtered",
    as_json: bool = False,
    html: PathLike | None = None,
    document_column: str | None = None,
    id_column: str | None = None,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Outcome:
    """Filter each document of `data` to `budget`, or all of them to one `shared_budget`.

    data: the path of a document, a list of such paths, "-", a folder, or any dataset. For text that is
        already in a string, use `Filter`, which also explains the settings.
    output: a file, a folder (for documents) or a binary stream. Left out, rows come back in `.table`, and
        a single result in `.result`.
    as_json: write one JSON value to the stream.
    html: a page that shows what was kept of a single document.
    ray: the address of a Ray cluster to run a dataset's batches on.
    """
    options = {"scorer": scorer, "selector": selector, "filtration": filtration, "gap": gap}
    task = Filtering(budget, tokenizer, keep, options | {"language": language, "seed": seed})
    reading = {"limit": limit, "skip_bad_rows": skip_bad_rows, "config": config, "split": split}
    source = Source(data, query, query_column, document_column, id_column, reading)
    return process(
        task, source, Destination(output, output_column, as_json, html), shared_budget, workers, ray
    )


def summarize_dataset(
    data: Any,
    *,
    model: Any = DEFAULT_TOKENIZER,
    output: PathLike | IO[bytes] | None = None,
    query: str | None = None,
    query_column: str | None = None,
    keep: Patterns = None,
    shared_budget: bool = False,
    output_column: str = "prediction",
    as_json: bool = False,
    html: PathLike | None = None,
    document_column: str | None = None,
    id_column: str | None = None,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    **settings: Any,
) -> Outcome:
    """Summarize each document of `data`, or with `shared_budget` write one summary of them all.

    Inputs and outputs are as for `filter_dataset`. Further `settings`, such as `budget`, `scorer` or
    `max_words`, go to `Summarizer`.
    """
    from sumkit.summarizing.processing.summarizing import Summarizing

    task = Summarizing(keep, {"model": model} | settings, settings.get("threads", None if ray else workers))
    reading = {"limit": limit, "skip_bad_rows": skip_bad_rows, "config": config, "split": split}
    source = Source(data, query, query_column, document_column, id_column, reading)
    # A model spreads each batch over the cores itself, so its batches go one at a time.
    at_once = workers if ray or task.only_filters else 1
    return process(
        task, source, Destination(output, output_column, as_json, html), shared_budget, at_once, ray
    )
