"""What an audit's figures mean, in plain words, and the command to run next."""

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from sumkit.auditing.examples import LABELS
from sumkit.auditing.options import AuditOptions
from sumkit.auditing.results import Finding, Part
from sumkit.auditing.survey import MEASURED_FAULTS, UNNAMED_RANK, Split, split_rank
from sumkit.datasets.options import ColumnOptions
from sumkit.datasets.writers import output_suffix

_GE = "Ge et al. (2023)"
_MEI = "Mei et al. (2022)"
_FEWEST_ROWS = 30
# The cut-offs, which are all rules of thumb.
_EXTRACTIVE_COVERAGE, _EXTRACTIVE_DENSITY, _ABSTRACTIVE_COVERAGE = 0.8, 2.2, 0.7
_HIGH_LOSS, _EARLY_CONTENT, _MANY_NUMBERS, _MANY_NAMES = 0.1, 0.4, 0.05, 0.2


@dataclass(frozen=True)
class CommandLines:
    """How a command names this data again."""

    data: list[str]
    training_data: list[str]
    """The one split to train on."""
    options: list[str]
    swapped_options: list[str]
    cleaned: str
    window: str

    @classmethod
    def of(cls, options: AuditOptions, sources: list[Split], window: str) -> CommandLines:
        named = list(options.data) if isinstance(options.data, list | tuple) else [options.data]
        are_paths = all(isinstance(name, str | os.PathLike) for name in named)
        whole = training = (list(map(str, named)) if are_paths else ["DATA"]) + _flags(split=options.split)
        source = min(sources, key=lambda source: split_rank(source.name))
        if split_rank(source.name) > UNNAMED_RANK:
            training = ["TRAINING_DATA"]  # Every split here is held out, and must stay unseen.
        elif len(sources) > 1:
            several = are_paths and len(named) > 1 and source.dataset.paths
            training = [str(source.dataset.paths[0])] if several else [*whole, "--split", source.name]
        given = options.values(ColumnOptions) | {"config": options.config}
        columns, skip = sources[0].columns, ["--skip-bad-rows"] * options.skip_bad_rows
        swapped = given | {"document_column": columns.summary, "summary_column": columns.document}
        cleaned = "cleaned" + (output_suffix(sources[0].dataset) if len(sources) == 1 else "")
        return cls(whole, training, _flags(**given) + skip, _flags(**swapped) + skip, cleaned, window)

    def line(self, command: str, *more: str, every_split: bool = False) -> str:
        data = self.data if every_split else self.training_data
        return shlex.join(["sumkit", *command.split(), *data, *self.options, *more])


def _flags(**values: str | None) -> list[str]:
    return [
        word for name, value in values.items() if value for word in (f"--{name.replace('_', '-')}", value)
    ]


def find_all(whole: Part, parts: Mapping[str, Part], commands: CommandLines) -> list[Finding]:
    """The findings for all rows, then what holds only for one of `parts`."""
    findings = list(_swapped(whole, commands))
    if findings:  # Nothing else that was measured means anything.
        return findings
    findings = [*_faults(whole, commands), *_advice(whole, commands)]
    titles = {finding.title for finding in findings}
    for name, part in parts.items():
        if part.rows >= _FEWEST_ROWS:
            found = list(_swapped(part, commands)) or _advice(part, commands)
            # The commands and the examples are for all rows.
            new = (one for one in found if one.title not in titles)
            findings += [replace(one, scope=name, command=None, examples=()) for one in new]
    return findings


def _advice(part: Part, commands: CommandLines) -> list[Finding]:
    return [*_copying(part, commands), *_length(part, commands)]


def _count(rows: int, part: Part) -> str:
    return f"{rows:,} of {part.rows:,} rows ({rows / part.rows:.1%})"


def _swapped(part: Part, commands: CommandLines) -> Iterator[Finding]:
    if (longer := part.faults["summary_too_long"]) > part.rows / 2:
        yield Finding(
            "The document and summary columns look swapped",
            f"The summary is at least as long as the document in {_count(longer, part)}.",
            "Rule of thumb: summaries are shorter.",
            shlex.join(["sumkit", "audit", *commands.data, *commands.swapped_options]),
            examples=("summary_too_long",),
        )


def _faults(part: Part, commands: CommandLines) -> Iterator[Finding]:
    clean = commands.line("clean", "-o", commands.cleaned, every_split=True)
    if leaks := part.faults["leak"]:
        yield Finding(
            "Documents leak between splits",
            f"{_count(leaks, part)} have a document that another split has too, or nearly. "
            "Cleaning keeps each in the split that you evaluate on, and drops it from training.",
            "Rule of thumb: a model scores higher on what it was trained on.",
            clean,
            examples=("leak",),
        )
    counts = {name: n for name, n in part.faults.items() if n and name not in ("leak", *MEASURED_FAULTS)}
    if counts:
        listed = ", ".join(f"{LABELS[name].lower()} ({count:,})" for name, count in counts.items())
        yield Finding(
            "Some rows are unfit for training",
            f"Of {part.rows:,} rows: {listed}.",
            "Rule of thumb: such rows teach nothing, or teach one thing twice.",
            clean,
            examples=tuple(counts),
        )
    if (numbers := part.faults["unsupported_number"]) >= _MANY_NUMBERS * part.rows:
        yield Finding(
            "Summaries state numbers that their documents lack",
            f"{_count(numbers, part)} do. Some are rounded or worked out, so read a few first.",
            "Rule of thumb: a model trained on such pairs learns to make numbers up.",
            commands.line("clean", "--drop", "all", "-o", commands.cleaned, every_split=True),
            examples=("unsupported_number",),
        )
    if (names := part.faults["unsupported_name"]) >= _MANY_NAMES * part.rows:
        yield Finding(
            "Summaries name people and places that their documents lack",
            f"{_count(names, part)} do. Some are common knowledge, so read a few first.",
            "Rule of thumb: a model trained on such pairs learns to make names up.",
            commands.line("clean", "--drop", "all", "-o", commands.cleaned, every_split=True),
            examples=("unsupported_name",),
        )


def _copying(part: Part, commands: CommandLines) -> Iterator[Finding]:
    coverage, density = part.mean["coverage"], part.mean["density"]
    if coverage is None or density is None:
        return
    figures = f"Coverage is {coverage:.0%} and density {density:.1f}"
    train = ("--model", "facebook/bart-base", "-o", "model", "--copy")
    # A long document holds most single words by chance, so coverage alone does not show copying.
    if coverage >= _EXTRACTIVE_COVERAGE and density >= _EXTRACTIVE_DENSITY:
        yield Finding(
            "The summaries are highly extractive",
            f"{figures}. A model trained on them will copy long passages; copy labels teach it which.",
            f"Published: {_GE} found that past a point, more extractive data makes models copy more "
            "but not better, and that copy labels help. "
            "The cut-offs (coverage 80%, density 2.2) are a rule of thumb.",
            commands.line("train summarizer", *train, "labels"),
            examples=("typical", "most_copied"),
        )
    elif coverage < _ABSTRACTIVE_COVERAGE:
        yield Finding(
            "The summaries are abstractive",
            f"{figures}. A model must paraphrase, and may learn to add what the document does not say.",
            "Rule of thumb: below 70% coverage there is little for copy labels to point at.",
            commands.line("train summarizer", *train, "none"),
            examples=("typical", "least_copied"),
        )
    else:
        yield Finding(
            "The summaries are moderately extractive",
            f"{figures}: they reuse many of the document's words, and rephrase much.",
            f"Published: {_GE} got their best model from the middle third of their data by coverage. "
            "That this data needs no remedy is a rule of thumb; training on its thirds would test it.",
            commands.line("split", "--by", "coverage", "--parts", "3", "-o", "thirds"),
            examples=("typical",),
        )


def _length(part: Part, commands: CommandLines) -> Iterator[Finding]:
    over, loss = part.mean["over_window"], part.mean["truncation_loss"]
    if over is None or loss is None or part.content_by_tenth is None:
        return
    opening = sum(part.content_by_tenth[:3])
    figures = (
        f"{over:.0%} of documents exceed {commands.window}, and truncation loses {loss:.0%} of the "
        f"word pairs that summaries take from them. {opening:.0%} of those pairs lie in a document's "
        "first 30%."
    )
    if loss >= _HIGH_LOSS:
        yield Finding(
            "Truncation would lose much of what the summaries use: train a filter",
            figures,
            f"Published: {_MEI} found that filtering sentences beats truncation on long documents. "
            "The cut-off (a loss of 10%) is a rule of thumb.",
            commands.line("train filter", "-o", "filter"),
        )
    elif opening >= _EARLY_CONTENT:
        yield Finding(
            "The content comes early: no filter is needed",
            figures,
            f"Published: {_MEI} found no gain from filtering on news. "
            "The cut-off (40% of the content in the first 30%) is a rule of thumb.",
            commands.line("summarize", "--scorer", "lead", "--limit", "20", "-o", "summaries.jsonl"),
        )
    else:
        yield Finding(
            "Truncation loses little: no filter is needed",
            figures,
            "Rule of thumb: below a loss of 10%, a filter has little to win back.",
            commands.line("summarize", "--scorer", "lead", "--limit", "20", "-o", "summaries.jsonl"),
        )
