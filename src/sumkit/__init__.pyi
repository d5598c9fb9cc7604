from .auditing.audit import audit as audit
from .auditing.clean import clean as clean
from .auditing.split import split as split
from .copying.copy_labels import copy_labels as copy_labels
from .documents.reading import read_document as read_document
from .errors import SumkitError as SumkitError
from .evaluation.evaluate import Evaluation as Evaluation
from .evaluation.evaluate import evaluate as evaluate
from .filtering.filter import Filter as Filter
from .filtering.selection import Selection as Selection
from .measures.baselines import lead as lead
from .measures.baselines import oracle as oracle
from .measures.bertscore import bertscore as bertscore
from .measures.bertscore import bertscore_systems as bertscore_systems
from .measures.continuity import continuity as continuity
from .measures.extractivity import extractivity as extractivity
from .measures.rouge import rouge as rouge
from .measures.scores import Scores as Scores
from .studies.run import study as study
from .summarizing.processing.functions import filter_dataset as filter_dataset
from .summarizing.processing.functions import summarize_dataset as summarize_dataset
from .summarizing.summarizer import Summarizer as Summarizer
from .summarizing.summarizer import Summary as Summary
from .training.functions import train_bertsum as train_bertsum
from .training.functions import train_filter as train_filter
from .training.functions import train_summarizer as train_summarizer

__version__: str
