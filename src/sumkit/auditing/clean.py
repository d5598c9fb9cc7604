"""`sumkit.clean`."""

from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Any

from sumkit.auditing.destination import CleaningOutputs
from sumkit.auditing.options import CleanOptions
from sumkit.auditing.rules import Rules, judge, named_faults, rejected_schema, write_split
from sumkit.auditing.survey import added_measures, find_splits, input_files, survey
from sumkit.auditing.truncation import WINDOW_METRICS, measure_every_row
from sumkit.datasets.options import ColumnOptions, RowOptions
from sumkit.datasets.sources import open_splits
from sumkit.datasets.writers import open_writer
from sumkit.errors import InputError
from sumkit.jobs.runner import open_runner
from sumkit.options import paths_in, takes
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
    outputs = CleaningOutputs.of(options.output, options.rejected)
    outputs.check([], paths_in(options.data) + paths_in(options.against))
    columns = options.values(ColumnOptions)
    sources, held_out = find_splits(open_splits(options.data, **options.values(RowOptions)), **columns), []
    if options.against is not None:
        others = open_splits(options.against, skip_bad_rows=options.skip_bad_rows)
        held_out = find_splits(others, need_summary=False, **columns | {"summary_column": None})
    inputs = input_files(sources + held_out)
    files = outputs.files({source.name: source.dataset for source in sources}, inputs)

    with open_runner(options.workers, options.ray, options.output) as runner, ExitStack() as stack:
        folders = stack.enter_context(outputs.replace(inputs))
        writers = []
        for source, pair in zip(sources, files, strict=True):
            schemas = source.dataset.schema, rejected_schema(source.dataset.schema)
            kept, dropped = (
                stack.enter_context(open_writer(folder / file.name, schema, source=source.dataset))
                for folder, file, schema in zip(folders, pair, schemas, strict=True)
            )
            writers.append((kept, dropped))
        found = survey(sources + held_out, rules.wanted, runner, options.similarity, options.language, added)
        if not rules.wanted.isdisjoint(WINDOW_METRICS):
            measure_every_row(found, options)
        verdicts = judge(found, rules, len(sources))
        for index, both in enumerate(writers):
            write_split(found, verdicts, index, *both)

    splits = {
        source.name: CleanedSplit(kept.rows + dropped.rows, kept.rows, dropped.rows, *map(str, pair))
        for source, (kept, dropped), pair in zip(sources, writers, files, strict=True)
    }
    total, dropped_rows = found.bounds[len(sources)], int(verdicts.rejected.sum())
    reasons = {name: int(flags.sum()) for name, flags in verdicts.reasons.items() if flags.any()}
    return Cleaning(total, total - dropped_rows, dropped_rows, reasons, splits, found.skipped)
