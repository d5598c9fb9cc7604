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
from sumkit.auditing.measures import MEASURES, WINDOW, check_measure
from sumkit.auditing.survey import SIMILARITY, find_sources, survey
from sumkit.auditing.window import WINDOW_TOKENS, measure_window
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_writer, output_suffix
from sumkit.errors import InputError
from sumkit.jit import Floats, Ints
from sumkit.jobs.runner import open_runner
from sumkit.measures.scores import signature
from sumkit.options import PathLike
from sumkit.outputs import atomic_folder, check_outputs
from sumkit.reports.tables import Cell, Table, number, to_terminal

MANIFEST = "manifest.json"
_MOST_PARTS = 100
_USUAL_NAMES = {2: ["train", "test"], 3: ["train", "validation", "test"]}


@dataclass(frozen=True, repr=False)
class Splitting:
    """What `split` wrote: each part's file by name, and the contents of manifest.json."""

    paths: dict[str, Path]
    manifest: dict[str, Any]

    def __repr__(self) -> str:
        by, total = self.manifest.get("by"), self.manifest["rows"]
        figures = ("min", "mean", "max") if by else ()
        rows: list[list[str | Cell]] = [
            [
                *(
                    str(self.paths[name]),
                    Cell(f"{own['rows']:,}"),
                    Cell(number(own["rows"] / total, 1, share=True)),
                ),
                *(Cell(number(own[key], 1, share=MEASURES[str(by)].share)) for key in figures),
            ]
            for name, own in self.manifest["parts"].items()
        ]
        header = ["File", "Rows", "%", *(key.capitalize() for key in figures)]
        return to_terminal(Table(f"{total:,} rows, split {f'by {by}' if by else 'at random'}", header, rows))


def split(
    data: Any,
    output: PathLike,
    *,
    by: str | None = None,
    parts: int | None = None,
    ratios: str | Sequence[float] | None = None,
    group_by: str | None = None,
    names: str | Sequence[str] | None = None,
    format: str | None = None,
    seed: int = 0,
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
) -> Splitting:
    """Write the rows of `data`, unchanged and in order, to several files of the folder `output`.

    Either `by` a measure of the audit, into `parts` (3) of equal size from its lowest values up; or at random
    in `ratios` such as (80, 10, 10), with repeated documents and each value of `group_by` on one side.
    """
    if (by is None) == (ratios is None) or (by and group_by) or (ratios is not None and parts is not None):
        raise InputError(
            "Split either --by MEASURE [--parts N], or in --ratios 80,10,10 [--group-by COLUMN]."
        )
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    shares = _shares(ratios) if ratios is not None else None
    part_names = _names(names, len(shares) if shares is not None else 3 if parts is None else parts, by)
    dataset = open_dataset(data, limit=limit, skip_bad_rows=skip_bad_rows, config=config, split=split)
    columns = {"document_column": document_column, "summary_column": summary_column, "id_column": id_column}
    sources = find_sources({dataset.name: dataset}, group_by, need_summary=by is not None, **columns)
    suffix = f".{format.lstrip('.')}" if format else output_suffix(dataset)
    paths = {name: Path(output, name + suffix) for name in part_names}
    _check_folder(Path(output), list(paths.values()), dataset.paths)

    with ExitStack() as stack:
        runner = stack.enter_context(open_runner(workers, ray, output))
        folder = stack.enter_context(atomic_folder(output, inputs=dataset.paths))
        writers = [
            stack.enter_context(open_writer(folder / own.name, dataset.schema)) for own in paths.values()
        ]
        wanted = [check_measure(by)] if by is not None else []
        found = survey(sources, wanted, runner, similarity=similarity, language=language)
        settings: dict[str, Any]
        if shares is not None:
            assigned = by_ratios(linked_rows(found), shares, seed)
            settings = {
                "ratios": shares.tolist(),
                "group_by": group_by,
                "seed": seed,
                "similarity": similarity,
            }
            _warn_if_uneven(np.bincount(assigned), shares)
        else:
            settings = {"by": by, "language": language}
            if by in WINDOW:
                measure_window(found, window, tokenizer, workers)
                settings["window"] = window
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


def _check_folder(folder: Path, paths: list[Path], inputs: list[Path]) -> None:
    """Parts left from another split would overlap the new ones, and be read along with them."""
    check_outputs([*paths, folder / MANIFEST], inputs)
    if not (folder / MANIFEST).exists():
        return
    try:
        earlier = [
            folder / part["file"] for part in json.loads((folder / MANIFEST).read_bytes())["parts"].values()
        ]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{folder / MANIFEST} is not from sumkit split. Choose another folder.") from error
    if left := [path.name for path in earlier if path.exists() and path not in paths]:
        raise InputError(
            f"{folder} holds {', '.join(left)} from another split. Remove it, or choose another folder."
        )


def _warn_if_uneven(sizes: Ints, shares: Floats) -> None:
    if (abs(sizes - shares * sizes.sum()) > 1 + 0.1 * shares * sizes.sum()).any():
        logging.getLogger("sumkit").warning(
            "The splits miss their ratios, because rows that share a group or a document stay together."
        )


def _range(values: Floats) -> dict[str, float | None]:
    present = values[~np.isnan(values)]
    return {key: float(getattr(present, key)()) if len(present) else None for key in ("min", "mean", "max")}
