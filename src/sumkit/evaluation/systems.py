"""Each system's name, and where its summaries are."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sumkit.datasets.columns import find_role, plain_name
from sumkit.datasets.dataset import Dataset
from sumkit.datasets.sources import open_dataset
from sumkit.documents.paths import stem_of
from sumkit.errors import InputError
from sumkit.evaluation.predictions import PREDICTION_NAMES, is_file, split_file_and_column


def name_systems(predictions: Any) -> dict[str, Any]:
    """Each system's source by its name. Without a mapping, each item is "[NAME=]COLUMN_OR_FILE"."""
    if isinstance(predictions, Mapping):
        return {str(name): source for name, source in predictions.items()}
    if hasattr(predictions, "columns"):
        return _systems_of_frame(predictions)
    given = [predictions] if isinstance(predictions, str | os.PathLike) else list(predictions)
    if not all(isinstance(source, str | os.PathLike) and "\n" not in str(source) for source in given):
        raise InputError('Give each system a name: predictions={"name": summaries}.')
    pairs = [_name_and_source(os.fspath(source)) for source in given]
    counts = Counter(name for name, _ in pairs)
    # a/test.txt and b/test.txt go by their whole paths.
    systems = {
        source if counts[name] > 1 and source in map(str, given) else name: source for name, source in pairs
    }
    if len(systems) < len(pairs):
        repeated = counts.most_common(1)[0][0]
        raise InputError(f"Two systems are called {repeated!r}. Give each a name, as NAME=SOURCE.")
    return systems


def _systems_of_frame(frame: Any) -> dict[str, Any]:
    """Its column of predictions, or else a system for each column but the ids."""
    names = [name for name in frame.columns if isinstance(name, str)]
    if not names or any(plain_name(name) in PREDICTION_NAMES for name in names):
        return {"prediction": frame}
    id_column = find_role(open_dataset(frame, limit=1), "id")
    ids = [id_column] if id_column in names else []
    return {name: frame[[*ids, name]] for name in names if name not in ids}


def usual_system(dataset: Dataset) -> dict[str, Any]:
    """The column that `sumkit summarize` writes, if the data has it."""
    return {name: name for name in dataset.column_names if plain_name(name) == "prediction"}


def _name_and_source(text: str) -> tuple[str, str]:
    path, column = split_file_and_column(text)
    if is_file(path):  # Its name may hold an equals sign, as in lr=0.1/test.txt.
        return column or stem_of(Path(path)), text
    name, _, source = text.partition("=")
    return (name.strip(), source) if name.strip() and source else (text, text)
