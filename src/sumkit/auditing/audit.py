"""`sumkit.audit`."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.auditing.findings import Arguments
from sumkit.auditing.results import Results
from sumkit.auditing.run import run_audit
from sumkit.auditing.survey import SIMILARITY, Source, find_sources
from sumkit.auditing.tables import audit_text
from sumkit.auditing.window import WINDOW_TOKENS, Window
from sumkit.datasets.sources import open_splits
from sumkit.datasets.writers import open_writer, output_suffix
from sumkit.errors import InputError
from sumkit.jobs.runner import open_runner
from sumkit.options import PathLike
from sumkit.outputs import atomic_folder, check_outputs

FILES = ("audit.html", "audit.json", "rows.parquet")
_ROWS_AT_ONCE = 200_000


class Audit:
    """What `audit` found. Print it for the summary.

    `mean` covers every row; `splits` and `groups` give each name's `.mean`, `.percentiles` and `.faults`.
    `faults` counts the rows with each fault, and `findings` says what to do.
    """

    def __init__(self, results: Results) -> None:
        self._results = results
        self.mean, self.faults = results.whole.mean, results.whole.faults
        self.splits, self.groups = results.splits, results.groups
        self.findings, self.signature = results.findings, results.signature
        self.skipped = results.survey.skipped

    @cached_property
    def rows(self) -> pa.Table:
        """An Arrow table with each row's split, id, measures and a flag for each fault."""
        return self._results.table(0, self._results.whole.rows)

    @property
    def flagged(self) -> dict[str, dict[str, list[str]]]:
        """Row ids by fault and split: `audit.flagged["duplicate"]["train"]`."""
        return self._results.flagged

    def to_dict(self) -> dict[str, Any]:
        return self._results.to_dict()

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2)

    def to_text(self, *, color: bool = False) -> str:
        return audit_text(self._results, color=color)

    def to_html(self) -> str:
        from sumkit.auditing.page import audit_page

        return audit_page(self._results)

    def save(self, folder: PathLike) -> None:
        """Write audit.html, audit.json and rows.parquet."""
        results = self._results
        with atomic_folder(folder, inputs=_inputs(results.survey.sources)) as temporary:
            page, summary, rows = (temporary / name for name in FILES)
            page.write_text(self.to_html(), "utf-8")
            summary.write_text(self.to_json() + "\n", "utf-8")
            with open_writer(rows, results.table(0, 1).schema) as writer:
                for start in range(0, results.whole.rows, _ROWS_AT_ONCE):
                    writer.write(results.table(start, start + _ROWS_AT_ONCE))

    def __repr__(self) -> str:
        return self.to_text()


def audit(
    data: Any,
    *,
    output: PathLike | None = None,
    group_by: str | None = None,
    window: int = WINDOW_TOKENS,
    tokenizer: Any = None,
    sample: int = 1000,
    seed: int = 0,
    similarity: float = SIMILARITY,
    language: str | None = None,
    document_column: str | None = None,
    summary_column: str | None = None,
    id_column: str | None = None,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Audit:
    """Measure a dataset of documents and summaries, flag its faults, and say what to do about them.

    `data` is a file, a folder of splits, a hub name, a frame or a table, a list of paths, or a dict of these
    by split. Documents are held against a model's `window`, counted by `tokenizer`, on a seeded `sample` of
    each split; everything else covers every row. `output` is a folder for the page, JSON and rows.
    """
    sources = find_sources(
        open_splits(data, limit=limit, skip_bad_rows=skip_bad_rows, config=config, split=split),
        group_by,
        document_column=document_column,
        summary_column=summary_column,
        id_column=id_column,
    )
    if output is not None:
        if Path(output).is_file():
            raise InputError(f"{output} is a file, but an audit is saved as a folder. Choose another name.")
        check_outputs([Path(output, name) for name in FILES], _inputs(sources))
    model_window = Window.of(window, tokenizer)
    given = {
        "--document-column": document_column,
        "--summary-column": summary_column,
        "--id-column": id_column,
    }
    arguments = _arguments(data, sources, given | {"--config": config}, split, skip_bad_rows, model_window)
    settings: dict[str, Any] = {
        "sample": sample,
        "seed": seed,
        "similarity": similarity,
        "language": language,
    }
    with open_runner(workers, ray, output) as runner:
        result = Audit(run_audit(sources, arguments, model_window, runner=runner, **settings))
        if output is not None:
            result.save(output)
    return result


def _inputs(sources: list[Source]) -> list[Path]:
    return [path for source in sources for path in source.dataset.paths]


def _arguments(
    data: Any,
    sources: list[Source],
    given: dict[str, str | None],
    split: str | None,
    skip: bool,
    window: Window,
) -> Arguments:
    named = list(data) if isinstance(data, list | tuple) else [data]
    are_paths = all(isinstance(own, str | os.PathLike) for own in named)
    whole = (list(map(str, named)) if are_paths else ["DATA"]) + (["--split", split] if split else [])
    training = whole
    if len(sources) > 1:
        source = next((own for own in sources if "train" in own.name.lower()), sources[0])
        several = are_paths and len(named) > 1 and source.dataset.paths
        training = [str(source.dataset.paths[0])] if several else [*whole, "--split", source.name]

    def options(values: dict[str, str | None]) -> list[str]:
        return [word for pair in values.items() if pair[1] for word in map(str, pair)] + [
            "--skip-bad-rows"
        ] * skip

    columns = sources[0].columns
    swapped = given | {"--document-column": columns.summary, "--summary-column": columns.document}
    cleaned = "cleaned" + (output_suffix(sources[0].dataset) if len(sources) == 1 else "")
    return Arguments(whole, training, options(given), options(swapped), cleaned, str(window))
