"""What the extractivity and copying studies share: summarizers trained with several seeds, and pooled."""

import json
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sumkit.errors import InputError
from sumkit.jobs.journal import state_of
from sumkit.measures.bertscore import resolve
from sumkit.measures.catalogue import named
from sumkit.measures.scores import ScoreColumns
from sumkit.reports.tables import Cell, number
from sumkit.studies.config import Located, Section, Settings, Several, blamed, check_keywords
from sumkit.studies.corpus import DataSection, Split
from sumkit.studies.lab import Lab, TrainingPlan
from sumkit.studies.report import Comparison, Study
from sumkit.summarizing.options import SummarizerOptions
from sumkit.summarizing.summarizer import Summarizer
from sumkit.training.options import FineTuningOptions

CHARTED = named("rouge1 coverage continuity salience")


class Outcome(NamedTuple):
    title: str
    comparison: Comparison
    seeds_column: dict[str, dict[str, Cell]]


class _Pooled(NamedTuple):
    """One condition. `columns` holds each test row's mean over the seeds."""

    columns: ScoreColumns
    rouge1_by_seed: list[float]
    validation_by_seed: list[dict[str, float]]


class FineTuningStudy(Section):
    data: DataSection
    models: Several[Located]
    seeds: Several[int] = [0, 1, 2]
    bertscore: bool | str = True
    training: Settings = {}
    decoding: Settings = {}

    def varied(self) -> dict[str, dict[str, Any]]:
        """The training settings of each condition that has any."""
        return {}

    def fixed_decoding(self) -> dict[str, Any]:
        return {"raw": True}

    def measures(self) -> dict[str, Any]:
        """Keywords of `evaluate`."""
        return {"bertscore": self.bertscore}

    def check(self) -> None:
        if len(set(map(_short_name, self.models))) < len(self.models):
            raise InputError(
                "Two models have folders of one name, which is their name in the tables. Rename one."
            )
        if isinstance(self.bertscore, str):
            resolve(self.bertscore, None, rescale=True)
        varied = list(self.varied().values()) or [{}]
        for model in self.models:
            with blamed("[training]"):
                check_keywords(self.training, FineTuningOptions, ["model", "seed", *chain(*varied)])
                for settings in varied:
                    self._plan(model, min(self.seeds), settings).check()
                self._plan(model, 0, varied[-1]).options(None, Path()).check_trains_something()
            with blamed("[decoding]"):
                check_keywords(self.decoding, SummarizerOptions, ["model", *self.fixed_decoding()])
                Summarizer(model, **self.decoding, **self.fixed_decoding())

    def compare(self, lab: Lab, study: Study, model: str, conditions: dict[str, Split]) -> Outcome:
        """Train `model` on each condition's data with every seed, and add the results to `study`."""
        title = _short_name(model)
        pooled = {name: self._pool(lab, study, model, name, data) for name, data in conditions.items()}
        study.facts["runs"][title] = {
            name: {"rouge1_by_seed": runs.rouge1_by_seed, "validation_by_seed": runs.validation_by_seed}
            for name, runs in pooled.items()
        }
        study.comparisons[title] = Comparison({name: runs.columns for name, runs in pooled.items()})
        by_seed = {
            name: Cell(", ".join(number(mean, share=True) for mean in runs.rouge1_by_seed))
            for name, runs in pooled.items()
        }
        return Outcome(title, study.comparisons[title], {"ROUGE-1 by seed": by_seed})

    def _plan(self, model: str, seed: int, varied: dict[str, Any]) -> TrainingPlan:
        return TrainingPlan("summarizer", self.training | varied | {"model": model, "seed": seed})

    def _pool(self, lab: Lab, study: Study, model: str, condition: str, data: Split) -> _Pooled:
        documents, references = lab.corpus.test.read()
        runs, validations, varied = [], [], self.varied().get(condition, {})
        # A frozen model without a head is the same for every seed.
        is_fixed = self.training.get("tune") == "head" and varied["copy"] == "none"
        for seed in self.seeds[:1] if is_fixed else self.seeds:
            name = f"{_short_name(model)}, {condition}, seed {seed}"
            folder = lab.train(name, self._plan(model, seed, varied), data)
            # A model that was trained on truncated documents is tested on them too.
            reading: dict[str, Any] = {} if "scorer" in self.training else {"scorer": "lead"}
            summarizer = Summarizer(folder, **reading | self.decoding | self.fixed_decoding())
            study.summaries[name] = summaries = lab.summarize(
                name, documents, summarizer, summarizer, state_of(self.decoding.get("scorer"))
            )
            study.signatures[name] = summarizer.signature.replace(str(folder), folder.name)
            columns, study.signatures["measures"] = lab.score(
                documents, references, summaries, **self.measures()
            )
            runs.append(columns)
            validations.append(json.loads((folder / "training.json").read_bytes())["validation"])
        columns = {
            name: np.ma.masked_invalid([run[name] for run in runs]).mean(axis=0).filled(np.nan)
            for name in runs[0]
        }
        return _Pooled(columns, [float(np.nanmean(run["rouge1"])) for run in runs], validations)


def _short_name(model: str) -> str:
    return Path(model).name if Path(model).is_dir() else model
