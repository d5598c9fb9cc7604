"""What training a filter found, as a table, a verdict and the folder's card."""

import sumkit
from sumkit.filtering.coverage.training import FEWEST_DOCUMENTS
from sumkit.reports.tables import Cell, Rows, Table, number, to_markdown, to_terminal
from sumkit.stored import FORMAT_VERSION
from sumkit.training.filter_trial import SCORERS, FilterTraining

VERDICTS = {
    "better": "The new filter is better than the built-in one on these documents.",
    "unclear": "The new filter is no better than the built-in one, as far as this many pairs can tell: "
    "its lead is within the noise. More pairs may settle it.",
    "no better": "The new filter is no better than what sumkit has without training. "
    "Use the best of built-in, lead and random above, or train on more pairs.",
    "untested": "The filter was not compared with others: that takes five held-out documents "
    "of over twice the budget.",
}


def trial_table(result: FilterTraining) -> Table:
    rows: Rows = [
        [
            f"{trial.budget:,}",
            Cell(f"{trial.documents:,}"),
            *(Cell(number(trial.retention[name], 1, share=True)) for name in SCORERS),
            Cell(_points(trial.gain), f"{_points(trial.gain_low)} to {_points(trial.gain_high)}"),
        ]
        for trial in result.trials
    ]
    note = (
        "Retention is the share (×100) of the summary's bigrams that the kept text holds, on held-out "
        f"documents of over twice the budget, in {result.tokenizer} tokens. The oracle has seen the summary."
    )
    return Table("Retention", ["budget", "documents", *SCORERS, "new − built-in"], rows, note)


def trial_text(result: FilterTraining, color: bool) -> str:
    table = to_terminal(trial_table(result), color=color) + "\n" if result.trials else ""
    saved = f"It is saved in {result.folder}. Use it with --scorer {result.folder}"
    return f"{table}{VERDICTS[result.verdict]}\n{saved}"


def _points(share: float) -> str:
    return number(share, 1, share=True, signed=True)


def filter_card(result: FilterTraining, notes: str) -> str:
    rows: Rows = [
        [source.name, *(Cell(f"{count:,}") for count in (source.rows, source.trained, source.held_out))]
        for source in result.sources
    ]
    sections = [
        "# A sumkit coverage filter",
        "It estimates which words and word pairs of a document will reach its summary, and keeps the "
        "sentences that cover the most of them per token. Pass this folder as `--scorer`.",
        f"Format version {FORMAT_VERSION}. Trained by sumkit {sumkit.__version__} with seed {result.seed}.",
        to_markdown(Table("Training data", ["dataset", "rows", "trained on", "held out"], rows)),
        notes,
        *([to_markdown(trial_table(result)), VERDICTS[result.verdict]] if result.trials else []),
        "## What is inside",
        "Word statistics of the training text are inside: for each stemmed word and word pair found in "
        f"{FEWEST_DOCUMENTS} documents or more, a hash, how common it was and how often summaries had it. "
        "No sentence is stored, but anyone with this folder can test whether a given word or name was there. "
        "Share it as you would share the text's vocabulary. The rest is two sets of decision trees. "
        "Loading runs no code from the folder.",
    ]
    return "\n\n".join(section.strip() for section in sections if section) + "\n"
