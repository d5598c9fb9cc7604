"""What an evaluation found, and the forms that it is printed and saved in."""

import json
import shutil
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sumkit.evaluation.comparison import Difference, Scoreboard, Slice
from sumkit.evaluation.examples import Example
from sumkit.evaluation.scoring import CopyMeasures
from sumkit.evaluation.tables import all_tables, tidy_table, write_rows_csv
from sumkit.evaluation.verdicts import Verdict, find_verdicts, in_words
from sumkit.measures.scores import Scores
from sumkit.measures.significance import Estimate
from sumkit.options import PathLike
from sumkit.output_folder import report_folder
from sumkit.reports import tables

FILES = ("results.json", "report.html", "tables.md", "tables.tex", "scores.csv", "rows.csv", "rows.parquet")


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Scoreboard):
    """What `evaluate` found. Print it for the tables."""

    name: str
    """The dataset's."""
    ids: list[str]
    examples: list[Example]
    skipped: list[str]
    copying: CopyMeasures | None
    inputs: list[Path]
    notes: list[str]
    """What a reader of the numbers must know."""

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """For each measure that ranks systems, the best against the runner-up."""
        return find_verdicts(self)

    @property
    def conclusions(self) -> list[str]:
        """The verdicts in words, and then the notes."""
        return [*in_words(self.verdicts, self.metrics), *self.notes]

    @cached_property
    def rows(self) -> pa.Table:
        """One row for each system and example, with every measure."""
        ids, facts = pa.array(self.ids, pa.string()), Scores(self.facts, "").rows
        return pa.concat_tables(
            pa.table(
                [ids, pa.repeat(name, len(ids)), *scores.rows.columns, *facts.columns],
                ["id", "system", *scores.columns, *self.facts],
            )
            for name, scores in self.systems.items()
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything but the rows and the examples, ready for JSON."""
        systems = {
            name: {
                **_described(self.estimates[name]),
                "mean": scores.mean,
                "empty": scores.empty,
                "against_baseline": _differences(self.differences.get(name, {})),
            }
            for name, scores in self.systems.items()
        }
        return {
            "rows": len(self.ids),
            "baseline": self.baseline,
            "signature": self.signature,
            "systems": systems,
            "verdicts": {measure: _plain(verdict._asdict()) for measure, verdict in self.verdicts.items()},
            "conclusions": self.conclusions,
            "agreement": {
                rating: {measure: _correlations(found._asdict()) for measure, found in measures.items()}
                for rating, measures in self.agreement.items()
            },
            "data": {"mean": Scores(self.facts, "").mean, "skipped": self.skipped},
            "slices": {fact: list(map(_slice, parts)) for fact, parts in self.slices.items()},
        }

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, *, width: int | None = None, color: bool = False) -> str:
        parts = [tables.to_terminal(table, width=width, color=color) for table in all_tables(self)]
        room = width or shutil.get_terminal_size().columns
        parts += [
            textwrap.fill(tables.one_line(text), room, break_on_hyphens=False) + "\n"
            for text in self.conclusions
        ]
        return "\n".join([*parts, f"Signature: {self.signature}\n"])

    def to_markdown(self) -> str:
        words = [tables.markdown_text(text) + "\n" for text in self.conclusions]
        return "\n".join(
            [*map(tables.to_markdown, all_tables(self)), *words, f"Signature: `{self.signature}`\n"]
        )

    def to_latex(self) -> str:
        comments = [
            r"Needs \usepackage{booktabs,graphicx}.",
            f"Signature: {self.signature}",
            *self.conclusions,
        ]
        top = "".join(f"% {tables.one_line(text)}\n" for text in comments)
        return "\n".join([top, *map(tables.to_latex, all_tables(self))])

    def to_csv(self) -> str:
        """A row for each system and measure."""
        return tables.to_csv(tidy_table(self))

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2, allow_nan=False) + "\n"

    def to_html(self) -> str:
        from sumkit.evaluation.page import evaluation_page

        return evaluation_page(self, self.name, self.conclusions, self.examples, self.skipped, self.copying)

    def save(self, folder: PathLike) -> None:
        """Write report.html, results.json, tables.md, tables.tex, scores.csv, rows.csv and rows.parquet."""
        import pyarrow.parquet as pq

        forms = {
            "report.html": self.to_html,
            "results.json": self.to_json,
            "tables.md": self.to_markdown,
            "tables.tex": self.to_latex,
            "scores.csv": self.to_csv,
        }
        with report_folder(folder, "evaluate", FILES).replace(self.inputs) as temporary:
            for name, form in forms.items():
                (temporary / name).write_bytes(form().encode())
            with (temporary / "rows.parquet").open("wb") as file:
                pq.write_table(self.rows.replace_schema_metadata({"signature": self.signature}), file)
            with (temporary / "rows.csv").open("wb") as file:
                write_rows_csv(self.rows, file)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else value


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _number(value) if isinstance(value, float) else value for name, value in fields.items()}


def _correlations(levels: dict[str, Estimate]) -> dict[str, Any]:
    return {
        level: {"correlation": _number(found.mean), "interval": [_number(found.low), _number(found.high)]}
        for level, found in levels.items()
    }


def _described(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {
        "mean": {measure: _number(found.mean) for measure, found in estimates.items()},
        "interval": {
            measure: [_number(found.low), _number(found.high)] for measure, found in estimates.items()
        },
    }


def _differences(differences: dict[str, Difference]) -> dict[str, Any]:
    return {
        measure: {
            "difference": _number(found.mean),
            "interval": [_number(found.low), _number(found.high)],
            "p": _number(found.p),
            "p_holm": _number(found.p_holm),
            "significant": found.significant,
        }
        for measure, found in differences.items()
    }


def _slice(part: Slice) -> dict[str, Any]:
    systems = {name: _described(estimates) for name, estimates in part.estimates.items()}
    return {"low": part.low, "high": part.high, "rows": part.rows, "systems": systems}
