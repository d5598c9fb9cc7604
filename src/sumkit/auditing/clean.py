"""`sumkit.clean`."""

import re
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sumkit.auditing.options import CleanOptions
from sumkit.auditing.rules import Rules, judge, named_faults, rejected_schema, write_split
from sumkit.auditing.survey import Split, added_measures, find_splits, input_files, survey
from sumkit.auditing.truncation import WINDOW_METRICS, measure_every_row
from sumkit.datasets.options import ColumnOptions, RowOptions
from sumkit.datasets.sources import open_splits
from sumkit.datasets.writers import is_writable, open_writer, output_suffix
from sumkit.documents.paths import stem_of
from sumkit.errors import InputError
from sumkit.jobs.runner import open_runner
from sumkit.options import takes
from sumkit.reports.tables import Cell, Table, to_terminal


@dataclass(frozen=True)
class CleanedSplit:
    rows: int
    kept: int
    rejected: int
    output: str
    rejected_output: str


@dataclass(frozen=True, repr=False)
class Cleaning:
    """What `clean` did. `reasons` counts rejected rows, and a row may have several."""

    rows: int
    kept: int
    rejected: int
    reasons: dict[str, int]
    splits: dict[str, CleanedSplit]
    skipped: list[str]
    """Rows that could not be read, and so are in neither file."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        lines = [
            f"{name}: kept {split.kept:,} of {split.rows:,} rows in {split.output}; "
            f"rejected {split.rejected:,} into {split.rejected_output}\n"
            for name, split in self.splits.items()
        ]
        counts: list[list[str | Cell]] = [[name, Cell(f"{n:,}")] for name, n in self.reasons.items()]
        return "".join(lines) + (to_terminal(Table("", ["Reason", "Rows"], counts)) if counts else "")


@takes(CleanOptions)
def clean(options: CleanOptions) -> Cleaning:
    """Write the sound rows of `data` to `output`, and the others, with their reasons, to `rejected`.

    `minimum` and `maximum` bound any measure of an audit, as in `{"coverage": 0.5}`.
    """
    faults = named_faults(options.drop) | ({"leak"} if options.against is not None else set())
    if "unsupported_sentence" in str(options.drop).replace("-", "_") and not options.checker:
        raise InputError("Only a check finds the fault unsupported_sentence. Add `check=True`.")
    rules = Rules(faults, options.minimum or {}, options.maximum or {})
    added, metrics = added_measures(options)
    rules.check(metrics)
    columns = options.values(ColumnOptions)
    sources, held_out = find_splits(open_splits(options.data, **options.values(RowOptions)), **columns), []
    if options.against is not None:
        others = open_splits(options.against, skip_bad_rows=options.skip_bad_rows)
        held_out = find_splits(others, need_summary=False, **columns | {"summary_column": None})
    inputs = input_files(sources + held_out)
    paths = _paths(sources, Path(options.output), Path(options.rejected) if options.rejected else None)

    with open_runner(options.workers, options.ray, options.output) as runner, ExitStack() as stack:
        writers = [
            (
                stack.enter_context(open_writer(kept, source.dataset.schema, inputs=inputs)),
                stack.enter_context(
                    open_writer(dropped, rejected_schema(source.dataset.schema), inputs=inputs)
                ),
            )
            for source, (kept, dropped) in zip(sources, paths, strict=True)
        ]
        found = survey(sources + held_out, rules.wanted, runner, options.similarity, options.language, added)
        if not rules.wanted.isdisjoint(WINDOW_METRICS):
            measure_every_row(found, options)
        verdicts = judge(found, rules, len(sources))
        for index, pair in enumerate(writers):
            write_split(found, verdicts, index, *pair)

    splits = {
        source.name: CleanedSplit(kept.rows + dropped.rows, kept.rows, dropped.rows, *map(str, files))
        for source, (kept, dropped), files in zip(sources, writers, paths, strict=True)
    }
    total, dropped_rows = found.bounds[len(sources)], int(verdicts.rejected.sum())
    reasons = {name: int(flags.sum()) for name, flags in verdicts.reasons.items() if flags.any()}
    return Cleaning(total, total - dropped_rows, dropped_rows, reasons, splits, found.skipped)


def _paths(sources: list[Split], output: Path, rejected: Path | None) -> list[tuple[Path, Path]]:
    """For each split, the files of its kept and its rejected rows."""
    if len(sources) == 1:
        stem = stem_of(output)
        pairs = [(output, rejected or output.parent / f"{stem}.rejected{output.name[len(stem) :]}")]
    elif is_writable(output):
        raise InputError(
            f"The data has several splits ({', '.join(source.name for source in sources)}), so {output} must "
            "be a folder. Leave out its extension, or choose one split with `split`."
        )
    else:
        # Beside the output, since a folder inside it would be read as more splits.
        rejected = rejected or Path(f"{output if output.name else output.resolve()}.rejected")
        names = [
            re.sub(r"[^\w-]+", "_", split.name).strip("_") + output_suffix(split.dataset) for split in sources
        ]
        pairs = [(output / name, rejected / name) for name in names]
    if len({path.resolve() for pair in pairs for path in pair}) < 2 * len(pairs):
        raise InputError("Two outputs would be the same file. Give `rejected`, or the splits, other names.")
    return pairs
