"""The card of a trained neural model."""

import sumkit
from sumkit.reports.tables import Cell, Rows, Table, number, to_markdown
from sumkit.stored import FORMAT_VERSION
from sumkit.training.results import Training


def model_card(title: str, result: Training, notes: str) -> str:
    data: Rows = [[result.data, Cell(f"{result.pairs:,}"), Cell(f"{result.validation_pairs:,}")]]
    settings: Rows = [[name, str(value)] for name, value in result.settings.items() if value is not None]
    measures: Rows = [[name, Cell(number(value, 4))] for name, value in result.validation.items()]
    steps = f"Of {result.steps:,} steps, step {result.best_step:,} had the lowest loss, and is the one saved."
    sections = [
        f"# A sumkit {title}",
        f"Pass this folder as `{result.flag}`. Format version {FORMAT_VERSION}. "
        f"Trained by sumkit {sumkit.__version__}; `training.json` has the log.",
        to_markdown(Table("Data", ["dataset", "trained on", "validated on"], data)),
        notes,
        to_markdown(Table("Validation", ["measure", "value"], measures, steps)),
        to_markdown(Table("Settings", ["setting", "value"], settings)),
        "## Limits",
        "The licences of the base model and of the data apply to these weights. A network can memorize its "
        "training text, so share it only where that text may go. Loading runs no code from the folder.",
    ]
    return "\n\n".join(section.strip() for section in sections if section) + "\n"
