"""One pass over the joined rows, which keeps their measures and a few examples."""

import logging
from collections.abc import Callable, Mapping, Sequence
from itertools import compress

import numpy as np

from sumkit.datasets.dataset import Dataset
from sumkit.errors import InputError
from sumkit.evaluation.comparison import resamples_for
from sumkit.evaluation.examples import ExamplePicker
from sumkit.evaluation.pairing import listed
from sumkit.evaluation.results import Results
from sumkit.evaluation.scoring import Scoring
from sumkit.jit import Bools
from sumkit.jobs.runner import Runner
from sumkit.measures.scores import Columns, Scores, join_columns, signature
from sumkit.measures.significance import BOOTSTRAP_RESAMPLES

CorpusMeasure = Callable[[dict[str, list[str]], list[list[str]]], Mapping[str, Scores]]
"""Scores each named system's summaries against the references. It sees all rows at once, as idf must."""

logger = logging.getLogger("sumkit")


def run_evaluation(
    source: Dataset,
    joined: Dataset,
    scoring: Scoring,
    given: Sequence[str],
    *,
    baseline: str,
    seed: int,
    runner: Runner,
    corpus_measure: CorpusMeasure | None = None,
) -> Results:
    """Score `joined`, which was made from `source`. `given` names the systems of `scoring.layout`."""
    names = [*given, *scoring.built_in]
    picker = ExamplePicker(names, len(given) or len(names), baseline, np.random.default_rng(seed))
    ids: list[str] = []
    fact_parts: list[Columns] = []
    parts: dict[str, list[Columns]] = {name: [] for name in names}
    summaries: dict[str, list[str]] = {name: [] for name in names}
    references: list[list[str]] = []
    for result in runner.map(scoring, joined, "Scoring"):
        batch = scoring.with_texts(*result)
        ids += batch.ids
        fact_parts.append(batch.facts)
        picker.add(batch)
        references += batch.references if corpus_measure else []
        for name, measures, texts in zip(names, batch.measures, batch.summaries, strict=True):
            parts[name].append(measures)
            summaries[name] += texts if corpus_measure else []
    facts = join_columns(fact_parts)
    columns = {name: join_columns(parts.pop(name)) for name in names}
    _report_gaps(source.name, ids, facts, columns)

    signatures = scoring.signatures
    if corpus_measure:
        added = _score_corpus(corpus_measure, summaries, references, facts["reference_words"] > 0)
        columns = {name: own | added[name].columns for name, own in columns.items()}
        signatures.append(added[baseline].signature)
    tests = {
        "bootstrap": BOOTSTRAP_RESAMPLES,
        "swaps": resamples_for(columns),
        "correction": "holm",
        "seed": seed,
    }
    # The version ends every signature, and is needed only once.
    line = " ".join([*(own.rpartition("|")[0] for own in signatures), signature("evaluate", tests)])
    return Results(
        name=source.name,
        ids=ids,
        systems={name: Scores(own, line, int((own["words"] == 0).sum())) for name, own in columns.items()},
        facts=facts,
        baseline=baseline,
        examples=picker.picked(),
        signature=line,
        seed=seed,
        skipped=source.skipped,
        scoring=scoring,
        inputs=joined.paths,
    )


def _report_gaps(data: str, ids: list[str], facts: Columns, systems: dict[str, Columns]) -> None:
    def warn(where: str, words: np.ndarray, what: str, consequence: str) -> None:
        if rows := [ids[row] for row in np.flatnonzero(words == 0)]:
            count = f"{len(rows):,} of {len(ids):,}"
            logger.warning("%s: %s %s have no words (%s). %s", where, count, what, listed(rows), consequence)

    if not facts["reference_words"].any():
        raise InputError(f"Every reference of {data} is empty. Name their column with --summary-column.")
    warn(data, facts["reference_words"], "references", "Those rows are left out of the quality measures.")
    if "document_words" in facts:
        warn(data, facts["document_words"], "documents", "Those rows are left out of the copying measures.")
    for name, own in systems.items():
        warn(repr(name), own["words"], "summaries", "They score 0 and count in the mean.")


def _score_corpus(
    measure: CorpusMeasure, summaries: dict[str, list[str]], references: list[list[str]], usable: Bools
) -> dict[str, Scores]:
    """The measure of the usable rows, and NaN in the others."""

    def spread(values: np.ndarray) -> np.ndarray:
        everywhere = np.full(len(usable), np.nan)
        everywhere[usable] = values
        return everywhere

    systems = {name: list(compress(texts, usable)) for name, texts in summaries.items()}
    return {
        name: Scores({column: spread(values) for column, values in scores.columns.items()}, scores.signature)
        for name, scores in measure(systems, list(compress(references, usable))).items()
    }
