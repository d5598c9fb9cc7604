"""`Summarizer`: a filter fits a document to a model's window, and the model writes the summary."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import sumkit
from sumkit.api.filter import Budget, Filter, Patterns
from sumkit.errors import InputError
from sumkit.filtering.scorers import HeadTail, Lead, Random, Scorer
from sumkit.filtering.selection import Selection
from sumkit.filtering.tokens import DEFAULT_TOKENIZER
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Lengths, checked_options
from sumkit.models.endings import count_words, end_cleanly
from sumkit.models.engine import Runtime
from sumkit.models.writers import Draft, FunctionWriter, ModelWriter, Writer
from sumkit.text.texts import replace_surrogates

DEFAULT_MODEL = DEFAULT_TOKENIZER
StopReason = Literal["finished", "length", "short", "empty"]

# Models also write the mark with three full stops.
_GAP = re.compile(r" ?\[(?:…|\.\.\.)\]")


def default_budget(room: int) -> int:
    """The tokens kept of a document that overflows a model with `room` for that many."""
    return max(room // 2, 1) if room <= 1024 else room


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

    model: a hub name or folder of an encoder-decoder or chat model, or a function from text to text.
    scorer: how sentences are chosen when a document is too long, as in `Filter`.
    budget: the most tokens of a document that the model reads, or a share such as "30%".
    tokenizer: what counts the budget of a function. A model counts with its own.
    min_words, max_words: the summary's length. The first is an aim, the second a guarantee.
    prompt: a chat model's instruction, or an encoder-decoder's task prefix.
    raw: return what the model wrote, with no guard on short inputs or cut sentences. For research.
    Decoding options have the meanings of transformers' `generate`, and default to the model's own.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Callable[..., str] = DEFAULT_MODEL,
        *,
        scorer: str | os.PathLike[str] | Scorer = "coverage",
        budget: Budget | None = None,
        tokenizer: Any = None,
        language: str | None = None,
        min_words: int | None = None,
        max_words: int | None = None,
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
        # A wrong scorer or budget is reported before any model is downloaded.
        self._filter = Filter(scorer, language=language, seed=seed or 0)
        self._filter.select("", budget=1 if budget is None else budget, tokenizer="words")

        self._writer: Writer
        if callable(model):
            given = {"prompt": prompt, "engine": engine, "device": device, "precision": precision}
            _refuse_for_function(given | options | vars(lengths) | {"max_words": None, "seed": None})
            self._writer = FunctionWriter(model, "words" if tokenizer is None and not budget else tokenizer)
        elif tokenizer is not None:
            raise InputError("A model counts with its own tokenizer. Pass tokenizer= only with a function.")
        else:
            self._writer = ModelWriter(Checkpoint(model), runtime, options, lengths, prompt, raw)
        if not self._writer.reads_gaps:
            self._filter.gap = None
        # A baseline scorer refuses a query, which is right unless the model reads it instead.
        is_baseline = isinstance(self._filter.scorer, Lead | HeadTail | Random)
        self._filter_reads_query = not (is_baseline and self._writer.reads_query)

        self._budget, self._max_words, self._raw, self._threads = budget, max_words, raw, threads
        self._warned_of_query = False
        settings = {
            "scorer": scorer if isinstance(scorer, str | os.PathLike) else type(scorer).__name__,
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
        self, texts: Iterable[str], query: str | Iterable[str | None] | None = None, keep: Patterns = None
    ) -> list[Summary]:
        """Summarize each text, in batches. `query` is one for all, or one for each."""
        texts, queries = _paired(texts, query)
        selections = self._select(texts, queries, keep)
        unwritten = [self._unwritten(*pair) for pair in zip(selections, queries, strict=True)]
        wanted = [index for index, summary in enumerate(unwritten) if summary is None]
        inputs = [selections[index].text for index in wanted]
        drafts = iter(self._writer.write(inputs, [queries[index] for index in wanted]))
        return [
            summary or self._finish(next(drafts), selection, question)
            for summary, selection, question in zip(unwritten, selections, queries, strict=True)
        ]

    def summarize_across(
        self, texts: Mapping[str, str], query: str | None = None, keep: Patterns = None
    ) -> Summary:
        """One summary of several named texts, which share the model's window."""
        writer, (query,) = self._writer, _paired([""], [query])[1]
        room = writer.room(query)
        budget: Budget = room if self._budget is None else self._budget
        select = partial(self._filter.select_across, texts, tokenizer=writer.counter, keep=_reusable(keep))
        while True:
            selection = select(budget=budget, query=query if self._filter_reads_query else None)
            size = self._size(selection, query, room)
            if size <= room:
                break
            budget = selection.tokens * room // size
        if not any(text.strip() for text in texts.values()):
            return Summary("", selection, "empty")
        text = selection.text
        if not writer.reads_gaps:
            # A model that takes no instructions would write about "a.txt".
            names = {f"[{' '.join(str(name).split())}]" for name in texts}
            text = "".join(line for line in text.splitlines(keepends=True) if line.strip() not in names)
        summary = self._unwritten(selection, query, text)
        return summary or self._finish(writer.write([text], [query])[0], selection, query)

    def _select(self, texts: list[str], queries: list[str | None], keep: Patterns) -> list[Selection]:
        """What the model reads of each text. With its prompt, none is over the window."""
        writer, keep = self._writer, _reusable(keep)
        rooms = {query: writer.room(query) for query in set(queries)}
        pending: dict[Budget, list[int]] = {}
        for index, (text, query) in enumerate(zip(texts, queries, strict=True)):
            pending.setdefault(self._first_budget(text, rooms[query]), []).append(index)

        selections: dict[int, Selection] = {}
        while pending:
            budget, rows = pending.popitem()
            chosen = self._filter.select_many(
                [texts[row] for row in rows],
                budget=budget,
                tokenizer=writer.counter,
                query=[queries[row] for row in rows] if self._filter_reads_query else None,
                keep=keep,
                workers=self._threads,
            )
            for row, selection in zip(rows, chosen, strict=True):
                selections[row], room = selection, rooms[queries[row]]
                if (size := self._size(selection, queries[row], room)) > room:
                    pending.setdefault(selection.tokens * room // size, []).append(row)
        return [selections[row] for row in range(len(texts))]

    def _size(self, selection: Selection, query: str | None, room: int) -> int:
        """Tokens can split differently beside the prompt, so what seems to fit is counted there too."""
        return selection.tokens if selection.tokens > room else self._writer.size(selection.text, query)

    def _first_budget(self, text: str, room: int) -> Budget:
        if self._budget is not None:
            return self._budget
        if isinstance(self._filter.scorer, Lead):
            return room
        fits = self._writer.counter.count_within(replace_surrogates(text)[0], room) is not None
        return room if fits else default_budget(room)

    def _unwritten(self, selection: Selection, query: str | None, text: str | None = None) -> Summary | None:
        """The summary of a document that the model should not see, since it could only invent."""
        text = (selection.text if text is None else text).strip()
        if not text:
            if selection.document.strip():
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
        if self._filter.gap and selection.text != selection.document:
            text = re.sub(r"\n{3,}", "\n\n", _GAP.sub("", text)).strip()
        ended = text
        if not self._raw:
            # An answer to a query, and whatever a function returns, may outgrow a short document.
            may_outgrow = isinstance(self._writer, FunctionWriter) or (query and self._writer.reads_query)
            longest = None if may_outgrow else len(selection.document.strip())
            ended = end_cleanly(text, draft.finished, self._max_words, longest, self._filter.language)
        return Summary(ended, selection, "finished" if draft.finished and ended == text else "length")


def _refuse_for_function(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if value is not None:
            raise InputError(f"{name} cannot reach a model that is a function. Set it inside the function.")


def _reusable(keep: Patterns) -> Patterns:
    return keep if keep is None or isinstance(keep, str | re.Pattern) else list(keep)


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
