"""A whole audit: survey every row, then read the data again for the window's sample and the examples."""

import numpy as np

from sumkit.auditing.examples import make_examples, pick_rows
from sumkit.auditing.faults import FAULTS, find_faults
from sumkit.auditing.findings import Arguments, find_all
from sumkit.auditing.measures import MEASURES
from sumkit.auditing.results import Part, Results
from sumkit.auditing.survey import Source, Survey, survey
from sumkit.auditing.window import Window, revisit
from sumkit.errors import InputError
from sumkit.jit import Ints
from sumkit.jobs.runner import Runner
from sumkit.measures.scores import signature

MOST_GROUPS = 50


def run_audit(
    sources: list[Source],
    arguments: Arguments,
    window: Window,
    *,
    sample: int,
    seed: int,
    similarity: float,
    language: str | None,
    runner: Runner,
) -> Results:
    if sample < 1 or seed < 0:
        raise InputError(f"The sample must be 1 row or more and the seed 0 or more, not {sample} and {seed}.")
    found = survey(sources, {*MEASURES, *FAULTS}, runner, similarity=similarity, language=language)
    flags, others = find_faults(found)
    picked = pick_rows(found, flags, others)

    # Every part samples its rows with the lowest lots, so the parts' samples overlap as far as they can.
    lots = np.random.default_rng(seed).random(len(found))

    def sampled(rows: Ints, size: int) -> tuple[Ints, Ints]:
        return rows, np.sort(rows[lots[rows].argpartition(size)[:size]]) if len(rows) > size else rows

    splits = {own.name: sampled(np.arange(*found.bounds[i : i + 2]), sample) for i, own in enumerate(sources)}
    groups = {name: sampled(rows, max(sample // 5, 1)) for name, rows in _group_rows(found).items()}
    measured, shown = np.zeros((2, len(found)), bool)
    for _, chosen in splits.values():
        measured[chosen] = True
    # All rows whose lots are below the first one left out make a fair sample of the whole.
    everything = np.arange(len(found)), np.flatnonzero(lots < lots.min(initial=1, where=~measured))
    for _, chosen in groups.values():
        measured[chosen] = True
    shown[[row for _, *rows in picked for row in rows if row >= 0]] = True
    texts = revisit(found, window, measured, shown, runner.workers)

    by_split = {name: Part.of(found, flags, *rows) for name, rows in splits.items()}
    by_group = {name: Part.of(found, flags, *rows) for name, rows in groups.items()}
    whole = Part.of(found, flags, *everything) if len(splits) > 1 else by_split[sources[0].name]
    group_by = sources[0].group_column
    scopes = (by_split if len(splits) > 1 else {}) | {
        f"{group_by}={name}": own for name, own in by_group.items()
    }
    settings = {
        **{"words": "unicode", "language": language or "any", "similarity": similarity},
        **{"window": window.tokens, "tokenizer": window.counter.name, "sample": sample, "seed": seed},
    }
    return Results(
        *(found, flags, others, whole, by_split, group_by, by_group),
        findings=find_all(whole, scopes, arguments),
        examples=make_examples(found, picked, texts),
        window=str(window),
        signature=signature("audit", settings),
    )


def _group_rows(found: Survey) -> dict[str, Ints]:
    """The rows of the largest groups, largest first, and then of all others together."""
    order = (-np.bincount(found.groups)).argsort(kind="stable")
    groups: dict[str, Ints] = {
        found.group_names[i] or "(empty)": np.flatnonzero(found.groups == i) for i in order[:MOST_GROUPS]
    }
    if len(rest := order[MOST_GROUPS:]):
        groups[f"({len(rest):,} others)"] = np.flatnonzero(np.isin(found.groups, rest))
    return groups
