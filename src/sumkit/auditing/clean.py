"""`sumkit.clean`."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sumkit.auditing.measures import WINDOW
from sumkit.auditing.rules import Rules, judge, named_faults, rejected_schema, write_split
from sumkit.auditing.survey import SIMILARITY, Source, find_sources, survey
from sumkit.auditing.window import WINDOW_TOKENS, measure_window
from sumkit.datasets.sources import open_splits
from sumkit.datasets.writers import is_writable, open_writer, output_suffix
from sumkit.documents.paths import stem_of
from sumkit.errors import InputError
from sumkit.jobs.runner import open_runner
from sumkit.options import PathLike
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
            f"{name}: kept {own.kept:,} of {own.rows:,} rows in {own.output}; "
            f"rejected {own.rejected:,} into {own.rejected_output}\n"
            for name, own in self.splits.items()
        ]
        counts: list[list[str | Cell]] = [[name, Cell(f"{n:,}")] for name, n in self.reasons.items()]
        return "".join(lines) + (to_terminal(Table("", ["Reason", "Rows"], counts)) if counts else "")


def clean(
    data: Any,
    output: PathLike,
    *,
    rejected: PathLike | None = None,
    drop: str | Iterable[str] = "default",
    minimum: Mapping[str, float] | None = None,
    maximum: Mapping[str, float] | None = None,
    against: Any = None,
    similarity: float = SIMILARITY,
    window: int = WINDOW_TOKENS,
    tokenizer: Any = None,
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
) -> Cleaning:
    """Write the sound rows of `data` to `output`, and the others, with their reasons, to `rejected`.

    `drop` names the faults of an audit to drop: by default all but "unsupported_number". `minimum` and
    `maximum` bound any of its measures, as in `{"coverage": 0.5}`. `against` is other data, such as a test
    set, whose documents count as leaks. For several splits, `output` and `rejected` are folders.
    """
    rules = Rules(named_faults(drop), minimum or {}, maximum or {})
    names: dict[str, Any] = {"document_column": document_column, "id_column": id_column}
    datasets = open_splits(data, limit=limit, skip_bad_rows=skip_bad_rows, config=config, split=split)
    sources = find_sources(datasets, summary_column=summary_column, **names)
    held_out = []
    if against is not None:
        rules = Rules(rules.faults | {"leak"}, rules.minimum, rules.maximum)
        held_out = find_sources(
            open_splits(against, skip_bad_rows=skip_bad_rows), need_summary=False, **names
        )
    inputs = [path for source in sources + held_out for path in source.dataset.paths]
    paths = _paths(sources, Path(output), None if rejected is None else Path(rejected))

    with open_runner(workers, ray, output) as runner, ExitStack() as stack:
        writers = [
            (
                stack.enter_context(open_writer(kept, source.dataset.schema, inputs=inputs)),
                stack.enter_context(
                    open_writer(dropped, rejected_schema(source.dataset.schema), inputs=inputs)
                ),
            )
            for source, (kept, dropped) in zip(sources, paths, strict=True)
        ]
        found = survey(sources + held_out, rules.wanted, runner, similarity=similarity, language=language)
        if not rules.wanted.isdisjoint(WINDOW):
            measure_window(found, window, tokenizer, workers)
        verdicts = judge(found, rules, len(sources))
        for index, pair in enumerate(writers):
            write_split(found, verdicts, index, *pair)

    splits = {
        source.name: CleanedSplit(kept.rows + dropped.rows, kept.rows, dropped.rows, str(own[0]), str(own[1]))
        for source, (kept, dropped), own in zip(sources, writers, paths, strict=True)
    }
    total, dropped_rows = found.bounds[len(sources)], int(verdicts.rejected.sum())
    reasons = {name: int(flags.sum()) for name, flags in verdicts.reasons.items() if flags.any()}
    return Cleaning(total, total - dropped_rows, dropped_rows, reasons, splits, found.skipped)


def _paths(sources: list[Source], output: Path, rejected: Path | None) -> list[tuple[Path, Path]]:
    """For each split, the files of its kept and its rejected rows."""
    if len(sources) == 1:
        stem = stem_of(output)
        pairs = [(output, rejected or output.parent / f"{stem}.rejected{output.name[len(stem) :]}")]
    elif is_writable(output):
        raise InputError(
            f"The data has several splits ({', '.join(source.name for source in sources)}), so {output} must "
            "be a folder. Leave out its extension, or choose one split with --split."
        )
    else:
        # Beside the output, since a folder inside it would be read as more splits.
        rejected = rejected or Path(f"{output if output.name else output.resolve()}.rejected")
        names = [re.sub(r"[^\w-]+", "_", own.name).strip("_") + output_suffix(own.dataset) for own in sources]
        pairs = [(output / name, rejected / name) for name in names]
    if len({path.resolve() for pair in pairs for path in pair}) < 2 * len(pairs):
        raise InputError("Two outputs would be the same file. Give --rejected, or the splits, other names.")
    return pairs
