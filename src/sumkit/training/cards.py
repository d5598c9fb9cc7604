"""The README.md of a trained filter or model."""

import sumkit
from sumkit.filtering.coverage.examples import FEWEST_DOCUMENTS
from sumkit.reports.tables import Cell, Rows, Table, number, to_markdown
from sumkit.stored import FORMAT_VERSION, NETWORK_FORMAT_VERSION
from sumkit.training.filter_trial import VERDICTS, FilterTraining
from sumkit.training.results import Training


def filter_card(result: FilterTraining, notes: str) -> str:
    rows: Rows = [
        [source.name, *(Cell(f"{count:,}") for count in (source.rows, source.trained, source.held_out))]
        for source in result.sources
    ]
    return _joined(
        "# A sumkit coverage filter",
        "It estimates which words and word pairs of a document will reach its summary, and keeps the "
        "sentences that cover the most of them per token. Pass this folder as `--scorer`.",
        f"Format version {FORMAT_VERSION}. Trained by sumkit {sumkit.__version__} with seed {result.seed}.",
        to_markdown(Table("Training data", ["dataset", "rows", "trained on", "held out"], rows)),
        notes,
        *([to_markdown(result.table()), VERDICTS[result.verdict]] if result.trials else []),
        "## What is inside",
        "Word statistics of the training text are inside: for each stemmed word and word pair found in "
        f"{FEWEST_DOCUMENTS} documents or more, a hash, how common it was and how often summaries had it. "
        "No sentence is stored, but anyone with this folder can test whether a given word or name was there. "
        "Share it as you would share the text's vocabulary. The rest is two sets of decision trees. "
        "Loading runs no code from the folder.",
    )


def model_card(title: str, result: Training, notes: str) -> str:
    data: Rows = [[result.data, Cell(f"{result.pairs:,}"), Cell(f"{result.validation_pairs:,}")]]
    settings: Rows = [[name, str(value)] for name, value in result.settings.items() if value is not None]
    measures: Rows = [[name, Cell(number(value, 4))] for name, value in result.validation.items()]
    steps = f"Of {result.steps:,} steps, step {result.best_step:,} had the lowest loss, and is the one saved."
    return _joined(
        f"# A sumkit {title}",
        f"Pass this folder as `{result.flag}`. Format version {NETWORK_FORMAT_VERSION}. "
        f"Trained by sumkit {sumkit.__version__}; `training.json` has the log.",
        to_markdown(Table("Data", ["dataset", "trained on", "validated on"], data)),
        notes,
        to_markdown(Table("Validation", ["measure", "value"], measures, steps)),
        to_markdown(Table("Settings", ["setting", "value"], settings)),
        "## Limits",
        "The licences of the base model and of the data apply to these weights. A network can memorize its "
        "training text, so share it only where that text may go. Loading runs no code from the folder.",
    )


def _joined(*sections: str) -> str:
    return "\n\n".join(section.strip() for section in sections if section) + "\n"
