"""Which measures an evaluation runs, and which of their columns it prints."""

import re

from sumkit.checking.measures import MissingFacts
from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.evaluation.comparison import by_table
from sumkit.evaluation.inputs import Layout
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.scoring import ORACLE, CopyMeasures, ScoringJob
from sumkit.measures.bertscore import DEFAULT_MODEL, MULTILINGUAL_MODEL, BertScore
from sumkit.measures.catalogue import find_metric
from sumkit.measures.continuity import Continuity, Salience
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.length import Length
from sumkit.measures.measure import COPYING, QUALITY, Measure, Metric
from sumkit.measures.rouge import Rouge
from sumkit.text import WordRule

CHOSEN = "Results"


def scoring_job(
    options: EvaluateOptions,
    joined: Dataset,
    layout: Layout,
    built_in: tuple[str, ...],
    added: tuple[Measure, ...],
) -> ScoringJob:
    """The usual measures that the data has the texts for, and those that were asked for."""
    needs: dict[str, tuple[str, ...]] = {
        name: ("documents", "references") if name == ORACLE else ("documents",) for name in built_in
    }
    needs |= {measure.metrics[0].label: measure.inputs for measure in added}
    needs |= {"BERTScore": ("references",)} if options.bertscore else {}
    for texts, found, keyword in (
        ("documents", layout.document, "document_column"),
        ("references", layout.references, "summary_column"),
    ):
        if not found and (name := next((name for name in needs if texts in needs[name]), None)):
            raise InputError(f"{name} is made from {texts}, but {joined.name} has none. See `{keyword}`.")

    # rouge-score's rule is for matching that package, and would blind the other measures to most scripts.
    words: WordRule = "unicode" if options.words == "rouge-score" else options.words
    rouge = Rouge(
        stem=options.stem, words=options.words, sentences=options.sentences, language=options.language
    )
    measures: list[Measure] = [rouge, Length(words)]
    copying = None
    if options.copying and layout.document:
        continuity = Continuity(stem=options.stem, words=words, language=options.language)
        copying = CopyMeasures(Extractivity(words), continuity)
        measures += [*copying, Salience(continuity), MissingFacts(options.language)]
    if options.bertscore:
        measures.append(_bertscore(options, joined, layout))
    measures = [measure for measure in measures if layout.references or "references" not in measure.inputs]
    return ScoringJob((*measures, *added), layout, Length(words), copying, built_in, options.language)


def _bertscore(options: EvaluateOptions, joined: Dataset, layout: Layout) -> BertScore:
    rows = (row for batch in joined.batches() for row in layout.reference_texts(batch))
    corpus = [row for row in rows if any(map(str.isalnum, row[0]))] if options.idf else None
    if not isinstance(options.bertscore, bool):
        return BertScore.of(options.bertscore, options.layer, options.rescale, corpus)
    if re.match(r"(?i)en(?![a-z])", options.language or "en"):
        return BertScore.of(DEFAULT_MODEL, options.layer, options.rescale, corpus)
    return BertScore.of(MULTILINGUAL_MODEL, options.layer, False, corpus)  # It has no baseline.


def printed_metrics(job: ScoringJob, options: EvaluateOptions) -> list[Metric]:
    """In their tables' order, with those that rank systems first. Chosen `columns` make one table."""
    metrics = {metric.column: metric for measure in job.measures for metric in measure.metrics}
    if options.columns:
        for measure in job.measures:
            for f1 in measure.metrics if isinstance(measure, Rouge | BertScore) else ():
                for part in ("precision", "recall"):
                    label, meaning = f"{f1.label} {part}", f"The {part} behind {f1.label}."
                    metrics[f"{f1.column}_{part}"] = f1._replace(
                        column=f"{f1.column}_{part}", label=label, meaning=meaning
                    )
        given = [options.columns] if isinstance(options.columns, str) else options.columns
        names = dict.fromkeys(name.strip() for text in given for name in text.split(",") if name.strip())
        return [find_metric(name, metrics)._replace(table=CHOSEN) for name in names or [""]]
    if [metric.column for metric in metrics.values() if metric.table == QUALITY] == ["words"]:
        metrics["words"] = metrics["words"]._replace(table=COPYING if job.copying else "Length")
    tables = by_table(metrics.values()).values()
    return [metric for table in tables for metric in sorted(table, key=lambda one: not one.higher_is_better)]
