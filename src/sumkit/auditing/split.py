"""`sumkit.split`."""

import json
import logging
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.auditing.assignment import by_rank, by_ratios, linked_rows
from sumkit.auditing.destination import MANIFEST, check_splits, split_folder
from sumkit.auditing.options import SplitOptions
from sumkit.auditing.survey import added_measures, find_splits, survey
from sumkit.auditing.truncation import WINDOW_METRICS, measure_every_row
from sumkit.datasets.options import ColumnOptions, RowOptions
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_writer, output_suffix
from sumkit.errors import InputError
from sumkit.jit import Floats, Ints
from sumkit.jobs.runner import open_runner
from sumkit.measures.catalogue import METRICS, find_metric
from sumkit.measures.scores import signature
from sumkit.options import paths_in, takes
from sumkit.reports.tables import Cell, Rows, Table, number, to_terminal

_MOST_PARTS = 100
_TOLERANCE = 0.1  # A part may miss its size by this share without a warning.
_USUAL_NAMES = {2: ["train", "test"], 3: ["train", "validation", "test"]}


@dataclass(frozen=True, repr=False)
class Splitting:
    """What `split` wrote: each part's file by name, and the contents of manifest.json."""

    paths: dict[str, Path]
    manifest: dict[str, Any]

    def __repr__(self) -> str:
        by, total = self.manifest.get("by", ""), self.manifest["rows"]
        figures = ("min", "mean", "max") if by else ()
        share = by in METRICS and METRICS[by].share
        rows: Rows = []
        for name, part in self.manifest["parts"].items():
            size = [Cell(f"{part['rows']:,}"), Cell(number(part["rows"] / total, 1, share=True))]
            rows.append(
                [str(self.paths[name]), *size, *(Cell(number(part[key], 1, share=share)) for key in figures)]
            )
        header = ["File", "Rows", "%", *(key.capitalize() for key in figures)]
        return to_terminal(Table(f"{total:,} rows, split {f'by {by}' if by else 'at random'}", header, rows))


@takes(SplitOptions)
def split(options: SplitOptions) -> Splitting:
    """Write the rows of `data`, unchanged and in order, to several files of the folder `output`.

    Either `by` a measure of the audit, into `parts` (3) of equal size from its lowest values up; or at random
    in `ratios` such as (80, 10, 10), with repeated documents and each value of `group_by` on one side.
    """
    by, output, (added, metrics) = options.by, options.output, added_measures(options)
    wanted = [find_metric(by, metrics).column] if by is not None else []
    shares = _shares(options.ratios) if options.ratios is not None else None
    count = len(shares) if shares is not None else 3 if options.parts is None else options.parts
    part_names = _names(options.names, count, by)
    destination = split_folder(output)
    check_splits(destination, [MANIFEST], part_names, paths_in(options.data))
    dataset = open_dataset(options.data, **options.values(RowOptions))
    columns = options.values(ColumnOptions)
    sources = find_splits({dataset.name: dataset}, options.group_by, need_summary=by is not None, **columns)
    suffix = f".{options.format.lstrip('.')}" if options.format else output_suffix(dataset)
    paths = {name: Path(output, name + suffix) for name in part_names}
    destination.check([path.name for path in paths.values()], dataset.paths)

    with ExitStack() as stack:
        runner = stack.enter_context(open_runner(options.workers, options.ray, output))
        folder = stack.enter_context(destination.replace(dataset.paths))
        writers = [
            stack.enter_context(open_writer(folder / path.name, dataset.schema, source=dataset))
            for path in paths.values()
        ]
        found = survey(sources, wanted, runner, options.similarity, options.language, added)
        settings: dict[str, Any]
        if shares is not None:
            assigned = by_ratios(linked_rows(found), shares, options.seed)
            settings = {"ratios": shares.tolist(), "group_by": options.group_by, "seed": options.seed}
            settings["similarity"] = options.similarity
            _warn_if_uneven(np.bincount(assigned), shares)
        else:
            settings = {"by": by, "language": options.language}
            if by in WINDOW_METRICS:
                limit = measure_every_row(found, options)
                settings |= {"window": limit.tokens, "tokenizer": limit.counter.name}
            assigned = by_rank(found.values[wanted[0]], len(paths))

        start = 0
        for batch in dataset.batches():
            for part, writer in enumerate(writers):
                writer.write(batch.filter(assigned[start : start + batch.num_rows] == part))
            start += batch.num_rows
        described = {
            name: {"file": path.name, "rows": writer.rows}
            | (_range(found.values[by][assigned == i]) if by else {})
            for i, ((name, path), writer) in enumerate(zip(paths.items(), writers, strict=True))
        }
        manifest = {"source": dataset.name, "rows": len(found), **settings, "parts": described}
        manifest |= {"skipped": found.skipped, "signature": signature("split", {"words": "unicode"})}
        (folder / MANIFEST).write_text(json.dumps(manifest, ensure_ascii=False, indent=2) + "\n", "utf-8")
    return Splitting(paths, manifest)


def _shares(ratios: str | Sequence[float]) -> Floats:
    try:
        values = np.array(re.split(r"[,:/]", ratios) if isinstance(ratios, str) else ratios, float, ndmin=1)
    except ValueError:
        values = np.empty(0)
    if len(values) < 2 or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(f"The ratios are {ratios!r}. Give two or more numbers above 0, such as 80,10,10.")
    return values / values.sum()


def _names(names: str | Sequence[str] | None, count: int, by: str | None) -> list[str]:
    if not 2 <= count <= _MOST_PARTS:
        raise InputError(f"A split has from 2 to {_MOST_PARTS} parts, not {count}.")
    if names is None:
        numbered = [f"part-{part:0{len(str(count))}}" for part in range(1, count + 1)]
        return numbered if by else _USUAL_NAMES.get(count, numbered)
    given = [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]
    distinct = {name.lower() for name in given if re.fullmatch(r"\w[\w-]*", name)} - {Path(MANIFEST).stem}
    if not len(given) == len(distinct) == count:
        raise InputError(
            f"The names are {names!r}. Give {count} different ones, of letters, digits, - and _."
        )
    return given


def _warn_if_uneven(sizes: Ints, shares: Floats) -> None:
    if (abs(sizes - shares * sizes.sum()) > 1 + _TOLERANCE * shares * sizes.sum()).any():
        logging.getLogger("sumkit").warning(
            "The splits miss their ratios, because rows that share a group or a document stay together."
        )


def _range(values: Floats) -> dict[str, float | None]:
    present = values[~np.isnan(values)]
    return {key: float(getattr(present, key)()) if len(present) else None for key in ("min", "mean", "max")}
