"""Training and summarizing for a study. Whatever is finished is kept in its folder, and never done again."""

import hashlib
import json
import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sumkit.errors import InputError
from sumkit.evaluation.evaluate import evaluate
from sumkit.jobs.journal import Journal, fingerprint, state_of
from sumkit.measures.scores import ScoreColumns
from sumkit.progress import progress
from sumkit.stored import MANIFEST
from sumkit.studies.config import check_keywords
from sumkit.studies.corpus import Corpus, Split
from sumkit.summarizing.summarizer import Summarizer
from sumkit.training.functions import train_by_method
from sumkit.training.options import METHODS, FilteredInputOptions, NeuralOptions

logger = logging.getLogger("sumkit")

_SET_BY_STUDY = (
    "data",
    "output",
    "validation",
    "limit",
    "cache",
    "split",
    "config",
    "document_column",
    "summary_column",
    "truncate",
)
# Part of a trained model's key, and never changed: an upgrade must not cost a study its models.
_FIRST_RELEASE = "0.1.0"
_SUMMARIES_AT_ONCE = 64


@dataclass(frozen=True)
class TrainingPlan:
    method: str
    settings: dict[str, Any]

    def options(self, data: Path | None, output: Path, **more: Any) -> Any:
        """Unless the plan names a scorer, documents are truncated, as in the papers."""
        kind = METHODS[self.method]
        if issubclass(kind, FilteredInputOptions) and "scorer" not in self.settings:
            if "budget" in self.settings:
                raise InputError(
                    "`budget` is for a filter. Add `scorer`, or cut documents with `source_limit`."
                )
            more["truncate"] = True
        return kind(data, output, **more | self.settings)

    def check(self) -> None:
        """Raise what training would for these settings, on any data."""
        check_keywords(self.settings, METHODS[self.method], _SET_BY_STUDY)
        options = self.options(None, Path())
        if isinstance(options, NeuralOptions):
            from sumkit.training.neural import open_method

            open_method(self.method, options)


@dataclass(frozen=True)
class Lab:
    folder: Path
    corpus: Corpus
    journal: Journal

    def train(self, name: str, plan: TrainingPlan, data: Split | None = None) -> Path:
        """The folder of the trained model or filter."""
        data, settings = data or self.corpus.train, plan.settings
        # A folder counts by its files, however its path is spelled.
        named = {key: state_of(settings[key]) for key in ("model", "scorer") if key in settings}
        made_from = [
            _FIRST_RELEASE,
            plan.method,
            settings | named,
            data.path.name,
            self.corpus.validation.path.name,
        ]
        key = hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()
        folder = self.folder / "models" / (re.sub(r"[^\w.]+", "-", name).strip("-") + f"-{key:.10}")
        if not (folder / MANIFEST).exists():
            logger.info("Training %s.", name)
            shared = {"validation": self.corpus.validation.path, "cache": self.folder / "cache" / "examples"}
            more: dict[str, Any] = {"holdout": 0} if plan.method == "coverage" else shared
            train_by_method(plan.method, plan.options(data.path, folder, **more))
        return folder

    def summarize(
        self, label: str, documents: list[str], reader: Summarizer, writer: Summarizer, made_with: Any = None
    ) -> list[str]:
        """One cell. `reader` chooses the inputs, and `writer` runs those that no cell has had before."""
        cell = str(fingerprint(reader.signature, made_with, documents))
        if (summaries := self.journal.get(cell)) is not None:
            return summaries
        logger.info("Summarizing: %s.", label)
        selections = reader.read_many(documents)
        keys = [
            str(fingerprint(writer.signature, kept.text, kept.text == kept.document)) for kept in selections
        ]
        missing = [row for row, key in enumerate(keys) if self.journal.get(key) is None]
        with progress(label, len(missing)) as advance:
            for start in range(0, len(missing), _SUMMARIES_AT_ONCE):
                rows = missing[start : start + _SUMMARIES_AT_ONCE]
                for row, summary in zip(
                    rows, writer.write_many([selections[row] for row in rows]), strict=True
                ):
                    self.journal.put(keys[row], summary.text)
                advance(len(rows))
        self.journal.put(cell, summaries := [self.journal.get(key) for key in keys])
        return summaries

    def score(
        self, documents: list[str], references: list[str], summaries: list[str], **settings: Any
    ) -> tuple[ScoreColumns, str]:
        """Each summary's measures, and their signature."""
        key = str(fingerprint(documents, references, summaries, settings))
        if (scored := self.journal.get(key)) is None:
            data = {"document": documents, "summary": references, "prediction": summaries}
            evaluation = evaluate(data, **settings)
            scored = evaluation.systems["prediction"].columns, evaluation.signature
            self.journal.put(key, scored)
        return scored[0], scored[1]
