"""What an agent can do. A tool's docstring and its arguments' descriptions are written for the model."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sumkit.checking.checker import Checker
from sumkit.checking.index import Source
from sumkit.checking.options import LEXICAL
from sumkit.documents.text import DocumentText
from sumkit.errors import InputError
from sumkit.filtering.filter import Filter
from sumkit.filtering.inputs import MOST_CHARACTERS
from sumkit.filtering.options import ScorerOptions
from sumkit.integrations import replies
from sumkit.integrations.cache import DocumentCache
from sumkit.integrations.folders import Folders
from sumkit.integrations.options import BYTES_A_TOKEN, ServerOptions
from sumkit.options import declarations
from sumkit.summarizing.options import SummarizerOptions
from sumkit.summarizing.summarizer import Summarizer
from sumkit.text.tokens import token_counter

# These keep a reply within what clients pass on to a model, and a call within a minute or so.
MOST_TOKENS, MOST_WORDS, MOST_CHECKED_CHARACTERS = 20_000, 5_000, 50_000
MOST_REPLY_CHARACTERS = 150_000
MOST_LISTED, MOST_FILES, _MOST_NOTES = 200, 2_000, 10
_WORDS_ONLY = "Only words, names and numbers were compared, so a reversed meaning can pass as supported."

_SUMMARY_OPTIONS = {declared.name: declared for declared in declarations(SummarizerOptions)}
_ONE_OR_SEVERAL = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
Paths = Annotated[
    list[str],
    Field(min_length=1, description='Files or folders, as list_documents names them. "." is everything.'),
    _ONE_OR_SEVERAL,
]
Query = Annotated[str | None, Field(description="A question or topic. Leave it out for the main points.")]
# Phrases, since a regular expression could run for ever.
Phrases = Annotated[
    Sequence[str], Field(description="Exact phrases, such as an id. Sentences with one are always kept.")
]
Length = Annotated[
    int | None,
    Field(ge=_SUMMARY_OPTIONS["length"].at_least, le=MOST_WORDS, description=_SUMMARY_OPTIONS["length"].help),
]


class Tools:
    """One call at a time: neither the cache nor the PDF reader can be shared by threads."""

    def __init__(self, options: ServerOptions) -> None:
        self.folders, self._cache = Folders(options.folders), DocumentCache(options.whole_page)
        choosing = options.values(ScorerOptions)
        self._filter = Filter(**choosing, gap=replies.CITATION_SIZED_GAP)
        self._counter = token_counter(options.tokenizer or _estimated_tokens)
        self._checker = Checker(options.check_model, language=options.language)
        # A summarizer has one length, and may hold a model, so only the latest is kept.
        summarizer = partial(Summarizer, options.model, **choosing, check_model=options.check_model)
        self._summarizer = lru_cache(maxsize=1)(summarizer)
        self._summarizer(length=None)  # A wrong model is reported at the start.

    def list_documents(
        self,
        folder: Annotated[str, Field(description='A folder to look in, at any depth. "." is all.')] = ".",
        contains: Annotated[str, Field(description="List only the paths that hold this text.")] = "",
    ) -> str:
        """List the documents that the other tools can read, with their sizes. Use it to find a path.

        They are PDF, Word, PowerPoint, EPUB, web pages, mail, captions, notebooks, Markdown and plain text.
        """
        named = {self.folders.name_of(path): path for path in self.folders.find(folder)}
        names = [name for name in named if contains.casefold() in name.casefold()]
        lines = [
            f"{name} ({math.ceil(named[name].stat().st_size / 1e3):,} kB)" for name in names[:MOST_LISTED]
        ]
        if len(names) > MOST_LISTED:
            lines.append(f"{len(names) - MOST_LISTED:,} more. Narrow the list with `folder` or `contains`.")
        return "\n".join(lines) or "No documents found."

    def filter_documents(
        self,
        paths: Paths,
        query: Query = None,
        budget: Annotated[
            int,
            Field(ge=1, le=MOST_TOKENS, description="About how many tokens to return, for all the files."),
        ] = 800,
        keep: Annotated[Phrases, _ONE_OR_SEVERAL] = (),
    ) -> str:
        """Get the sentences of documents that bear on a question, verbatim, each under its page or line.

        Use it instead of reading a long file, or to search a folder. If the answer is not there, ask in
        the words that the document would use, or raise the budget. A text that fits comes back whole.
        """
        texts, notes = self._read(paths)
        selection = self._filter.select_across(
            texts if len(texts) > 1 else list(texts.values()),
            budget=budget,
            tokenizer=self._counter,
            query=query,
            keep=[_pattern_of(phrase) for phrase in keep if phrase.strip()],
        )
        return _with_notes(replies.filter_reply(selection, texts), [*selection.notes, *notes])

    def summarize_documents(self, paths: Paths, length: Length = None, query: Query = None) -> str:
        """Get one summary of whole documents, with the page or line after each sentence.

        Use it to learn what a document says overall. For one fact, use filter_documents.
        """
        texts, notes = self._read(paths)
        summarizer = self._summarizer(length=length)
        summarize: Any = summarizer.summarize_across if len(texts) > 1 else summarizer.summarize
        summary = summarize(_source(texts), query)
        return _with_notes(replies.summary_reply(summary, texts), [*summary.notes, *notes])

    def check_summary(
        self,
        paths: Paths,
        summary: Annotated[
            str, Field(max_length=MOST_CHECKED_CHARACTERS, description="The text to check, not a path.")
        ],
    ) -> str:
        """Check each sentence of a summary or answer against documents, and find its page or line.

        Use it before you present what you wrote about them. It reports names, numbers and dates that the
        documents lack. A verdict is evidence, not proof.
        """
        texts, notes = self._read(paths)
        [sentences] = self._checker.check_many([_source(texts)], [summary])
        if not sentences:
            raise InputError("`summary` has no sentence to check. Give the text itself.")
        if any(sentence.supported and sentence.method == LEXICAL for sentence in sentences):
            notes.insert(0, _WORDS_ONLY)
        return _with_notes(replies.check_reply(sentences, texts), notes)

    def _read(self, names: Sequence[str]) -> tuple[dict[str, DocumentText], list[str]]:
        """Each text by name, and notes on what could not be read."""
        found = {name: self.folders.find(name) for name in names}
        notes = [f"{name!r} holds no documents." for name in found if not found[name]]
        paths = list(dict.fromkeys(path for files in found.values() for path in files))
        if len(paths) > MOST_FILES:
            raise InputError(f"These are {len(paths):,} files, and the limit is {MOST_FILES:,}. Name fewer.")
        texts, characters = {}, 0
        for path, text in zip(paths, self._cache.read(paths), strict=True):
            name = self.folders.name_of(path)
            if not isinstance(text, DocumentText):
                notes.append(f"Not read: {str(text).replace(str(path), name)}")
                continue
            if (characters := characters + len(text)) > MOST_CHARACTERS:
                raise InputError(f"The text is over the limit of {MOST_CHARACTERS:,} characters. Name less.")
            texts[name] = text
            notes += [f"Not read in {name}: {part}." for part in text.unread]
        if not texts:
            raise InputError("\n".join(_shortened(notes)))
        return texts, notes


def _estimated_tokens(text: str) -> int:
    """Needs no download, and unlike words it also bounds Chinese, or a line of base64."""
    return math.ceil(len(text.encode()) / BYTES_A_TOKEN)


def _pattern_of(phrase: str) -> re.Pattern[str]:
    return re.compile(r"\s+".join(map(re.escape, phrase.split())), re.IGNORECASE)


def _source(texts: replies.Texts) -> Source:
    """One text goes without its name, which every citation would repeat."""
    return texts if len(texts) > 1 else next(iter(texts.values()))


def _with_notes(reply: str, notes: list[str]) -> str:
    if len(reply) > MOST_REPLY_CHARACTERS:  # A length in words does not bound a line of base64.
        reply, notes = reply[:MOST_REPLY_CHARACTERS], ["This reply was too long, and is cut.", *notes]
    return "\n\n".join(filter(None, [reply, "\n".join(f"Note: {note}" for note in _shortened(notes))]))


def _shortened(notes: list[str]) -> list[str]:
    return notes[:_MOST_NOTES] + [f"And {len(notes) - _MOST_NOTES:,} more."] * (len(notes) > _MOST_NOTES)
