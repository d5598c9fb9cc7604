"""`sumkit.evaluate`: score named systems on one dataset in one pass, and compare them."""

import logging
from collections import Counter
from itertools import chain, product
from typing import Any

import numpy as np

from sumkit.checking.measures import MissingFacts, Support
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.options import RowOptions
from sumkit.errors import InputError
from sumkit.evaluation.choices import printed_metrics, scoring_job
from sumkit.evaluation.comparison import resamples_for
from sumkit.evaluation.examples import ExamplePicker
from sumkit.evaluation.given_scores import added_measures, rating_names
from sumkit.evaluation.inputs import join, open_data
from sumkit.evaluation.long_format import widen
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.pairing import listed
from sumkit.evaluation.results import FILES, Evaluation
from sumkit.evaluation.scoring import LEAD, ORACLE, ScoringJob
from sumkit.evaluation.systems import name_systems, usual_system
from sumkit.jobs.runner import Runner, open_runner
from sumkit.measures.catalogue import METRICS, with_added
from sumkit.measures.rouge import count_foreign, lost_letters_note
from sumkit.measures.scores import ScoreColumns, Scores, join_columns, join_signatures, signature
from sumkit.measures.significance import BOOTSTRAP_RESAMPLES
from sumkit.options import paths_in, takes
from sumkit.output_folder import report_folder

logger = logging.getLogger("sumkit")


@takes(EvaluateOptions)
def evaluate(options: EvaluateOptions) -> Evaluation:
    """Score each system's summaries of `data`, and test each against the baseline.

    `predictions` may map each system's name to a column, a file, a list of texts, a dict from id to text or
    a frame.
    """
    added, scores = added_measures(options)
    added = (*Support.asked_for(options), *added)
    with_added(
        [*METRICS.values(), *MissingFacts.metrics], added, reserved=("id", "system", "reference_coverage")
    )
    if options.output is not None:
        given = paths_in(options.data) + paths_in(options.predictions)
        report_folder(options.output, "evaluate", FILES).check(FILES, given)
    source, systems, scores = _open(options, scores)
    built_in = (LEAD,) * options.lead + (ORACLE,) * options.oracle
    _check_names([*systems, *built_in], options.baseline, source)
    with_documents = options.copying or bool(built_in) or any("documents" in one.inputs for one in added)
    joined, layout = join(source, systems, scores, options, with_documents)
    job = scoring_job(options, joined, layout, built_in, added)
    with open_runner(options.workers, options.ray, options.output) as runner:
        evaluation = _run(job, source, joined, list(systems), options, runner)
        if options.output is not None:
            evaluation.save(options.output)
    return evaluation


def _open(options: EvaluateOptions, scores: dict[str, Any]) -> tuple[Dataset, dict[str, Any], dict[str, Any]]:
    """The data, each system's source, and the source of each column of scores."""
    if options.system_column is None:
        source = open_data(options.data, **options.values(RowOptions))
        return source, name_systems(options.predictions) or usual_system(source), scores
    rows = open_data(options.data, **options.values(RowOptions) | {"limit": None})
    if not all(isinstance(column, str) for column in scores.values()):
        raise InputError("With `system_column`, give scores as columns of the data, by name.")
    source, systems = widen(rows, options, scores.values())
    return source, systems, {name: "{system}:" + column.strip() for name, column in scores.items()}


def _check_names(names: list[str], baseline: str | None, source: Dataset) -> None:
    if not names:
        raise InputError(
            "There is nothing to score. Name each system's column or file with `predictions`. "
            f"The columns of {source.name} are {listed(source.column_names, 50)}."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{repeated[0]!r} is a built-in system. Give yours another name, as NAME=SOURCE.")
    if baseline is not None and baseline not in names:
        raise InputError(f"The baseline {baseline!r} is not a system. Choose from {listed(names, 50)}.")


def _run(
    job: ScoringJob,
    source: Dataset,
    joined: Dataset,
    given: list[str],
    options: EvaluateOptions,
    runner: Runner,
) -> Evaluation:
    names, seed, metrics = [*given, *job.built_in], options.seed, printed_metrics(job, options)
    baseline = names[0] if options.baseline is None else options.baseline
    picker = ExamplePicker(names, len(given) or len(names), baseline, np.random.default_rng(seed))
    ids: list[str] = []
    fact_parts: list[ScoreColumns] = []
    parts: dict[str, list[ScoreColumns]] = {name: [] for name in names}
    lost_letters = texts_read = 0
    for result in runner.map(job, joined, "Scoring"):
        batch = job.with_texts(*result)
        ids += batch.ids
        fact_parts.append(batch.facts)
        picker.add(batch)
        if options.words == "rouge-score" and job.layout.references:
            texts = [*chain(*batch.references, *batch.summaries)]
            lost_letters, texts_read = lost_letters + count_foreign(texts), texts_read + len(texts)
        for name, measured in zip(names, batch.measures, strict=True):
            parts[name].append(measured)
    facts, systems = join_columns(fact_parts), {name: join_columns(parts.pop(name)) for name in names}
    _report_gaps(source.name, ids, facts, systems)
    notes = [lost_letters_note(lost_letters, texts_read)] if lost_letters else []
    for measure, name in product(job.layout.scores, given):
        if missing := int(np.isnan(systems[name][measure]).sum()):
            notes.append(
                f"{name} has no {measure} in {missing:,} of {len(ids):,} rows, which its mean omits."
            )
    for note in notes:
        logger.warning(note)

    tests = {
        "bootstrap": f"{BOOTSTRAP_RESAMPLES}-expanded",
        "swaps": resamples_for(names, metrics),
        "correction": "holm",
    }
    if ratings := rating_names(options):
        tests["correlation"] = options.correlation
    signatures = [measure.signature for measure in job.measures]
    line = join_signatures(*signatures, signature("evaluate", tests | {"seed": seed}))
    return Evaluation(
        systems={
            name: Scores(columns, line, int((columns["words"] == 0).sum()))
            for name, columns in systems.items()
        },
        metrics=metrics,
        facts=facts,
        baseline=baseline,
        rivals=[name for name in names if name in given or name != ORACLE],
        seed=seed,
        signature=line,
        ratings=ratings,
        correlation=options.correlation,
        notes=notes,
        name=source.name,
        ids=ids,
        examples=picker.picked(),
        skipped=source.skipped,
        copying=job.copying,
        inputs=joined.paths,
    )


def _report_gaps(data: str, ids: list[str], facts: ScoreColumns, systems: dict[str, ScoreColumns]) -> None:
    def warn(where: str, words: np.ndarray, what: str, consequence: str) -> None:
        if rows := [ids[row] for row in np.flatnonzero(words == 0)]:
            count = f"{len(rows):,} of {len(ids):,}"
            logger.warning("%s: %s %s have no words (%s). %s", where, count, what, listed(rows), consequence)

    if "reference_words" in facts:
        if not facts["reference_words"].any():
            raise InputError(f"Every reference of {data} is empty. Name their column with `summary_column`.")
        warn(data, facts["reference_words"], "references", "Those rows are left out of the quality measures.")
    if "document_words" in facts:
        warn(data, facts["document_words"], "documents", "Those rows are left out of the copying measures.")
    for name, columns in systems.items():
        warn(repr(name), columns["words"], "summaries", "They score 0 and count in the mean.")
