"""`sumkit.evaluate`: score named systems on one dataset in one pass, and compare them."""

import logging
from collections import Counter

import numpy as np

from sumkit.checking.measures import MissingFacts, Support
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.options import RowOptions
from sumkit.errors import InputError
from sumkit.evaluation.comparison import by_table, resamples_for
from sumkit.evaluation.examples import ExamplePicker
from sumkit.evaluation.inputs import Layout, join, name_systems, open_data, usual_system
from sumkit.evaluation.options import EvaluateOptions
from sumkit.evaluation.pairing import listed
from sumkit.evaluation.results import Evaluation
from sumkit.evaluation.scoring import LEAD, ORACLE, CopyMeasures, ScoringJob
from sumkit.jobs.runner import Runner, open_runner
from sumkit.measures.bertscore import DEFAULT_MODEL, BertScore
from sumkit.measures.catalogue import METRICS, with_added
from sumkit.measures.continuity import Continuity, Salience
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.length import Length
from sumkit.measures.measure import Measure, as_measures
from sumkit.measures.rouge import Rouge
from sumkit.measures.scores import ScoreColumns, Scores, join_columns, join_signatures, signature
from sumkit.measures.significance import BOOTSTRAP_RESAMPLES
from sumkit.options import takes
from sumkit.text import WordRule

logger = logging.getLogger("sumkit")


@takes(EvaluateOptions)
def evaluate(options: EvaluateOptions) -> Evaluation:
    """Score each system's summaries of `data`, and test each against the baseline.

    `predictions` may map each system's name to a column, a file, a list of texts, a dict from id to text or
    a frame.
    """
    source = open_data(options.data, **options.values(RowOptions))
    systems = name_systems(options.predictions) or usual_system(source)
    built_in = (LEAD,) * options.lead + (ORACLE,) * options.oracle
    _check_names([*systems, *built_in], options.baseline, source)
    added = (*Support.asked_for(options), *as_measures(options.measures))
    with_added([*METRICS.values(), *MissingFacts.metrics], added, reserved=("id", "system"))
    needs_documents = [*built_in, *(one.metrics[0].label for one in added if "documents" in one.inputs)]
    joined, layout = join(source, systems, options, with_documents=options.copying or bool(needs_documents))
    if needs_documents and not layout.document:
        raise InputError(
            f"{needs_documents[0]} is made from documents, but {source.name} has none. See `document_column`."
        )
    job = _job(options, joined, layout, built_in, added)
    with open_runner(options.workers, options.ray, options.output) as runner:
        evaluation = _run(job, source, joined, list(systems), options, runner)
        if options.output is not None:
            evaluation.save(options.output)
    return evaluation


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


def _job(
    options: EvaluateOptions,
    joined: Dataset,
    layout: Layout,
    built_in: tuple[str, ...],
    added: tuple[Measure, ...],
) -> ScoringJob:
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
        rows = (row for batch in joined.batches() for row in layout.reference_texts(batch))
        corpus = [row for row in rows if any(map(str.isalnum, row[0]))] if options.idf else None
        model = DEFAULT_MODEL if options.bertscore is True else options.bertscore
        measures.append(BertScore.of(model, options.layer, options.rescale, corpus))
    return ScoringJob((*measures, *added), layout, Length(words), copying, built_in, options.language)


def _run(
    job: ScoringJob,
    source: Dataset,
    joined: Dataset,
    given: list[str],
    options: EvaluateOptions,
    runner: Runner,
) -> Evaluation:
    names, seed = [*given, *job.built_in], options.seed
    baseline = names[0] if options.baseline is None else options.baseline
    picker = ExamplePicker(names, len(given) or len(names), baseline, np.random.default_rng(seed))
    ids: list[str] = []
    fact_parts: list[ScoreColumns] = []
    parts: dict[str, list[ScoreColumns]] = {name: [] for name in names}
    for result in runner.map(job, joined, "Scoring"):
        batch = job.with_texts(*result)
        ids += batch.ids
        fact_parts.append(batch.facts)
        picker.add(batch)
        for name, measured in zip(names, batch.measures, strict=True):
            parts[name].append(measured)
    facts, systems = join_columns(fact_parts), {name: join_columns(parts.pop(name)) for name in names}
    _report_gaps(source.name, ids, facts, systems)

    tables = by_table([metric for measure in job.measures for metric in measure.metrics])
    metrics = [metric for table in tables.values() for metric in table]
    tests = {"bootstrap": BOOTSTRAP_RESAMPLES, "swaps": resamples_for(names, metrics), "correction": "holm"}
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

    if not facts["reference_words"].any():
        raise InputError(f"Every reference of {data} is empty. Name their column with `summary_column`.")
    warn(data, facts["reference_words"], "references", "Those rows are left out of the quality measures.")
    if "document_words" in facts:
        warn(data, facts["document_words"], "documents", "Those rows are left out of the copying measures.")
    for name, columns in systems.items():
        warn(repr(name), columns["words"], "summaries", "They score 0 and count in the mean.")
