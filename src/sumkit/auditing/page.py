"""An audit as one HTML page. Its size is bounded, whatever the dataset's."""

from typing import Any

import numpy as np

from sumkit.auditing.examples import EXTREMES, LABELS, AuditExample
from sumkit.auditing.faults import FAULTS
from sumkit.auditing.marking import MOST_MARKS, marked_pair, marked_twins
from sumkit.auditing.results import AuditFigures
from sumkit.auditing.tables import clipped, grouped_findings, measures_table, part_tables, window_note
from sumkit.jit import Floats
from sumkit.measures.catalogue import METRICS
from sumkit.measures.position import TENTHS
from sumkit.reports import charts
from sumkit.reports.page import CHART_SCRIPTS, data_name, render_page

_HEADLINES = ("document_words", "summary_words", "coverage", "density", "over_window", "lead_rouge1")
_HISTOGRAMS = (
    *("document_words", "summary_words", "compression", "coverage", "density", "long_fragments"),
    *("novel_1grams", "novel_2grams", "repeated_2grams", "continuity", "lead_rouge1", "oracle_rouge1"),
)
_MOST_SERIES = 6
_EXAMPLE_BYTES = 3_500_000  # for all examples together


def audit_page(results: AuditFigures) -> str:
    names = [data_name(source.dataset.name) for source in results.survey.sources]
    facts = [(f"{results.whole.rows:,}", "Rows")]
    for name in _HEADLINES:
        unit = "%" * (name in ("coverage", "over_window"))
        facts.append((METRICS[name].format(results.mean[name]) + unit, METRICS[name].label))
    examples: dict[str, list[dict[str, Any]]] = {}
    room = _EXAMPLE_BYTES // max(sum(2 if example.other else 1 for example in results.examples), 1)
    for example in results.examples:
        examples.setdefault(example.kind, []).append(_example(example, results, room))
    return render_page(
        "auditing/page.html",
        title="Dataset audit",
        scripts=(*CHART_SCRIPTS, "highlights.js", "reveal.js"),
        sources=", ".join(clipped(name, 100) for name in names[:5]) + ", …" * (len(names) > 5),
        facts=facts,
        window_note=window_note(results),
        findings=grouped_findings(results),
        skipped=results.survey.skipped,
        whole=results.whole,
        has_splits=len(names) > 1,
        maps=_maps(results),
        histograms=[_histogram(results, name) for name in _HISTOGRAMS],
        tables=[*part_tables(results), measures_table(results)],
        examples=examples,
        meanings=FAULTS | EXTREMES,
        labels=LABELS,
        most_marks=MOST_MARKS,
        measures=results.metrics,
        signature=results.signature,
    )


def _series(results: AuditFigures, name: str) -> dict[str, Floats]:
    """A measure's values in the largest groups if there are groups, or else in the first splits."""
    survey = results.survey
    values = survey.values[name] * (100 if METRICS[name].share else 1)
    if results.group_by:
        largest = (-np.bincount(survey.groups)).argsort(kind="stable")[:_MOST_SERIES]
        return {clipped(survey.group_names[i]) or "(empty)": values[survey.groups == i] for i in largest}
    splits = enumerate(survey.sources[:_MOST_SERIES])
    return {clipped(source.name): values[survey.bounds[i] : survey.bounds[i + 1]] for i, source in splits}


def _histogram(results: AuditFigures, name: str) -> charts.Chart:
    return charts.histogram(METRICS[name].label + " %" * METRICS[name].share, _series(results, name))


def _maps(results: AuditFigures) -> list[charts.Chart]:
    values = results.survey.values
    parts = list((results.groups or results.splits).items())[:_MOST_SERIES]
    return [
        charts.density(
            "Coverage and density",
            values["coverage"] * 100,
            values["density"],
            x_label="Coverage %",
            y_label="Density",
            note="Further right, more words are copied; higher up, in longer runs.",
        ),
        charts.lines(
            "Where the summary's content lies",
            (np.arange(TENTHS) + 0.5) * 100 / TENTHS,
            {
                clipped(name): np.multiply(part.content_by_tenth, 100)
                for name, part in parts
                if part.content_by_tenth
            },
            x_label="Position in the document, %",
            y_label="% of shared word pairs",
            note="By tenths of the document. A flat line at 10% means that content comes from everywhere.",
        ),
    ]


def _example(example: AuditExample, results: AuditFigures, most_bytes: int) -> dict[str, Any]:
    rows = [example, example.other] if example.other else [example]
    names = [f"{clipped(row.split)}: " * (len(results.splits) > 1) + clipped(row.id, 80) for row in rows]
    if example.other:
        return {"names": names, **marked_twins(rows, results.language, most_bytes)}
    return {"names": names, "sides": [marked_pair(example, results.language, most_bytes)]}
