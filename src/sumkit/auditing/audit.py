"""`sumkit.audit`: survey every row, then read the data again for the window's sample and the examples."""

import json
from functools import cached_property

import numpy as np
import pyarrow as pa

from sumkit.auditing.examples import make_examples, pick_rows
from sumkit.auditing.faults import FAULTS, find_faults
from sumkit.auditing.findings import CommandLines, find_all
from sumkit.auditing.options import AuditOptions
from sumkit.auditing.results import AuditFigures, Part
from sumkit.auditing.survey import Split, Survey, added_measures, find_splits, input_files, survey
from sumkit.auditing.tables import audit_text
from sumkit.auditing.truncation import measure_truncation, token_limit
from sumkit.datasets.options import ColumnOptions, RowOptions
from sumkit.datasets.sources import open_splits
from sumkit.datasets.writers import open_writer
from sumkit.jit import Ints
from sumkit.jobs.runner import Runner, open_runner
from sumkit.measures.scores import join_signatures, signature
from sumkit.options import PathLike, paths_in, takes
from sumkit.output_folder import report_folder

FILES = ("audit.json", "audit.html", "rows.parquet")
MOST_GROUPS = 50
_GROUP_SAMPLE_DIVISOR = 5  # Groups may be many, so each gets a smaller sample than a split.
_ROWS_AT_ONCE = 200_000


class Audit(AuditFigures):
    """What `audit` found. Print it for the summary.

    `mean` covers every row; `splits` and `groups` give each name's `.mean`, `.percentiles` and `.faults`.
    `faults` counts the rows with each fault, and `findings` says what to do.
    """

    @cached_property
    def rows(self) -> pa.Table:
        """An Arrow table with each row's split, id, measures and a flag for each fault."""
        return self.table(0, self.whole.rows)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2)

    def to_text(self, *, color: bool = False) -> str:
        return audit_text(self, color=color)

    def to_html(self) -> str:
        from sumkit.auditing.page import audit_page

        return audit_page(self)

    def save(self, folder: PathLike) -> None:
        """Write audit.html, audit.json and rows.parquet."""
        with report_folder(folder, "audit", FILES).replace(input_files(self.survey.sources)) as temporary:
            summary, page, rows = (temporary / name for name in FILES)
            page.write_text(self.to_html(), "utf-8")
            summary.write_text(self.to_json() + "\n", "utf-8")
            with open_writer(rows, self.table(0, 1).schema) as writer:
                for start in range(0, self.whole.rows, _ROWS_AT_ONCE):
                    writer.write(self.table(start, start + _ROWS_AT_ONCE))

    def __repr__(self) -> str:
        return self.to_text()


@takes(AuditOptions)
def audit(options: AuditOptions) -> Audit:
    """Measure a dataset of documents and summaries, flag its faults, and say what to do about them.

    `data` may also be a frame or a table, a list of paths, or a dict of these by split.
    """
    destination = None if options.output is None else report_folder(options.output, "audit", FILES)
    if destination:  # Opening the data may download it.
        destination.check(FILES, paths_in(options.data))
    datasets = open_splits(options.data, **options.values(RowOptions))
    sources = find_splits(datasets, options.group_by, **options.values(ColumnOptions))
    if destination:
        destination.check(FILES, input_files(sources))
    with open_runner(options.workers, options.ray, options.output) as runner:
        result = _run(sources, options, runner)
        if options.output is not None:
            result.save(options.output)
    return result


def _run(sources: list[Split], options: AuditOptions, runner: Runner) -> Audit:
    (added, metrics), limit, sample = added_measures(options), token_limit(options), options.sample
    found = survey(
        sources, {*metrics, *FAULTS, "tenths"}, runner, options.similarity, options.language, added
    )
    flags, others = find_faults(found)
    picked = pick_rows(found, flags, others)

    # Each part samples its rows with the smallest random keys, so the samples overlap as far as they can.
    keys = np.random.default_rng(options.seed).random(len(found))

    def sampled(rows: Ints, size: int) -> tuple[Ints, Ints]:
        return rows, np.sort(rows[keys[rows].argpartition(size)[:size]]) if len(rows) > size else rows

    splits = {
        split.name: sampled(np.arange(*found.bounds[i : i + 2]), sample) for i, split in enumerate(sources)
    }
    groups = {
        name: sampled(rows, max(sample // _GROUP_SAMPLE_DIVISOR, 1))
        for name, rows in _group_rows(found).items()
    }
    measured, shown = np.zeros((2, len(found)), bool)
    for _, chosen in splits.values():
        measured[chosen] = True
    # All rows whose keys are below the first one left out make a fair sample of the whole.
    everything = np.arange(len(found)), np.flatnonzero(keys < keys.min(initial=1, where=~measured))
    for _, chosen in groups.values():
        measured[chosen] = True
    shown[[row for _, *rows in picked for row in rows if row >= 0]] = True
    texts = measure_truncation(found, limit, measured, shown, runner.workers)

    by_split = {name: Part.of(found, metrics, flags, *rows) for name, rows in splits.items()}
    by_group = {name: Part.of(found, metrics, flags, *rows) for name, rows in groups.items()}
    whole = Part.of(found, metrics, flags, *everything) if len(splits) > 1 else by_split[sources[0].name]
    group_by = sources[0].group_column
    scopes = (by_split if len(splits) > 1 else {}) | {
        f"{group_by}={name}": part for name, part in by_group.items()
    }
    settings = {"words": "unicode", "language": options.language or "any", "similarity": options.similarity}
    settings |= {
        "window": limit.tokens,
        "tokenizer": limit.counter.name,
        "sample": sample,
        "seed": options.seed,
    }
    return Audit(
        *(found, metrics, flags, others, whole, by_split, group_by, by_group),
        findings=find_all(whole, scopes, CommandLines.of(options, sources, str(limit))),
        examples=make_examples(found, picked, texts),
        window=str(limit),
        language=options.language,
        signature=join_signatures(*(measure.signature for measure in added), signature("audit", settings)),
    )


def _group_rows(found: Survey) -> dict[str, Ints]:
    """The rows of the largest groups, largest first, and then of all others together."""
    order = (-np.bincount(found.groups)).argsort(kind="stable")
    groups: dict[str, Ints] = {
        found.group_names[i] or "(empty)": np.flatnonzero(found.groups == i) for i in order[:MOST_GROUPS]
    }
    if len(rest := order[MOST_GROUPS:]):
        groups[f"({len(rest):,} others)"] = np.flatnonzero(np.isin(found.groups, rest))
    return groups
