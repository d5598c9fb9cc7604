"""Training and summarizing for a study. Whatever is finished is kept in its folder, and never done again."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sumkit.evaluation.evaluate import evaluate
from sumkit.jobs.journal import Journal, fingerprint, state_of
from sumkit.measures.scores import ScoreColumns
from sumkit.progress import progress
from sumkit.stored import MANIFEST
from sumkit.studies.config import Section
from sumkit.studies.corpus import Corpus, Split
from sumkit.summarizing.summarizer import Summarizer
from sumkit.training.functions import check_training, train_by_method

logger = logging.getLogger("sumkit")

SET_BY_STUDY = ("validation", "limit", "cache", "split", "config", "document_column", "summary_column")
_SUMMARIES_AT_ONCE = 64


@dataclass(frozen=True)
class TrainingPlan:
    method: str
    settings: dict[str, Any]

    @classmethod
    def checked(cls, section: Section, method: str, settings: dict[str, Any]) -> "TrainingPlan":
        with section.blamed():
            check_training(method, settings)
        return cls(method, settings)


@dataclass(frozen=True)
class Lab:
    folder: Path
    corpus: Corpus
    journal: Journal

    def train(self, name: str, plan: TrainingPlan, data: Split | None = None) -> Path:
        """The folder of the trained model or filter."""
        data, settings = data or self.corpus.train, dict(plan.settings)
        # A folder counts by its files, however its path is spelled.
        named = {key: state_of(settings[key]) for key in ("model", "scorer") if key in settings}
        key = fingerprint(plan.method, settings | named, data.path.name, self.corpus.validation.path.name)
        folder = self.folder / "models" / (re.sub(r"[^\w.]+", "-", name).strip("-") + f"-{key!s:.10}")
        if not (folder / MANIFEST).exists():
            logger.info("Training %s.", name)
            if plan.method == "coverage":
                settings.setdefault("holdout", 0)
            else:
                settings |= {
                    "validation": self.corpus.validation.path,
                    "cache": self.folder / "cache" / "examples",
                }
            train_by_method(plan.method, data.path, folder, settings)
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
        keys = [str(fingerprint(writer.signature, own.text, own.text == own.document)) for own in selections]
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
