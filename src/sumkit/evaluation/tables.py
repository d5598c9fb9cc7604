"""An evaluation's tables."""

import math
from collections.abc import Mapping, Sequence
from typing import IO

import pyarrow as pa

from sumkit.evaluation.comparison import ALPHA, Difference, Estimate, Slice
from sumkit.evaluation.measures import FAMILIES, QUALITY, Measure
from sumkit.evaluation.results import Results
from sumkit.measures.significance import TEST_RESAMPLES
from sumkit.reports.tables import Cell, Table, number, spreadsheet_text

_SLICED_BY = {
    "document_words": Measure("", "the document's length in words", "", False, 0),
    "reference_words": Measure("", "the reference's length in words", "", False, 0),
    "reference_coverage": Measure("", "the reference's coverage", "", True, 1),
}


def shown(value: float | None, measure: Measure, signed: bool = False) -> str:
    return number(value, measure.decimals, share=measure.share, signed=signed)


def measured(results: Results, measures: Sequence[Measure]) -> list[Measure]:
    return [measure for measure in measures if measure.column in results.systems[results.baseline].columns]


def all_tables(results: Results) -> list[Table]:
    return [*main_tables(results), *difference_tables(results), *slice_tables(results)]


def main_tables(results: Results) -> list[Table]:
    """Quality and, if it was measured, copying."""
    tables = []
    for title, family in FAMILIES.items():
        if measures := measured(results, family):
            columns = [
                _cells(results, {name: own[m.column] for name, own in results.estimates.items()}, m, True)
                for m in measures
            ]
            header = ["System", *(measure.label for measure in measures)]
            rows = list(zip(results.systems, *columns, strict=True))
            tables.append(Table(title, header, rows, _note(results, title == "Quality")))
    return tables


def difference_tables(results: Results) -> list[Table]:
    def cell(found: Difference, measure: Measure) -> Cell:
        # The test cannot tell apart p-values below one in its number of swaps.
        sign = "≤" if found.p <= 1 / TEST_RESAMPLES or found.p_holm < 0.001 else "="
        p = "" if math.isnan(found.p) else f"p {sign} {math.ceil(round(found.p_holm * 1000, 6)) / 1000:.3f}"
        return Cell(shown(found.mean, measure, signed=True), p, starred=found.significant)

    measures = measured(results, FAMILIES["Quality"])
    rows: list[list[str | Cell]] = [
        [name, *(cell(own[m.column], m) for m in measures)] for name, own in results.differences.items()
    ]
    note = f"Paired permutation tests, with Holm's correction for all {len(rows) * len(measures)} of them."
    header = ["System", *(measure.label for measure in measures)]
    return [Table(f"Difference from {results.baseline}", header, rows, note)] if rows else []


def slice_tables(results: Results) -> list[Table]:
    def table(fact: Measure, parts: list[Slice], measure: Measure) -> Table:
        header = ["System", *(f"{shown(part.low, fact)} to {shown(part.high, fact)}" for part in parts)]
        columns = [
            _cells(
                results, {name: own[measure.column] for name, own in part.estimates.items()}, measure, False
            )
            for part in parts
        ]
        note = f"Rows in each part: {'; '.join(f'{part.rows:,}' for part in parts)}."
        return Table(
            f"{measure.label} by {fact.label}",
            header,
            list(zip(results.systems, *columns, strict=True)),
            note,
        )

    return [
        table(_SLICED_BY[fact], parts, QUALITY[0]) for fact, parts in results.slices.items() if len(parts) > 1
    ]


def tidy_table(results: Results) -> Table:
    """A row for each system and measure, unrounded and with shares from 0 to 1, as in JSON."""
    rows: list[list[str | Cell]] = []
    for name, estimates in results.estimates.items():
        for measure, found in estimates.items():
            values = [*found, *results.differences.get(name, {}).get(measure, [math.nan] * 5)]
            cells = [Cell("" if math.isnan(value) else f"{value:.10g}") for value in values]
            rows.append([name, measure, *cells, results.baseline, results.signature])
    header = (
        "system measure mean low high difference difference_low difference_high p p_holm baseline signature"
    )
    return Table("", header.split(), rows)


def write_rows_csv(results: Results, file: IO[bytes]) -> None:
    from pyarrow import csv

    rows = results.rows
    for index in (0, 1):
        safe = pa.array(map(spreadsheet_text, rows.column(index).to_pylist()), pa.string())
        rows = rows.set_column(index, rows.column_names[index], safe)
    csv.write_csv(rows, file)


def _cells(
    results: Results, estimates: Mapping[str, Estimate], measure: Measure, starred: bool
) -> list[Cell]:
    rivals = [estimates[name].mean for name in results.rivals]
    best = max(rivals) if measure in QUALITY and len(rivals) > 1 else None
    return [
        Cell(
            shown(own.mean, measure),
            "" if math.isnan(own.low) else f"{shown(own.low, measure)}–{shown(own.high, measure)}",
            strong=own.mean == best,
            starred=starred
            and name != results.baseline
            and results.differences[name][measure.column].significant,
        )
        for name, own in estimates.items()
    ]


def _note(results: Results, is_quality: bool) -> str:
    rows = int((results.facts["reference_words" if is_quality else "document_words"] > 0).sum())
    parts = [f"Means of {rows:,} {'row' if rows == 1 else 'rows'} with 95% intervals; shares are ×100."]
    if results.differences:
        parts.append(
            f"A star marks a difference from {results.baseline} at p ≤ {ALPHA}, after Holm's correction."
        )
    if is_quality and len(results.rivals) > 1:
        parts.append(
            "The best is bold"
            + ("." if len(results.rivals) == len(results.systems) else ", the oracle aside.")
        )
    empty = [f"{name} {scores.empty:,}" for name, scores in results.systems.items() if scores.empty]
    if is_quality and empty:
        parts.append(f"Empty summaries, which score 0: {', '.join(empty)}.")
    return " ".join(parts)
