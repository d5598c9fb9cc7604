"""An evaluation's tables."""

import math
from collections.abc import Mapping
from typing import IO

import numpy as np
import pyarrow as pa

from sumkit.evaluation.choices import CHOSEN
from sumkit.evaluation.comparison import ALPHA, Difference, Scoreboard, Slice, by_table, p_text
from sumkit.measures.correlation import CORRELATIONS
from sumkit.measures.measure import CUSTOM, Metric
from sumkit.measures.significance import Estimate
from sumkit.outputs import spreadsheet_text
from sumkit.reports.tables import Cell, Rows, Table, number

_SLICED_BY = {
    "document_words": Metric("", "the document's length in words", "", False, 0),
    "reference_words": Metric("", "the reference's length in words", "", False, 0),
    "reference_coverage": Metric("", "the reference's coverage", "", True, 1),
}


def all_tables(results: Scoreboard) -> list[Table]:
    """Chosen columns make one table, for a paper. Agreement is there if it was asked for."""
    details = (
        [] if results.metrics[0].table == CHOSEN else [*difference_tables(results), *slice_tables(results)]
    )
    return [*main_tables(results), *details, *agreement_tables(results)]


def main_tables(results: Scoreboard) -> list[Table]:
    tables: list[Table] = []
    for title, metrics in by_table(results.metrics).items():
        columns = [_cells(results, results.estimates, metric, True) for metric in metrics]
        header = ["System", *(metric.heading for metric in metrics)]
        rows = list(zip(results.systems, *columns, strict=True))
        tables.append(Table(title, header, rows, _note(results, metrics, is_first=not tables)))
    return tables


def difference_tables(results: Scoreboard) -> list[Table]:
    """For the first table, and for the user's measures."""

    def cell(found: Difference, metric: Metric) -> Cell:
        return Cell(
            metric.format(found.mean, signed=True), p_text(found.p, found.p_holm), starred=found.significant
        )

    tables: list[Table] = []
    for title, metrics in by_table(results.metrics).items():
        if results.differences and (title == CUSTOM or not tables):
            rows: Rows = [
                [name, *(cell(found[m.column], m) for m in metrics)]
                for name, found in results.differences.items()
            ]
            tests = sum(isinstance(one, Cell) and bool(one.detail) for row in rows for one in row)
            note = f"Paired permutation tests, with Holm's correction for all {tests} of them."
            heading = f"Difference from {results.baseline}" + " in your measures" * (title == CUSTOM)
            tables.append(Table(heading, ["System", *(metric.heading for metric in metrics)], rows, note))
    return tables


def slice_tables(results: Scoreboard) -> list[Table]:
    """For the first measure and the user's own, of which there may be several."""

    def table(fact: Metric, parts: list[Slice], metric: Metric) -> Table:
        header = ["System", *(f"{fact.format(part.low)} to {fact.format(part.high)}" for part in parts)]
        columns = [_cells(results, part.estimates, metric, False) for part in parts]
        note = f"Rows in each part: {'; '.join(f'{part.rows:,}' for part in parts)}."
        rows = list(zip(results.systems, *columns, strict=True))
        return Table(f"{metric.label} by {fact.label}", header, rows, note)

    metrics = dict.fromkeys([results.metrics[0], *by_table(results.metrics).get(CUSTOM, [])])
    return [
        table(_SLICED_BY[fact], parts, metric)
        for metric in metrics
        for fact, parts in results.slices.items()
        if len(parts) > 1
    ]


def agreement_tables(results: Scoreboard) -> list[Table]:
    def cell(found: Estimate) -> Cell:
        interval = "" if math.isnan(found.low) else f"{number(found.low)} to {number(found.high)}"
        return Cell(number(found.mean), interval)

    labels = {metric.column: metric.label for metric in results.metrics}
    note = (
        f"{CORRELATIONS[results.correlation]}, with 95% intervals. By summary: among the summaries of each "
        "document, averaged. Pooled: over all summaries. By system: among the systems' means."
    )
    header = ["Measure", "By summary", "Pooled", "By system"]
    return [
        Table(
            f"Agreement with {rating}", header, [[labels[key], *map(cell, found[key])] for key in found], note
        )
        for rating, found in results.agreement.items()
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
    rivals = [mean for mean in rivals if not math.isnan(mean)]
    best = metric.format(max(rivals)) if metric.higher_is_better and len(rivals) > 1 else None

    def cell(name: str, mean: float, low: float, high: float) -> Cell:
        interval = "" if math.isnan(low) else f"{metric.format(low)}–{metric.format(high)}"
        is_tested = starred and name != results.baseline
        return Cell(
            metric.format(mean),
            interval,
            metric.format(mean) == best and name in results.rivals,
            is_tested and results.differences[name][metric.column].significant,
        )

    return [cell(name, *found[metric.column]) for name, found in estimates.items()]


def _note(results: Scoreboard, metrics: list[Metric], is_first: bool) -> str:
    columns = results.systems[results.baseline].columns
    # Words are counted in every row, so they say nothing of the rows that the other measures lack.
    counts = [
        int((~np.isnan(columns[metric.column])).sum()) for metric in metrics if metric.column != "words"
    ]
    rows = max(counts, default=len(columns["words"]))
    parts = [
        f"Means of {rows:,} {'row' if rows == 1 else 'rows'} with 95% intervals"
        + ("; shares are ×100." if any(metric.share for metric in metrics) else ".")
    ]
    if results.differences:
        parts.append(
            f"A star marks a difference from {results.baseline} at p ≤ {ALPHA}, after Holm's correction."
        )
    if any(metric.higher_is_better for metric in metrics) and len(results.rivals) > 1:
        parts.append(
            "The best is bold"
            + ("." if len(results.rivals) == len(results.systems) else ", the oracle aside.")
        )
    empty = [f"{name} {scores.empty:,}" for name, scores in results.systems.items() if scores.empty]
    if is_first and empty:
        parts.append(f"Empty summaries, which score 0: {', '.join(empty)}.")
    return " ".join(parts)
