"""An evaluation's tables."""

import math
from collections.abc import Mapping
from typing import IO

import pyarrow as pa

from sumkit.evaluation.comparison import ALPHA, Difference, Estimate, Scoreboard, Slice, by_table
from sumkit.measures.measure import QUALITY, Metric
from sumkit.measures.significance import TEST_RESAMPLES
from sumkit.reports.tables import Cell, Table, spreadsheet_text

_SLICED_BY = {
    "document_words": Metric("", "the document's length in words", "", False, 0),
    "reference_words": Metric("", "the reference's length in words", "", False, 0),
    "reference_coverage": Metric("", "the reference's coverage", "", True, 1),
}


def all_tables(results: Scoreboard) -> list[Table]:
    return [*main_tables(results), *difference_tables(results), *slice_tables(results)]


def main_tables(results: Scoreboard) -> list[Table]:
    """Quality and, if it was measured, copying."""
    tables = []
    for title, metrics in by_table(results.metrics).items():
        columns = [_cells(results, results.estimates, metric, True) for metric in metrics]
        header = ["System", *(metric.heading for metric in metrics)]
        rows = list(zip(results.systems, *columns, strict=True))
        tables.append(Table(title, header, rows, _note(results, title == QUALITY)))
    return tables


def difference_tables(results: Scoreboard) -> list[Table]:
    def cell(found: Difference, measure: Metric) -> Cell:
        # The test cannot tell apart p-values below one in its number of swaps.
        sign = "≤" if found.p <= 1 / TEST_RESAMPLES or found.p_holm < 0.001 else "="
        p = "" if math.isnan(found.p) else f"p {sign} {math.ceil(round(found.p_holm * 1000, 6)) / 1000:.3f}"
        return Cell(measure.format(found.mean, signed=True), p, starred=found.significant)

    measures = by_table(results.metrics)[QUALITY]
    rows: list[list[str | Cell]] = [
        [name, *(cell(found[m.column], m) for m in measures)] for name, found in results.differences.items()
    ]
    note = f"Paired permutation tests, with Holm's correction for all {len(rows) * len(measures)} of them."
    header = ["System", *(measure.label for measure in measures)]
    return [Table(f"Difference from {results.baseline}", header, rows, note)] if rows else []


def slice_tables(results: Scoreboard) -> list[Table]:
    def table(fact: Metric, parts: list[Slice], measure: Metric) -> Table:
        header = ["System", *(f"{fact.format(part.low)} to {fact.format(part.high)}" for part in parts)]
        columns = [_cells(results, part.estimates, measure, False) for part in parts]
        note = f"Rows in each part: {'; '.join(f'{part.rows:,}' for part in parts)}."
        rows = list(zip(results.systems, *columns, strict=True))
        return Table(f"{measure.label} by {fact.label}", header, rows, note)

    return [
        table(_SLICED_BY[fact], parts, results.metrics[0])
        for fact, parts in results.slices.items()
        if len(parts) > 1
    ]


def tidy_table(results: Scoreboard) -> Table:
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


def write_rows_csv(rows: pa.Table, file: IO[bytes]) -> None:
    from pyarrow import csv

    for index in (0, 1):
        safe = pa.array(map(spreadsheet_text, rows.column(index).to_pylist()), pa.string())
        rows = rows.set_column(index, rows.column_names[index], safe)
    csv.write_csv(rows, file)


def _cells(
    results: Scoreboard, estimates: Mapping[str, Mapping[str, Estimate]], metric: Metric, starred: bool
) -> list[Cell]:
    rivals = [estimates[name][metric.column].mean for name in results.rivals]
    best = max(rivals) if metric.higher_is_better and len(rivals) > 1 else None

    def cell(name: str, mean: float, low: float, high: float) -> Cell:
        interval = "" if math.isnan(low) else f"{metric.format(low)}–{metric.format(high)}"
        is_tested = starred and name != results.baseline
        return Cell(
            metric.format(mean),
            interval,
            mean == best,
            is_tested and results.differences[name][metric.column].significant,
        )

    return [cell(name, *found[metric.column]) for name, found in estimates.items()]


def _note(results: Scoreboard, is_quality: bool) -> str:
    rows = int(
        (
            results.facts.get(
                "reference_words" if is_quality else "document_words", results.facts["reference_words"]
            )
            > 0
        ).sum()
    )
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
