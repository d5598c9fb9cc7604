"""Filter, summarize, audit and evaluate long text for summarization models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sumkit.api.audit import audit as audit
    from sumkit.api.bertscore import bertscore as bertscore
    from sumkit.api.clean import clean as clean
    from sumkit.api.copy_labels import copy_labels as copy_labels
    from sumkit.api.evaluate import Evaluation as Evaluation
    from sumkit.api.evaluate import evaluate as evaluate
    from sumkit.api.filter import Filter as Filter
    from sumkit.api.processing.functions import filter_dataset as filter_dataset
    from sumkit.api.processing.functions import summarize_dataset as summarize_dataset
    from sumkit.api.split import split as split
    from sumkit.api.summarizer import Summarizer as Summarizer
    from sumkit.api.summarizer import Summary as Summary
    from sumkit.api.training.functions import train_bertsum as train_bertsum
    from sumkit.api.training.functions import train_filter as train_filter
    from sumkit.api.training.functions import train_summarizer as train_summarizer
    from sumkit.data.documents import read_document as read_document
    from sumkit.errors import SumkitError as SumkitError
    from sumkit.filtering.selection import Selection as Selection
    from sumkit.metrics.baselines import lead as lead
    from sumkit.metrics.baselines import oracle as oracle
    from sumkit.metrics.continuity import continuity as continuity
    from sumkit.metrics.extractivity import extractivity as extractivity
    from sumkit.metrics.rouge import rouge as rouge
    from sumkit.metrics.scores import Scores as Scores
    from sumkit.studies.run import study as study

__version__ = "0.1.0"

# Names load on first use, so that `import sumkit` and `sumkit --help` stay instant.
_HOMES = {
    "audit": "sumkit.api.audit",
    "clean": "sumkit.api.clean",
    "split": "sumkit.api.split",
    "Filter": "sumkit.api.filter",
    "train_filter": "sumkit.api.training.functions",
    "train_bertsum": "sumkit.api.training.functions",
    "train_summarizer": "sumkit.api.training.functions",
    "copy_labels": "sumkit.api.copy_labels",
    "study": "sumkit.studies.run",
    "Selection": "sumkit.filtering.selection",
    "Summarizer": "sumkit.api.summarizer",
    "Summary": "sumkit.api.summarizer",
    "filter_dataset": "sumkit.api.processing.functions",
    "summarize_dataset": "sumkit.api.processing.functions",
    "read_document": "sumkit.data.documents",
    "evaluate": "sumkit.api.evaluate",
    "Evaluation": "sumkit.api.evaluate",
    "bertscore": "sumkit.api.bertscore",
    "rouge": "sumkit.metrics.rouge",
    "extractivity": "sumkit.metrics.extractivity",
    "continuity": "sumkit.metrics.continuity",
    "lead": "sumkit.metrics.baselines",
    "oracle": "sumkit.metrics.baselines",
    "Scores": "sumkit.metrics.scores",
    "SumkitError": "sumkit.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sumkit' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
