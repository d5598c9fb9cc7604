"""The few rows whose texts outlive their batch: the most telling ones, and a seeded random sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sumkit.evaluation.scoring import Scored
from sumkit.jit import Floats

SAMPLE = 20
_PER_REASON = 3


@dataclass(frozen=True)
class Example:
    row: int
    id: str
    document: str | None
    references: list[str]
    summaries: dict[str, str]
    reason: str
    """Why it is telling, or "" for a row of the random sample."""
    system: str
    """The system that the reason speaks of."""


@dataclass
class ExamplePicker:
    """Keeps the rows that rank highest so far for each reason. How rows are batched makes no difference."""

    names: Sequence[str]
    given: int
    """The first `given` systems are the user's. Built-in ones would top every ranking."""
    baseline: str
    random: np.random.Generator
    _rows: int = 0
    _best: dict[str, list[tuple[float, Example]]] = field(default_factory=dict)

    def add(self, batch: Scored) -> None:
        for reason, keys in self._rankings(batch):
            most = _PER_REASON if reason else SAMPLE
            keys = np.nan_to_num(keys, nan=-np.inf, neginf=-np.inf)
            systems, tops = keys.argmax(axis=0), keys.max(axis=0)
            held = self._best.setdefault(reason, [])
            bar = held[-1][0] if len(held) == most else -np.inf
            rows = np.flatnonzero(tops > bar)
            for row in rows[np.argsort(-tops[rows], kind="stable")[:most]].tolist():
                held.append((tops[row], self._example(batch, row, reason, self.names[systems[row]])))
            held[:] = sorted(held, key=lambda pair: -pair[0])[:most]
        self._rows += len(batch.ids)

    def picked(self) -> list[Example]:
        """Each row once. The reasons take turns, so that the first few examples show every kind."""
        sample = sorted((example for _, example in self._best.get("", [])), key=lambda example: example.row)
        telling = [
            replace(held[rank][1], reason=reason.format(held[rank][1].system))
            for rank in range(_PER_REASON)
            for reason, held in self._best.items()
            if reason and rank < len(held)
        ]
        by_row: dict[int, Example] = {}
        for example in telling + sample:
            by_row.setdefault(example.row, example)
        return list(by_row.values())

    def _rankings(self, batch: Scored) -> Iterator[tuple[str, Floats]]:
        """Each reason with its keys, as systems × rows. Higher is more telling, and NaN is not at all."""

        def values(measure: str) -> Floats:
            return np.array([columns[measure] for columns in batch.measures[: self.given]])

        empty = values("words") == 0
        rouge = np.where(empty, np.nan, values("rouge1"))
        gain = rouge - batch.measures[self.names.index(self.baseline)]["rouge1"]
        if "density" in batch.measures[0]:
            yield "{} copies at length", np.where(empty, np.nan, values("density"))
        yield "{} gains on the baseline", np.where(gain > 0, gain, np.nan)
        yield "{} loses to the baseline", np.where(gain < 0, -gain, np.nan)
        yield "{} is far from the reference", -rouge
        if "coverage" in batch.measures[0]:
            coverage = values("coverage")
            yield "{} strays from the document", np.where(empty | (coverage == 1), np.nan, -coverage)
        yield "{} is empty", np.where(empty, 1.0, np.nan)
        yield "", self.random.random((1, len(batch.ids)))

    def _example(self, batch: Scored, row: int, reason: str, system: str) -> Example:
        summaries = {name: texts[row] for name, texts in zip(self.names, batch.summaries, strict=True)}
        document = batch.documents[row] if batch.documents else None
        return Example(
            self._rows + row, batch.ids[row], document, batch.references[row], summaries, reason, system
        )
