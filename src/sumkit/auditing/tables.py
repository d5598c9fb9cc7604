"""An audit as tables, and as the summary that the command prints."""

import shutil
import textwrap
from collections.abc import Mapping

import numpy as np

from sumkit.auditing.results import AuditFigures, Finding, Part
from sumkit.auditing.truncation import WINDOW_METRICS
from sumkit.measures.catalogue import METRICS
from sumkit.reports.tables import Cell, Table, to_terminal

MOST_PARTS = 60
_BRIEF = (
    *("document_words", "summary_words", "coverage", "density", "position"),
    *(*WINDOW_METRICS, "lead_rouge1", "oracle_rouge1"),
)


def clipped(text: str, length: int = 40) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text[: length + 1])
    return printable if len(text) <= length else printable[: length - 1] + "…"


def window_note(results: AuditFigures) -> str:
    whole = results.whole
    sampled = f", held against a seeded sample of {whole.window_sample:,} rows" * (
        whole.window_sample < whole.rows
    )
    return f"The window is {results.window}{sampled}."


def measures_table(results: AuditFigures) -> Table:
    whole, levels = results.whole, ("5", "50", "95")
    rows: list[list[str | Cell]] = []
    for name, measure in results.metrics.items():
        spread = {} if name == "over_window" else whole.percentiles[name] or {}
        values = [whole.mean[name], *map(spread.get, levels)]
        rows.append(
            [measure.label + " %" * measure.share, *(Cell(measure.format(value)) for value in values)]
        )
    return Table(
        f"Measures of {whole.rows:,} rows", ["", "Mean", "5%", "Median", "95%"], rows, window_note(results)
    )


def part_tables(results: AuditFigures) -> list[Table]:
    """A row for each split, if there are several, and for each group."""
    tables = [_parts_table("split", results.splits)] if len(results.splits) > 1 else []
    return tables + ([_parts_table(clipped(results.group_by), results.groups)] if results.group_by else [])


def _parts_table(kind: str, parts: Mapping[str, Part]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            *(clipped(name, 30), Cell(f"{part.rows:,}"), Cell(f"{part.faulty_rows:,}")),
            *(Cell(METRICS[key].format(part.mean[key])) for key in _BRIEF),
        ]
        for name, part in list(parts.items())[:MOST_PARTS]
    ]
    note = f"The first {MOST_PARTS} of {len(parts):,}. " * (len(parts) > MOST_PARTS)
    if sizes := [part.window_sample for part in parts.values() if part.window_sample < part.rows]:
        note += f"The window's measures are from up to {max(sizes):,} rows of each. "
    header = [kind, "Rows", "With a fault", *(METRICS[name].label for name in _BRIEF)]
    return Table(f"Means by {kind}", header, rows, note + "The JSON has every measure.")


def _faults_table(results: AuditFigures, ids: int = 3) -> Table:
    survey = results.survey
    rows: list[list[str | Cell]] = []
    for name, count in results.whole.faults.items():
        first = np.flatnonzero(results.flags[name])[:ids]
        labels = [clipped(row) for row in survey.ids_of(first)]
        if len(results.splits) > 1:
            splits = (clipped(survey.sources[split].name, 20) for split in survey.splits[first])
            labels = [f"{split}: {label}" for split, label in zip(splits, labels, strict=True)]
        if count:
            rows.append([name, Cell(f"{count:,}"), ", ".join(labels) + ", …" * (count > ids)])
    return Table("Faults", ["", "Rows", "Ids"], rows)


def grouped_findings(results: AuditFigures) -> list[tuple[str, Finding]]:
    """Each finding with its heading. One that holds for several splits or groups is given once."""
    by_title: dict[str, list[Finding]] = {}
    for finding in results.findings:
        by_title.setdefault(finding.title, []).append(finding)
    headed = []
    for title, (first, *others) in by_title.items():
        also = ", ".join(clipped(str(other.scope)) for other in others[:5]) + ", …" * (len(others) > 5)
        scope = f"In {clipped(first.scope)}{f' (and {also})' if also else ''}: " if first.scope else ""
        headed.append((scope + (title[0].lower() + title[1:] if scope else title), first))
    return headed


def audit_text(results: AuditFigures, *, color: bool = False) -> str:
    faults = _faults_table(results)
    blocks = [to_terminal(table, color=color) for table in (measures_table(results), *part_tables(results))]
    blocks.append(to_terminal(faults, color=color) if faults.rows else "No faults found.\n")
    width = min(shutil.get_terminal_size().columns, 110)
    for index, (heading, finding) in enumerate(grouped_findings(results), 1):
        title = textwrap.fill(f"{index}. {heading}", width, subsequent_indent="   ")
        lines = [f"\x1b[1m{title}\x1b[0m" if color else title]
        for text in (finding.evidence, finding.basis):
            lines.append(textwrap.fill(text, width, initial_indent="   ", subsequent_indent="   "))
        lines += [f"   $ {clipped(finding.command, 2000)}"] if finding.command else []
        blocks.append("\n".join(lines) + "\n")
    if skipped := results.survey.skipped:
        blocks.append(f"Rows that could not be read, and were left out: {len(skipped):,}.\n")
    return "\n".join([*blocks, results.signature + "\n"])
