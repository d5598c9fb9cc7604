"""The few rows whose texts outlive their batch: the most telling ones, and a seeded random sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

import numpy as np

from sumkit.evaluation.scoring import Scored
from sumkit.jit import Floats

SAMPLE = 20
# A reason shows each system once, up to the most, and then further rows until it has the least.
_LEAST_SHOWN, _MOST_SHOWN = 3, 8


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
    """Keeps the rows that rank highest for each reason and system, however the rows are batched."""

    names: Sequence[str]
    given: int
    """The first `given` systems are the user's. Built-in ones would top every ranking."""
    baseline: str
    random: np.random.Generator
    _rows: int = 0
    _best: dict[tuple[str, str], list[tuple[float, Example]]] = field(default_factory=dict)

    def add(self, batch: Scored) -> None:
        for reason, rankings in self._rankings(batch):
            most = _MOST_SHOWN if reason else SAMPLE  # More than are shown, as others may take their rows.
            for system, keys in zip(self.names, rankings, strict=False):
                held = self._best.setdefault((reason, system), [])
                rows = np.flatnonzero(keys > (held[-1][0] if len(held) == most else -np.inf))
                for row in rows[np.argsort(-keys[rows], kind="stable")[:most]].tolist():
                    held.append((keys[row], self._example(batch, row, reason.format(system), system)))
                held[:] = sorted(held, key=lambda pair: -pair[0])[:most]
        self._rows += len(batch.ids)

    def picked(self) -> list[Example]:
        """Each row once. The reasons take turns, so that the first few examples show every kind."""
        queues: dict[str, list[list[Example]]] = {}
        for (reason, _), held in sorted(self._best.items(), key=self._extremes_first):
            if held:
                queues.setdefault(reason, []).append([example for _, example in held])
        sample = sorted(queues.pop("")[0], key=lambda example: example.row)
        taken: set[int] = set()
        by_reason = []
        for systems in queues.values():
            chosen = []
            for turn in range(min(max(len(systems), _LEAST_SHOWN), _MOST_SHOWN)):
                if example := next(
                    (one for one in systems[turn % len(systems)] if one.row not in taken), None
                ):
                    taken.add(example.row)
                    chosen.append(example)
            by_reason.append(chosen)
        telling = filter(None, chain.from_iterable(zip_longest(*by_reason)))
        return [*telling, *(example for example in sample if example.row not in taken)]

    def _extremes_first(self, item: tuple[tuple[str, str], list[tuple[float, Example]]]) -> tuple[int, float]:
        (reason, _), held = item
        return [key for key, _ in self._best].index(reason), -held[0][0] if held else 0

    def _rankings(self, batch: Scored) -> Iterator[tuple[str, Floats]]:
        """Each reason with its keys, as systems × rows. Higher is more telling, and NaN is not at all."""

        def values(measure: str) -> Floats:
            return np.array([columns[measure] for columns in batch.measures[: self.given]])

        empty = values("words") == 0
        if "density" in batch.measures[0]:
            yield "{} copies at length", np.where(empty, np.nan, values("density"))
        if "rouge1" in batch.measures[0]:
            rouge = np.where(empty, np.nan, values("rouge1"))
            gain = rouge - batch.measures[self.names.index(self.baseline)]["rouge1"]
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
