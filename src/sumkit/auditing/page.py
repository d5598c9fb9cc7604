"""An audit as one HTML page. Its size is bounded, whatever the dataset's."""

from typing import Any

import numpy as np

from sumkit.auditing.examples import EXTREMES, AuditExample
from sumkit.auditing.faults import FAULTS, MISSING_FACTS
from sumkit.auditing.results import AuditFigures
from sumkit.auditing.tables import (
    clipped,
    faults_table,
    grouped_findings,
    measures_table,
    part_tables,
    window_note,
)
from sumkit.checking.screening import missing_in_batch
from sumkit.jit import Floats
from sumkit.measures.batch import Batch
from sumkit.measures.catalogue import METRICS
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.position import TENTHS
from sumkit.reports import charts
from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import CHART_SCRIPTS, data_name, render_page

_HEADLINES = ("document_words", "summary_words", "coverage", "density", "over_window", "lead_rouge1")
_HISTOGRAMS = (
    *("document_words", "summary_words", "compression", "coverage", "density", "long_fragments"),
    *("novel_1grams", "novel_2grams", "repeated_2grams", "continuity", "lead_rouge1", "oracle_rouge1"),
)
_MOST_SERIES = 6
_MOST_MARKS = 60
_DOCUMENT_CHARACTERS, _SUMMARY_CHARACTERS = 3000, 1500


def audit_page(results: AuditFigures) -> str:
    names = [data_name(source.dataset.name) for source in results.survey.sources]
    facts = [(f"{results.whole.rows:,}", "Rows")]
    for name in _HEADLINES:
        unit = "%" * (name in ("coverage", "over_window"))
        facts.append((METRICS[name].format(results.mean[name]) + unit, METRICS[name].label))
    examples: dict[str, list[dict[str, Any]]] = {}
    for example in results.examples:
        examples.setdefault(example.kind, []).append(_example(example, len(names) > 1))
    return render_page(
        "auditing/page.html",
        title="Dataset audit",
        scripts=(*CHART_SCRIPTS, "highlights.js"),
        sources=", ".join(clipped(name, 100) for name in names[:5]) + ", …" * (len(names) > 5),
        facts=facts,
        window_note=window_note(results),
        findings=grouped_findings(results),
        skipped=results.survey.skipped,
        faults=faults_table(results, ids=5, explained=True),
        maps=_maps(results),
        histograms=[_histogram(results, name) for name in _HISTOGRAMS],
        tables=[*part_tables(results), measures_table(results)],
        examples=examples,
        kinds=FAULTS | EXTREMES,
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


def _example(example: AuditExample, name_split: bool) -> dict[str, Any]:
    batch = Batch([example.document], [example.summary])
    fragments = Extractivity().score(batch, *batch.columns).fragments[0]
    longest = sorted((run for run in fragments if run.tokens > 1), key=lambda run: -run.tokens)[:_MOST_MARKS]
    in_summary = [Highlight(*run[:2], "copied", f"f{i}") for i, run in enumerate(longest)]
    in_document = [Highlight(*run[2:4], "copied", f"f{i}") for i, run in enumerate(longest)]
    if example.kind in MISSING_FACTS:
        found = missing_in_batch(batch, batch.columns[0], batch.columns[1:], None)
        missing = [item for *_, items in found for item in items]
        in_summary += [
            Highlight(*item[:2], "fault", note="The document lacks this") for item in missing[:_MOST_MARKS]
        ]
    return {
        "name": (f"{clipped(example.split)}: " if name_split else "") + clipped(example.id, 80),
        "document": highlight(example.document, in_document, limit=_DOCUMENT_CHARACTERS),
        "summary": highlight(example.summary, in_summary, limit=_SUMMARY_CHARACTERS),
        "other": example.other and _example(example.other, name_split),
    }
