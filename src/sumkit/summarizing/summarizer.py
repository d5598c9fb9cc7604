"""`Summarizer`: a filter fits a document to a model's window, and the model writes the summary."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sumkit
from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError
from sumkit.filtering.coverage.model import EXTRACT_SETTINGS, CoverageModel
from sumkit.filtering.filter import Budget, Filter, Patterns
from sumkit.filtering.named_scorers import ScorerName
from sumkit.filtering.selection import Selection
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Lengths, checked_options
from sumkit.models.engine import Runtime
from sumkit.options import check_number
from sumkit.summarizing.backends.backend import Draft, ExtractWriter, FunctionWriter, Writer
from sumkit.summarizing.backends.model import ModelWriter
from sumkit.summarizing.endings import count_words, end_cleanly
from sumkit.summarizing.fitting import Reader
from sumkit.text.tokens import DEFAULT_TOKENIZER

DEFAULT_MODEL = DEFAULT_TOKENIZER
EXTRACTIVE = "extractive"
Queries = str | Iterable[str | None] | None
StopReason = Literal["finished", "length", "short", "empty"]

# Models also write the mark with three full stops.
_GAP = re.compile(r" ?\[(?:…|\.\.\.)\]")


@dataclass(frozen=True)
class Summary:
    """A summary, and the part of the document that the model read.

    stop_reason: "finished" when the model ended it; "length" when a limit cut it back to a whole sentence;
    "short" when the document was too short to summarize and stands as it is; "empty" when it had no text.
    """

    text: str
    selection: Selection = field(repr=False)
    stop_reason: StopReason

    def __str__(self) -> str:
        return self.text


class Summarizer:
    """Summarizes documents of any length. See docs/summarize.md for every setting.

    model: a hub name or folder of an encoder-decoder, chat or BERTSUM model, a function from text to text,
        or "extractive" for the filter's own choice of sentences.
    scorer, selector, filtration: how sentences are chosen when a document is too long, as in `Filter`.
        The default is the filter that the model was trained with, or else the built-in one.
        Without a scorer or budget, a news story is read from the top instead.
    budget: the most tokens of a document that the model reads, or a share such as "30%".
    tokenizer: what counts the budget of a function. A model counts with its own.
    min_words, max_words: the summary's length. The first is an aim, the second a guarantee.
    sentences: how many a BERTSUM model takes. The default was tuned in training.
    prompt: a chat model's instruction, or an encoder-decoder's task prefix.
    raw: return what the model wrote, with no guard on short inputs or cut sentences. For research.
    Decoding options have the meanings of transformers' `generate`, and default to the model's own.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Callable[..., str] = DEFAULT_MODEL,
        *,
        scorer: ScorerName | None = None,
        selector: str | None = None,
        filtration: float = 0,
        budget: Budget | None = None,
        tokenizer: Any = None,
        language: str | None = None,
        min_words: int | None = None,
        max_words: int | None = None,
        sentences: int | None = None,
        prompt: str | None = None,
        raw: bool = False,
        engine: str | None = None,
        device: str | None = None,
        precision: str | None = None,
        batch_size: int | None = None,
        threads: int | None = None,
        num_beams: int | None = None,
        length_penalty: float | None = None,
        no_repeat_ngram_size: int | None = None,
        repetition_penalty: float | None = None,
        min_new_tokens: int | None = None,
        max_new_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        seed: int | None = None,
    ) -> None:
        lengths = Lengths(min_words, max_words, min_new_tokens, max_new_tokens)
        runtime = Runtime(engine, device, precision, batch_size, threads)
        options = checked_options(
            num_beams=num_beams,
            length_penalty=length_penalty,
            no_repeat_ngram_size=no_repeat_ngram_size,
            repetition_penalty=repetition_penalty,
            temperature=temperature,
            top_p=top_p,
            seed=seed,
        )
        check_number("sentences", sentences, at_least=1)
        choice: dict[str, Any] = {"selector": selector, "filtration": filtration, "seed": seed or 0}
        # A wrong scorer or budget is reported before any model is downloaded.
        chooser = Filter(scorer or "coverage", language=language, **choice)
        chooser.select("", budget=1 if budget is None else budget, tokenizer="words")

        decoding = {"prompt": prompt, "engine": engine} | options | vars(lengths)
        decoding |= {"max_words": None, "seed": None}
        self._writer: Writer
        if callable(model) or model == EXTRACTIVE:
            _refuse(model, decoding | {"device": device, "precision": precision, "sentences": sentences})
            if callable(model):
                self._writer = FunctionWriter(
                    model, "words" if tokenizer is None and not budget else tokenizer
                )
            else:
                self._writer = ExtractWriter(tokenizer, max_words, language)
                if isinstance(chooser.scorer, CoverageModel):
                    chooser.scorer = replace(chooser.scorer, settings=EXTRACT_SETTINGS)
        else:
            _refuse(model, {"tokenizer": tokenizer})
            checkpoint = Checkpoint(model)
            chooser.language = language = language or checkpoint.training.get("language")
            if scorer is None and (scorer := checkpoint.scorer):
                chooser = Filter(scorer, language=language, **choice)
                budget = budget or checkpoint.training["budget"]
            if checkpoint.method == "bertsum":
                from sumkit.summarizing.backends.bertsum import BertSumWriter

                _refuse(model, decoding)
                self._writer = BertSumWriter(checkpoint, runtime, sentences, language)
            else:
                _refuse(model, {"sentences": sentences})
                self._writer = ModelWriter(checkpoint, runtime, options, lengths, prompt, raw)

        is_automatic = isinstance(self._writer, ModelWriter) and not (scorer or selector or budget)
        self._reader = Reader(self._writer, chooser, budget, threads, truncates_news=is_automatic)
        self._max_words, self._raw = max_words, raw
        self._warned_of_query = False
        settings = {
            "scorer": scorer or "auto"
            if isinstance(scorer, str | os.PathLike | None)
            else type(scorer).__name__,
            "selector": selector,
            "filtration": filtration or None,
            "budget": budget or "auto",
            "language": language,
            "min_words": min_words,
            "max_words": max_words,
            "seed": None if temperature else seed,
            "raw": "yes" if raw else None,
            "sumkit": sumkit.__version__,
        }
        stated = (f"{name}:{value}" for name, value in settings.items() if value is not None)
        self.signature = "|".join(["summarize", self._writer.signature, *stated])

    def summarize(self, text: str, query: str | None = None, keep: Patterns = None) -> Summary:
        """Summarize one text. `query` steers toward a topic; sentences that match `keep` are always read."""
        return self.summarize_many([text], [query], keep)[0]

    def summarize_many(
        self, texts: Iterable[str], query: Queries = None, keep: Patterns = None
    ) -> list[Summary]:
        """Summarize each text, in batches. `query` is one for all, or one for each."""
        texts, queries = _paired(texts, query)
        return self.write_many(self.read_many(texts, queries, keep), queries)

    def read_many(
        self, texts: Iterable[str], query: Queries = None, keep: Patterns = None
    ) -> list[Selection]:
        """The first half of `summarize_many`: what the model would read of each text."""
        return self._reader.select(*_paired(texts, query), keep)

    def write_many(self, selections: list[Selection], query: Queries = None) -> list[Summary]:
        """The second half: a summary of each selection."""
        inputs, queries = _paired(map(self._reader.text, selections), query)
        return self._summarize(selections, inputs, queries)

    @property
    def room(self) -> int:
        """The most tokens of a document that the model can read."""
        return self._writer.room(None)

    @property
    def filter(self) -> Filter:
        """The filter that chooses what the model reads."""
        return self._reader.filter

    def summarize_across(
        self, texts: Mapping[str, str], query: str | None = None, keep: Patterns = None
    ) -> Summary:
        """One summary of several named texts, which share the model's window."""
        queries = _paired([""], [query])[1]
        selection = self._reader.select_across(texts, queries[0], keep)
        if not any(text.strip() for text in texts.values()):
            return Summary("", selection, "empty")
        return self._summarize([selection], [self._reader.text(selection, list(texts))], queries)[0]

    def _summarize(
        self, selections: list[Selection], inputs: list[str], queries: list[str | None]
    ) -> list[Summary]:
        unwritten = list(map(self._unwritten, selections, inputs, queries))
        wanted = [index for index, summary in enumerate(unwritten) if summary is None]
        drafts = iter(self._writer.write([inputs[i] for i in wanted], [queries[i] for i in wanted]))
        return [
            summary or self._finish(next(drafts), selection, question)
            for summary, selection, question in zip(unwritten, selections, queries, strict=True)
        ]

    def _unwritten(self, selection: Selection, text: str, query: str | None) -> Summary | None:
        """The summary of a document that the model should not see, since it could only invent."""
        text = text.strip()
        if not text:
            if selection.document.strip() and not self._raw:
                raise InputError(f"Nothing fits in a budget of {selection.budget} tokens. Raise the budget.")
            return Summary("", selection, "empty")
        whole = selection.text == selection.document
        if whole and query and not self._writer.reads_query and not self._warned_of_query:
            self._warned_of_query = True
            logging.getLogger("sumkit").warning(
                "The query had no effect: this model takes no instructions, and the whole document fit "
                "in it. Set a smaller budget, so that the query chooses what the model reads."
            )
        if self._raw or not whole or (query and self._writer.reads_query):
            return None
        if self._writer.is_too_short(text) and count_words(text) <= (self._max_words or len(text)):
            return Summary(text, selection, "short")
        return None

    def _finish(self, draft: Draft, selection: Selection, query: str | None) -> Summary:
        text = draft.text.strip()
        if self._writer.reads_gaps and selection.text != selection.document:
            text = re.sub(r"\n{3,}", "\n\n", _GAP.sub("", text)).strip()
        ended = text
        if not self._raw:
            # An answer to a query, and whatever a function returns, may outgrow a short document.
            may_outgrow = isinstance(self._writer, FunctionWriter) or (query and self._writer.reads_query)
            longest = None if may_outgrow else len(selection.document.strip())
            ended = end_cleanly(text, draft.finished, self._max_words, longest, self._reader.filter.language)
        return Summary(ended, selection, "finished" if draft.finished and ended == text else "length")


def _refuse(model: object, settings: dict[str, Any]) -> None:
    """Settings that would have no effect on this kind of model are mistakes."""
    for name, value in settings.items():
        if value is not None and callable(model):
            raise InputError(f"{name} cannot reach a model that is a function. Set it inside the function.")
        if value is not None:
            raise InputError(f"{name} does not apply to the model '{model}'. Leave it out.")


def _paired(texts: Any, query: Any) -> tuple[list[str], list[str | None]]:
    if isinstance(texts, str | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(
            f"summarize_many takes a list of texts, not {type(texts).__name__}. For one, use summarize."
        )
    texts = texts.to_pylist() if hasattr(texts, "to_pylist") else list(texts)
    queries = [query] * len(texts) if query is None or isinstance(query, str) else list(query)
    if len(queries) != len(texts):
        raise InputError(f"There are {len(texts)} texts but {len(queries)} queries. Give one, or one each.")
    for index, (text, question) in enumerate(zip(texts, queries, strict=True), start=1):
        if not isinstance(text, str):
            raise InputError(f"Text {index} is {type(text).__name__}, not a string.")
        if not isinstance(question, str | None):
            raise InputError(f"Query {index} is {type(question).__name__}, not a string.")
    return texts, [replace_surrogates(question or "")[0].strip() or None for question in queries]
