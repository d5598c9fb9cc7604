"""An evaluation's page: its tables, plots, and examples with what each system copied highlighted."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from markupsafe import Markup

from sumkit.analysis.evaluate.examples import Example
from sumkit.analysis.evaluate.measures import MEASURES, QUALITY, Measure, named
from sumkit.analysis.evaluate.results import Results
from sumkit.metrics.batch import Batch
from sumkit.metrics.scores import Scores
from sumkit.reports import charts
from sumkit.reports.evaluation_tables import difference_tables, main_tables, measured, shown, slice_tables
from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import CHART_SCRIPTS, render_page

# Examples are added, in order, until they take this many bytes.
_EXAMPLE_BYTES = 3_000_000
_DOCUMENT_CHARACTERS = 16_000
_SUMMARY_CHARACTERS = 4_000
_MOST_REFERENCES = 12
# Nearly every word is somewhere in its document, so marking single ones would mark everything.
_SHORTEST_FRAGMENT = 2
_PLOTTED = named("rouge1 rouge2 rougeLsum bertscore words coverage density novel_2grams continuity")
_BESIDE_SUMMARIES = named("rouge1 rouge2 bertscore coverage density")


class _Output(NamedTuple):
    """One system's summary of one example, and the document as it copies from it."""

    system: str
    scores: str
    summary: Markup
    document: Markup | None


def evaluation_page(results: Results) -> str:
    examples = _examples(results)
    tables = main_tables(results)
    return render_page(
        "evaluation.html",
        title=f"Evaluation on {PurePath(results.name).name}",
        scripts=[*CHART_SCRIPTS, "highlights.js", "examples.js"],
        results=results,
        lede=_lede(results),
        tables=tables,
        measures=measured(results, MEASURES),
        differences=difference_tables(results),
        difference_charts=_difference_charts(results),
        charts=_mean_charts(results),
        slices=slice_tables(results),
        examples=examples,
    )


def _lede(results: Results) -> str:
    facts = Scores(results.facts, "").mean
    parts = [f"Rows: {len(results.ids):,}.", f"Systems: {len(results.systems)}."]
    parts.append(f"The average reference has {facts['reference_words']:,.0f} words")
    if coverage := facts.get("reference_coverage"):
        parts[-1] += (
            f" and a coverage of {coverage:.0%}; the average document has {facts['document_words']:,.0f}"
        )
    return " ".join(parts) + "."


def _scaled(rows: Mapping[str, Sequence[float]], measure: Measure) -> dict[str, list[float]]:
    return {name: [value * (100 if measure.share else 1) for value in own[:3]] for name, own in rows.items()}


def _mean_charts(results: Results) -> list[charts.Chart]:
    return [
        charts.intervals(
            m.label, _scaled({name: own[m.column] for name, own in results.estimates.items()}, m)
        )
        for m in measured(results, _PLOTTED)
    ]


def _difference_charts(results: Results) -> list[charts.Chart]:
    def chart(measure: Measure) -> charts.Chart:
        rows = {
            name: results.differences[name][measure.column] if name != results.baseline else (0, 0, 0)
            for name in results.systems
        }
        return charts.intervals(measure.label, _scaled(rows, measure), reference=0)

    return [chart(measure) for measure in measured(results, QUALITY)] if results.differences else []


def _examples(results: Results) -> list[tuple[Example, list[Markup], list[_Output]]]:
    """Each example with its references and outputs. Many systems or long texts leave room for fewer."""
    examples, size = [], 0
    limit = max(3_000, min(_DOCUMENT_CHARACTERS, 60_000 // len(results.systems)))
    for example in results.examples:
        references = [
            highlight(text, limit=_SUMMARY_CHARACTERS) for text in example.references[:_MOST_REFERENCES]
        ]
        outputs = _outputs(results, example, limit)
        size += sum(len(text.encode()) for text in references)
        size += sum(len((output.summary + (output.document or "")).encode()) for output in outputs)
        if examples and size > _EXAMPLE_BYTES:
            break
        examples.append((example, references, outputs))
    return examples


def _outputs(results: Results, example: Example, limit: int) -> list[_Output]:
    scoring, outputs = results.scoring, []
    batch = Batch([example.document or ""], *([summary] for summary in example.summaries.values()))
    document, *columns = batch.columns
    for (name, summary), column in zip(example.summaries.items(), columns, strict=True):
        in_summary, in_document = [], []
        if scoring.copying:
            fragments = scoring.extractivity.score(batch, document, column).fragments[0]
            marks = [
                ("copied", f"{len(outputs)}.{i}", own)
                for i, own in enumerate(fragments)
                if own.tokens >= _SHORTEST_FRAGMENT
            ]
            spans = [("span", "", own) for own in scoring.continuity.score(batch, document, column).spans[0]]
            for kind, link, own in (*marks, *spans):
                if own.summary_start < _SUMMARY_CHARACTERS:
                    in_summary.append(Highlight(own.summary_start, own.summary_end, kind, link))
                    in_document.append(Highlight(own.document_start, own.document_end, kind, link))
        values = results.systems[name].columns
        scores = (
            f"{m.label} {shown(values[m.column][example.row], m)}"
            for m in measured(results, _BESIDE_SUMMARIES)
        )
        outputs.append(
            _Output(
                name,
                " · ".join(scores),
                highlight(summary, in_summary, limit=_SUMMARY_CHARACTERS),
                None if example.document is None else highlight(example.document, in_document, limit=limit),
            )
        )
    return outputs
