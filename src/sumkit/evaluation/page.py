"""An evaluation's page: its tables, plots, and examples with what each system copied highlighted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from sumkit.evaluation.choices import CHOSEN
from sumkit.evaluation.comparison import Scoreboard
from sumkit.evaluation.examples import Example
from sumkit.evaluation.scoring import CopyMeasures
from sumkit.evaluation.tables import agreement_tables, difference_tables, main_tables, slice_tables
from sumkit.measures.batch import Batch, Column
from sumkit.measures.measure import CUSTOM, Metric
from sumkit.measures.scores import Scores
from sumkit.reports import charts
from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import CHART_SCRIPTS, data_name, render_page

# Examples are added, in order, until they take this many bytes.
_EXAMPLE_BYTES = 3_000_000
# A document is on the page once for each system.
_LEAST_CHARACTERS, _DOCUMENT_CHARACTERS, _ALL_COPIES_CHARACTERS = 3_000, 16_000, 60_000
_SUMMARY_CHARACTERS = 4_000
_MOST_REFERENCES = 12
# Nearly every word is somewhere in its document, so marking single ones would mark everything.
_SHORTEST_FRAGMENT = 2
_PLOTTED = (
    "rouge1",
    "rouge2",
    "rougeLsum",
    "bertscore",
    "words",
    "coverage",
    "density",
    "novel_2grams",
    "continuity",
)
_BESIDE_SUMMARIES = ("rouge1", "rouge2", "bertscore", "coverage", "density")


class _Output(NamedTuple):
    """One system's summary of one example, and the document as it copies from it."""

    system: str
    scores: str
    summary: Markup
    document: Markup | None


def evaluation_page(
    results: Scoreboard,
    name: str,
    conclusions: list[str],
    examples: list[Example],
    skipped: list[str],
    copying: CopyMeasures | None,
) -> str:
    return render_page(
        "evaluation/page.html",
        title=f"Evaluation on {data_name(name)}",
        scripts=[*CHART_SCRIPTS, "highlights.js", "examples.js"],
        results=results,
        lede=_lede(results),
        conclusions=conclusions,
        agreement=agreement_tables(results),
        skipped=skipped,
        copying=copying,
        tables=main_tables(results),
        measures=results.metrics,
        differences=difference_tables(results),
        difference_charts=_difference_charts(results),
        charts=_mean_charts(results),
        slices=slice_tables(results),
        examples=_examples(results, examples, copying),
    )


def _lede(results: Scoreboard) -> str:
    facts, systems, rows = (
        Scores(results.facts, "").mean,
        len(results.systems),
        len(results.systems[results.baseline]),
    )
    lede = f"{systems} system{'s' * (systems > 1)} on {rows:,} row{'s' * (rows > 1)}. "
    if "reference_words" not in facts:
        return lede + "The data has no references."
    lede += f"On average a reference has {facts['reference_words']:,.0f} words"
    if (coverage := facts.get("reference_coverage")) is not None:
        lede += f", with a coverage of {coverage:.0%} in a document of {facts['document_words']:,.0f} words"
    return lede + "."


def _scaled(rows: Mapping[str, Sequence[float]], measure: Metric) -> dict[str, list[float]]:
    return {name: [value * (100 if measure.share else 1) for value in row[:3]] for name, row in rows.items()}


def _mean_charts(results: Scoreboard) -> list[charts.Chart]:
    return [
        charts.intervals(
            m.label, _scaled({name: found[m.column] for name, found in results.estimates.items()}, m)
        )
        for m in results.metrics
        if m.column in _PLOTTED or m.table in (CUSTOM, CHOSEN)
    ]


def _difference_charts(results: Scoreboard) -> list[charts.Chart]:
    def chart(measure: Metric) -> charts.Chart:
        rows = {
            name: results.differences[name][measure.column] if name != results.baseline else (0, 0, 0)
            for name in results.rivals
        }
        return charts.intervals(measure.label, _scaled(rows, measure), reference=0)

    return [
        chart(metric) for metric in results.metrics if metric.higher_is_better and len(results.rivals) > 1
    ]


def _examples(
    results: Scoreboard, picked: list[Example], copying: CopyMeasures | None
) -> list[tuple[Example, list[Markup], list[_Output]]]:
    """Each example with its references and outputs. Many systems or long texts leave room for fewer."""
    examples: list[tuple[Example, list[Markup], list[_Output]]] = []
    size = 0
    limit = min(max(_ALL_COPIES_CHARACTERS // len(results.systems), _LEAST_CHARACTERS), _DOCUMENT_CHARACTERS)
    for example in picked:
        references = [
            highlight(text, limit=_SUMMARY_CHARACTERS) for text in example.references[:_MOST_REFERENCES]
        ]
        outputs = _outputs(results, example, limit, copying)
        size += sum(len(text.encode()) for text in references)
        size += sum(len((output.summary + (output.document or "")).encode()) for output in outputs)
        if examples and size > _EXAMPLE_BYTES:
            break
        examples.append((example, references, outputs))
    return examples


def _outputs(
    results: Scoreboard, example: Example, limit: int, copying: CopyMeasures | None
) -> list[_Output]:
    batch = Batch([example.document or ""], *([summary] for summary in example.summaries.values()))
    outputs = []
    for (name, summary), column in zip(example.summaries.items(), batch.columns[1:], strict=True):
        marks = _marks(copying, batch, column) if copying else []
        values = results.systems[name].columns
        measures = [
            metric
            for metric in results.metrics
            if metric.column in _BESIDE_SUMMARIES or metric.table in (CUSTOM, CHOSEN)
        ]
        scores = " · ".join(f"{m.label}\u00a0{m.format(values[m.column][example.row])}" for m in measures)
        document = None
        if example.document is not None:
            document = highlight(example.document, [source for _, source in marks], limit=limit)
        marked = highlight(summary, [copy for copy, _ in marks], limit=_SUMMARY_CHARACTERS)
        outputs.append(_Output(name, scores, marked, document))
    return outputs


def _marks(copying: CopyMeasures, batch: Batch, summary: Column) -> list[tuple[Highlight, Highlight]]:
    """Each fragment and continuous span, in the summary and in the document."""
    fragments = copying.extractivity.score(batch, batch.columns[0], summary).fragments[0]
    spans = copying.continuity.score(batch, batch.columns[0], summary).spans[0]
    long_enough = [fragment for fragment in fragments if fragment.tokens >= _SHORTEST_FRAGMENT]
    found = [(run[:4], "copied", f"{summary[0]}.{index}") for index, run in enumerate(long_enough)]
    found += [(run[:4], "span", "") for run in spans]
    return [
        (Highlight(start, end, kind, link), Highlight(source_start, source_end, kind, link))
        for (start, end, source_start, source_end), kind, link in found
        if start < _SUMMARY_CHARACTERS
    ]
