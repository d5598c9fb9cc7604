"""What a study found, and the forms that it is printed and saved in."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from sumkit.checking.measures import Support
from sumkit.datasets.writers import open_writer
from sumkit.evaluation.comparison import Difference, Systems, compare, estimate, printed
from sumkit.measures.catalogue import PRINTED
from sumkit.measures.measure import Metric
from sumkit.measures.significance import Estimate
from sumkit.output_folder import OutputFolder
from sumkit.outputs import write_text
from sumkit.reports import tables
from sumkit.reports.charts import Chart, intervals
from sumkit.reports.page import CHART_SCRIPTS, render_page
from sumkit.reports.tables import Cell, Rows, Table
from sumkit.stored import read_manifest

FILES = ("results.json", "report.html", "tables.md", "tables.tex", "summaries.parquet")
_COMPARED = (*PRINTED, *Support.metrics)


@dataclass(frozen=True)
class Comparison:
    """Systems on the same rows, each tested against the first."""

    systems: Systems

    @property
    def baseline(self) -> str:
        return next(iter(self.systems))

    @property
    def rows(self) -> int:
        return len(self.systems[self.baseline]["words"])

    @cached_property
    def estimates(self) -> dict[str, dict[str, Estimate]]:
        return estimate(printed(self.systems, _COMPARED), 0, expanded=False)

    @cached_property
    def differences(self) -> dict[str, dict[str, Difference]]:
        return compare(self.systems, self.baseline, 0, _COMPARED, expanded=False)

    def table(self, title: str, measures: Sequence[Metric], more: Mapping[str, Mapping[str, Cell]]) -> Table:
        """`more` gives further columns, each with a cell for some of the systems."""
        measures = [measure for measure in measures if measure.column in self.systems[self.baseline]]
        rows: Rows = [
            [
                name,
                *(self._cell(name, measure) for measure in measures),
                *(cells.get(name, Cell("")) for cells in more.values()),
            ]
            for name in self.systems
        ]
        note = (
            f"{self.rows:,} documents, with 95% intervals over them. * differs from {self.baseline} "
            "(paired permutation test, p ≤ 0.05 after Holm's correction)."
        )
        return Table(title, ["System", *(measure.heading for measure in measures), *more], rows, note)

    def chart(self, title: str, measure: Metric) -> Chart:
        scale = 100 if measure.share else 1
        rows = {
            name: [scale * value for value in found[measure.column]] for name, found in self.estimates.items()
        }
        return intervals(f"{title}: {measure.label}", rows, note=measure.meaning)

    def to_dict(self) -> dict[str, Any]:
        def plain(found: Mapping[str, Estimate | Difference]) -> dict[str, Any]:
            return {
                measure: {
                    key: None if math.isnan(value) else value for key, value in figures._asdict().items()
                }
                for measure, figures in found.items()
            }

        systems = {
            name: {"estimates": plain(found), "against_baseline": plain(self.differences.get(name, {}))}
            for name, found in self.estimates.items()
        }
        return {"rows": self.rows, "baseline": self.baseline, "systems": systems}

    def _cell(self, name: str, measure: Metric) -> Cell:
        mean, low, high = self.estimates[name][measure.column]
        difference = self.differences.get(name, {}).get(measure.column)
        detail = "" if math.isnan(low) else f"±{measure.format((high - low) / 2)}"
        return Cell(measure.format(mean), detail, starred=difference is not None and difference.significant)


@dataclass(repr=False)
class Study:
    """`comparisons` holds every measure by table and system, and `facts` what is particular to the study."""

    title: str
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    signatures: dict[str, str] = field(default_factory=dict)
    summaries: dict[str, list[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, *, color: bool = False) -> str:
        return "\n".join(
            [*(tables.to_terminal(table, color=color) for table in self.tables), *self.findings, ""]
        )

    def to_dict(self) -> dict[str, Any]:
        comparisons = {name: found.to_dict() for name, found in self.comparisons.items()}
        return {
            "comparisons": comparisons,
            **self.facts,
            "findings": self.findings,
            "signatures": self.signatures,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2, allow_nan=False) + "\n"

    def save(self, folder: Path) -> None:
        findings = (
            [Table("", ["Findings"], [[finding] for finding in self.findings])] if self.findings else []
        )
        texts = {
            "results.json": self.to_json(),
            "report.html": render_page(
                "studies/page.html", title=self.title, scripts=CHART_SCRIPTS, study=self
            ),
            "tables.md": "\n".join(map(tables.to_markdown, self.tables + findings)),
            "tables.tex": "\n".join(map(tables.to_latex, self.tables)),
        }
        schema = pa.schema([("system", pa.string()), ("row", pa.int64()), ("prediction", pa.string())])
        with study_folder(folder).replace() as temporary:
            for name, text in texts.items():
                write_text(temporary / name, text)
            with open_writer(temporary / "summaries.parquet", schema) as writer:
                for name, rows in self.summaries.items():
                    writer.write(pa.table([[name] * len(rows), range(len(rows)), rows], schema=schema))


def study_folder(path: Path) -> OutputFolder:
    """The report's files. The models, data and cells beside them are kept from run to run."""

    def recognise(folder: Path) -> tuple[str, ...]:
        is_study = (read_manifest(folder)[0] or "").endswith(" study")
        return FILES if is_study and (folder / "summaries.parquet").exists() else ()

    return OutputFolder(path, "study", recognise)
