"""When the default model would garble a text or add nothing, and the extract is given instead."""

from importlib.util import find_spec

import numpy as np

from sumkit.filtering.outline import WHOLE
from sumkit.summarizing.extracting.evidence import find_items
from sumkit.summarizing.extracting.suitability import is_story
from sumkit.summarizing.options import SummarizerOptions
from sumkit.summarizing.request import Request

_INSTEAD = "For a summary in new words, name a chat model with `model`, or a service with `endpoint`."
# The shares of a document's words in speakers' turns, and in lists, code and tables, that prose may have.
_MOST_SPOKEN, _MOST_LAID_OUT = 0.5, 0.15


def reason_to_extract(request: Request, options: SummarizerOptions) -> str | None:
    """The note that says why, or None if the default model should write this summary."""
    if request.is_empty or (request.is_short and not options.states_one_call):
        return ""  # It stands as it is, which needs neither a model nor a note.
    if not has_models():
        return "This is an extract, since the default model needs sumkit's 'models' extra."
    if kind := _garbled_kind(request):
        return f"This is an extract, since the default model garbles {kind}. {_INSTEAD}"
    if options.states_one_call or options.scorer == "lead" or request.suits_one_call:
        return None
    return f"This is an extract, which the default model would do little but copy. {_INSTEAD}"


def has_models() -> bool:
    return all(map(find_spec, ("torch", "transformers", "ctranslate2")))


def _garbled_kind(request: Request) -> str | None:
    document, words = request.index.document, request.index.lengths
    if request.index.language != "en":
        return "text that is not English prose"
    is_spoken = np.array([bool(document.speaker_of(unit)) for unit in range(len(document))], np.bool_)
    if words[is_spoken].sum() > _MOST_SPOKEN * request.words:
        return "conversations"
    if words[find_items(document) | (document.roles == WHOLE)].sum() > _MOST_LAID_OUT * request.words:
        return "lists, code and tables"
    return "fiction" if is_story(document) else None
