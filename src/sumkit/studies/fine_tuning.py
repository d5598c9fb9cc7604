"""What the extractivity and copying studies share: summarizers trained with several seeds, and pooled."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.jobs.journal import state_of
from sumkit.measures.bertscore import resolve
from sumkit.measures.scores import ScoreColumns
from sumkit.reports.tables import Cell, number
from sumkit.studies.config import Section
from sumkit.studies.corpus import Split
from sumkit.studies.lab import SET_BY_STUDY, Lab, TrainingPlan
from sumkit.studies.report import Study
from sumkit.summarizing.summarizer import Summarizer


@dataclass(frozen=True)
class Pooled:
    """One condition. `columns` holds each test row's mean over the seeds."""

    columns: ScoreColumns
    rouge1_by_seed: list[float]
    validation_by_seed: list[dict[str, float]]

    @property
    def seeds_cell(self) -> Cell:
        return Cell(", ".join(number(mean, share=True) for mean in self.rouge1_by_seed))

    def facts(self) -> dict[str, Any]:
        return {"rouge1_by_seed": self.rouge1_by_seed, "validation_by_seed": self.validation_by_seed}


class FineTuning:
    """The keys `models`, `seeds` and `bertscore`, and the tables [training] and [decoding].

    `varied` are the training settings of each condition. `engine` is set if the study needs one.
    """

    def __init__(self, config: Section, varied: list[dict[str, Any]], engine: str | None = None) -> None:
        self.models = [config.located(model) for model in config.items("models", str)]
        if len(set(map(short_name, self.models))) < len(self.models):
            raise config.error(
                "Two models have folders of one name, which is their name in the tables. Rename one."
            )
        self.seeds = config.items("seeds", int, default=[0, 1, 2])
        self._bertscore = config.take("bertscore", bool, str, default=True)
        if isinstance(self._bertscore, str):
            with config.blamed():
                resolve(self._bertscore, None, rescale=True)
        training, decoding = config.table("training"), config.table("decoding")
        self._training = training.rest(
            "model", "seed", *SET_BY_STUDY, *(key for own in varied for key in own)
        )
        self._decoding = decoding.rest("model", "raw", *["engine"] * bool(engine))
        self._decoding |= {"engine": engine} if engine else {}
        for model in self.models:
            for settings in varied:
                TrainingPlan.checked(training, "summarizer", self._settings(model, min(self.seeds), settings))
            with decoding.blamed():
                Summarizer(model, **self._decoding)

    def _settings(self, model: str, seed: int, varied: dict[str, Any]) -> dict[str, Any]:
        return self._training | varied | {"model": model, "seed": seed}

    def run(
        self,
        lab: Lab,
        study: Study,
        model: str,
        condition: str,
        varied: dict[str, Any],
        data: Split | None = None,
    ) -> Pooled:
        documents, references = lab.corpus.test.read()
        runs, validations = [], []
        for seed in self.seeds:
            name = f"{short_name(model)}, {condition}, seed {seed}"
            folder = lab.train(name, TrainingPlan("summarizer", self._settings(model, seed, varied)), data)
            # A model that was trained on truncated documents is tested on them too.
            reading: dict[str, Any] = {} if "scorer" in self._training else {"scorer": "lead"}
            summarizer = Summarizer(folder, raw=True, **reading | self._decoding)
            study.summaries[name] = summaries = lab.summarize(
                name, documents, summarizer, summarizer, state_of(self._decoding.get("scorer"))
            )
            study.signatures[name] = summarizer.signature.replace(str(folder), folder.name)
            columns, study.signatures["measures"] = lab.score(
                documents, references, summaries, bertscore=self._bertscore
            )
            runs.append(columns)
            validations.append(json.loads((folder / "training.json").read_bytes())["validation"])
        columns = {
            name: np.ma.masked_invalid([run[name] for run in runs]).mean(axis=0).filled(np.nan)
            for name in runs[0]
        }
        return Pooled(columns, [float(np.nanmean(run["rouge1"])) for run in runs], validations)


def short_name(model: str) -> str:
    return Path(model).name if Path(model).is_dir() else model
